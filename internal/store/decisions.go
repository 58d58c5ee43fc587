package store

import (
	"context"

	"sluice/models"
)

// Decision returns a decision of any team.
func (s *Store) Decision(ctx context.Context, id string) (models.Decision, error) {
	return get[models.Decision](ctx, s, "id = ?", id)
}

// TeamDecision returns one of a team's decisions.
func (s *Store) TeamDecision(ctx context.Context, teamID, id string) (models.Decision, error) {
	return get[models.Decision](ctx, s, "id = ? AND team_id = ?", id, teamID)
}

// LiveDecision returns the event's newest row: the one that has not been taken again.
func (s *Store) LiveDecision(ctx context.Context, ticketID string) (models.Decision, error) {
	return get[models.Decision](ctx, s, "ticket_id = ? AND retried_at IS NULL", ticketID)
}

// EndpointLedgerTeam returns the team that an endpoint id's decisions belong to, or "" if it has none.
func (s *Store) EndpointLedgerTeam(ctx context.Context, endpointID string) (string, error) {
	var teamID string
	err := s.read(ctx).Raw("SELECT team_id FROM decisions WHERE endpoint_id = ? ORDER BY outcome LIMIT 1", endpointID).
		Scan(&teamID).Error
	return teamID, err
}
