package store

import (
	"context"

	"sluice/models"
)

// TeamSecret returns one of a team's secrets, sealed.
func (s *Store) TeamSecret(ctx context.Context, teamID, name string) (models.TeamSecret, error) {
	return get[models.TeamSecret](ctx, s, "team_id = ? AND name = ?", teamID, name)
}

// TeamSecrets lists a team's secrets, sealed.
func (s *Store) TeamSecrets(ctx context.Context, teamID string, p Paging) (Page[models.TeamSecret], error) {
	return page[models.TeamSecret](s.read(ctx).Where("team_id = ?", teamID), p)
}

// EveryTeamSecret returns the secrets of all teams, sealed.
func (s *Store) EveryTeamSecret(ctx context.Context) ([]models.TeamSecret, error) {
	return find[models.TeamSecret](ctx, s, oldestFirst, "TRUE")
}

// CreateTeamSecret adds a team's secret.
func (s *Store) CreateTeamSecret(ctx context.Context, t *models.TeamSecret) error {
	return insert(ctx, s, t)
}

// UpdateTeamSecret writes every field of a team's secret.
func (s *Store) UpdateTeamSecret(ctx context.Context, t *models.TeamSecret) error {
	return update(ctx, s, t)
}

// DeleteTeamSecret removes a team's secret.
func (s *Store) DeleteTeamSecret(ctx context.Context, id string) error {
	return remove[models.TeamSecret](ctx, s, "id = ?", id)
}
