package store

import (
	"context"

	"sluice/models"
)

// triedFirst is the order in which automations are offered an event.
const triedFirst = "position, seq"

// TeamAutomation returns one of a team's automations.
func (s *Store) TeamAutomation(ctx context.Context, teamID, id string) (models.Automation, error) {
	return get[models.Automation](ctx, s, "id = ? AND team_id = ?", id, teamID)
}

// Automations lists a team's automations, or with an endpointID those on that endpoint.
func (s *Store) Automations(ctx context.Context, teamID, endpointID string, p Paging) (Page[models.Automation], error) {
	query := s.read(ctx).Where("team_id = ?", teamID)
	if endpointID != "" {
		query = query.Where("endpoint_id = ?", endpointID)
	}
	return page[models.Automation](query, p)
}

// TeamAutomations returns all of a team's automations, in the order they are tried.
func (s *Store) TeamAutomations(ctx context.Context, teamID string) ([]models.Automation, error) {
	return find[models.Automation](ctx, s, triedFirst, "team_id = ?", teamID)
}

// EndpointAutomations returns the automations on an endpoint, on or off, in the order they are tried.
func (s *Store) EndpointAutomations(ctx context.Context, endpointID string) ([]models.Automation, error) {
	return find[models.Automation](ctx, s, triedFirst, "endpoint_id = ?", endpointID)
}

// ConnectionAutomations returns the automations, of any team, that act on a repository.
func (s *Store) ConnectionAutomations(ctx context.Context, connectionID string) ([]models.Automation, error) {
	return find[models.Automation](ctx, s, triedFirst, "target_connection_id = ?", connectionID)
}

// NextPosition is the position after all of a team's automations.
func (s *Store) NextPosition(ctx context.Context, teamID string) (int64, error) {
	var next int64
	err := s.read(ctx).Raw("SELECT COALESCE(MAX(position), 0) + 1 FROM automations WHERE team_id = ?", teamID).Scan(&next).Error
	return next, err
}

// CreateAutomation adds an automation.
func (s *Store) CreateAutomation(ctx context.Context, a *models.Automation) error {
	return insert(ctx, s, a)
}

// UpdateAutomation writes every field of an automation.
func (s *Store) UpdateAutomation(ctx context.Context, a *models.Automation) error {
	return update(ctx, s, a)
}

// DeleteAutomation removes an automation. Its decisions stay.
func (s *Store) DeleteAutomation(ctx context.Context, id string) error {
	return remove[models.Automation](ctx, s, "id = ?", id)
}
