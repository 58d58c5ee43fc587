package store

import (
	"context"

	"sluice/models"
)

// Endpoint returns an endpoint of any team.
func (s *Store) Endpoint(ctx context.Context, id string) (models.Endpoint, error) {
	return get[models.Endpoint](ctx, s, "id = ?", id)
}

// TeamEndpoint returns one of a team's endpoints.
func (s *Store) TeamEndpoint(ctx context.Context, teamID, id string) (models.Endpoint, error) {
	return get[models.Endpoint](ctx, s, "id = ? AND team_id = ?", id, teamID)
}

// EndpointByHook returns the endpoint behind a hook.
func (s *Store) EndpointByHook(ctx context.Context, hook models.Hook) (models.Endpoint, error) {
	return get[models.Endpoint](ctx, s, "hook_key = ?", hook.Key())
}

// Endpoints lists a team's endpoints.
func (s *Store) Endpoints(ctx context.Context, teamID string, p Paging) (Page[models.Endpoint], error) {
	return page[models.Endpoint](s.read(ctx).Where("team_id = ?", teamID), p)
}

// TeamEndpoints returns all of a team's endpoints, oldest first.
func (s *Store) TeamEndpoints(ctx context.Context, teamID string) ([]models.Endpoint, error) {
	return find[models.Endpoint](ctx, s, oldestFirst, "team_id = ?", teamID)
}

// EveryEndpoint returns the endpoints of all teams.
func (s *Store) EveryEndpoint(ctx context.Context) ([]models.Endpoint, error) {
	return find[models.Endpoint](ctx, s, oldestFirst, "TRUE")
}

// CreateEndpoint adds an endpoint.
func (s *Store) CreateEndpoint(ctx context.Context, e *models.Endpoint) error {
	e.HookKey = hookKey(e.Hook)
	return insert(ctx, s, e)
}

// UpdateEndpoint writes every field of an endpoint.
func (s *Store) UpdateEndpoint(ctx context.Context, e *models.Endpoint) error {
	e.HookKey = hookKey(e.Hook)
	return update(ctx, s, e)
}

// DeleteEndpoint removes an endpoint. Its decisions stay.
func (s *Store) DeleteEndpoint(ctx context.Context, id string) error {
	return remove[models.Endpoint](ctx, s, "id = ?", id)
}

func hookKey(hook *models.Hook) *string {
	if hook == nil {
		return nil
	}
	return new(hook.Key())
}
