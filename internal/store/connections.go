package store

import (
	"context"

	"sluice/models"
)

// Connection returns a repository of any team.
func (s *Store) Connection(ctx context.Context, id string) (models.Connection, error) {
	return get[models.Connection](ctx, s, "id = ?", id)
}

// Connections lists the repositories that a team owns or has shared with it.
func (s *Store) Connections(ctx context.Context, teamID string, p Paging) (Page[models.Connection], error) {
	return page[models.Connection](s.read(ctx).Where("(team_id = ? OR "+sharedWith+")", teamID, holding(teamID)), p)
}

// SharedConnections returns the repositories that other teams share with one.
func (s *Store) SharedConnections(ctx context.Context, teamID string) ([]models.Connection, error) {
	return find[models.Connection](ctx, s, oldestFirst, sharedWith, holding(teamID))
}

// The teams are a JSON list of UUIDs, which hold nothing that LIKE or JSON treats specially.
const sharedWith = "shared_with_team_ids LIKE ?"

func holding(teamID string) string { return `%"` + teamID + `"%` }

// TeamHasConnections reports whether a team owns a repository.
func (s *Store) TeamHasConnections(ctx context.Context, teamID string) (bool, error) {
	return exists[models.Connection](ctx, s, "team_id = ?", teamID)
}

// EveryConnection returns the repositories of all teams.
func (s *Store) EveryConnection(ctx context.Context) ([]models.Connection, error) {
	return find[models.Connection](ctx, s, oldestFirst, "TRUE")
}

// CreateConnection adds a repository.
func (s *Store) CreateConnection(ctx context.Context, c *models.Connection) error {
	return insert(ctx, s, c)
}

// UpdateConnection writes every field of a repository.
func (s *Store) UpdateConnection(ctx context.Context, c *models.Connection) error {
	return update(ctx, s, c)
}

// DeleteConnection removes a repository.
func (s *Store) DeleteConnection(ctx context.Context, id string) error {
	return remove[models.Connection](ctx, s, "id = ?", id)
}
