package store

import (
	"context"

	"sluice/models"
)

// Route is all the configuration that deciding one endpoint's events reads.
type Route struct {
	Endpoint models.Endpoint
	// Automations are the enabled ones, in the order they are tried.
	Automations   []models.Automation
	Templates     map[string]models.Template
	Connections   map[string]models.Connection
	Teams         map[string]models.Team
	Organizations map[string]models.Organization
}

// Route reads an endpoint's Route, or returns ErrNotFound.
func (s *Store) Route(ctx context.Context, endpointID string) (r Route, err error) {
	const (
		enabled     = " FROM automations WHERE endpoint_id = ? AND enabled"
		connections = "SELECT target_connection_id" + enabled
		teams       = "SELECT team_id FROM endpoints WHERE id = ? UNION SELECT team_id FROM connections WHERE id IN (" + connections + ")"
	)
	if r.Endpoint, err = s.Endpoint(ctx, endpointID); err != nil {
		return r, err
	}
	if r.Automations, err = find[models.Automation](ctx, s, triedFirst, "endpoint_id = ? AND enabled", endpointID); err != nil {
		return r, err
	}
	if r.Templates, err = selected[models.Template](ctx, s, "SELECT template_id"+enabled, endpointID); err != nil {
		return r, err
	}
	if r.Connections, err = selected[models.Connection](ctx, s, connections, endpointID); err != nil {
		return r, err
	}
	if r.Teams, err = selected[models.Team](ctx, s, teams, endpointID, endpointID); err != nil {
		return r, err
	}
	r.Organizations, err = selected[models.Organization](ctx, s, "SELECT organization_id FROM teams WHERE id IN ("+teams+")", endpointID, endpointID)
	return r, err
}
