package store

import (
	"context"
	"time"

	"gorm.io/gorm"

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

// DecisionFilter narrows a team's history. A zero field, TeamID aside, matches everything.
type DecisionFilter struct {
	TeamID       string
	EndpointID   string
	AutomationID string
	Outcomes     []models.Outcome
	RunStatus    models.RunStatus
	// EventIDs and Subjects are keys, any of which matches.
	EventIDs []string
	Subjects []string
	// Since is inclusive and Until is not.
	Since, Until time.Time
	// Live leaves out the rows that were taken again.
	Live bool
}

// Decisions lists a team's history.
func (s *Store) Decisions(ctx context.Context, f DecisionFilter, p Paging) (Page[models.Decision], error) {
	return page[models.Decision](s.filtered(ctx, f).Omit("plan", "corrections"), p)
}

// CountDecisions counts a team's history by outcome.
func (s *Store) CountDecisions(ctx context.Context, f DecisionFilter) (map[models.Outcome]int64, error) {
	var rows []struct {
		Outcome models.Outcome
		Total   int64
	}
	if err := s.filtered(ctx, f).Select("outcome, COUNT(*) AS total").Group("outcome").Scan(&rows).Error; err != nil {
		return nil, err
	}
	counts := make(map[models.Outcome]int64, len(rows))
	for _, r := range rows {
		counts[r.Outcome] = r.Total
	}
	return counts, nil
}

func (s *Store) filtered(ctx context.Context, f DecisionFilter) *gorm.DB {
	query := s.read(ctx).Model(&models.Decision{}).Where("team_id = ?", f.TeamID)
	if f.EndpointID != "" {
		query = query.Where("endpoint_id = ?", f.EndpointID)
	}
	if f.AutomationID != "" {
		query = query.Where("automation_id = ?", f.AutomationID)
	}
	if len(f.Outcomes) > 0 {
		query = query.Where("outcome IN ?", f.Outcomes)
	}
	if f.RunStatus != "" {
		// The second half lets the planner use the partial index.
		query = query.Where("run_status = ? AND run_status <> ''", f.RunStatus)
	}
	if len(f.EventIDs) > 0 {
		query = query.Where("event_id IN ?", f.EventIDs)
	}
	if len(f.Subjects) > 0 {
		query = query.Where("subject_key IN ?", f.Subjects)
	}
	if !f.Since.IsZero() {
		query = query.Where("created_at >= ?", f.Since)
	}
	if !f.Until.IsZero() {
		query = query.Where("created_at < ?", f.Until)
	}
	if f.Live {
		query = query.Where("retried_at IS NULL")
	}
	return query
}

// EndpointLedgerTeam returns the team that an endpoint id's decisions belong to, or "" if it has none.
func (s *Store) EndpointLedgerTeam(ctx context.Context, endpointID string) (string, error) {
	var teamID string
	err := s.read(ctx).Raw("SELECT team_id FROM decisions WHERE endpoint_id = ? ORDER BY created_at LIMIT 1", endpointID).
		Scan(&teamID).Error
	return teamID, err
}
