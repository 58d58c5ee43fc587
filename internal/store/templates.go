package store

import (
	"context"

	"sluice/models"
)

// Template returns a global template or one of any team.
func (s *Store) Template(ctx context.Context, id string) (models.Template, error) {
	return get[models.Template](ctx, s, "id = ?", id)
}

// Templates lists every template.
func (s *Store) Templates(ctx context.Context, p Paging) (Page[models.Template], error) {
	return page[models.Template](s.read(ctx), p)
}

// TemplatesForTeam lists the global templates and one team's.
func (s *Store) TemplatesForTeam(ctx context.Context, teamID string, p Paging) (Page[models.Template], error) {
	return page[models.Template](s.read(ctx).Where("(team_id IS NULL OR team_id = ?)", teamID), p)
}

// TemplatesForUser lists the global templates and those of a user's teams.
func (s *Store) TemplatesForUser(ctx context.Context, userID string, p Paging) (Page[models.Template], error) {
	return page[models.Template](s.read(ctx).Where("(team_id IS NULL OR team_id IN "+teamsOfUser+")", userID), p)
}

// UsableTemplates returns all the global templates and one team's, oldest first.
func (s *Store) UsableTemplates(ctx context.Context, teamID string) ([]models.Template, error) {
	return find[models.Template](ctx, s, oldestFirst, "team_id IS NULL OR team_id = ?", teamID)
}

// CreateTemplate adds a template.
func (s *Store) CreateTemplate(ctx context.Context, t *models.Template) error {
	return insert(ctx, s, t)
}

// UpdateTemplate writes every field of a template.
func (s *Store) UpdateTemplate(ctx context.Context, t *models.Template) error {
	return update(ctx, s, t)
}

// DeleteTemplate removes a template.
func (s *Store) DeleteTemplate(ctx context.Context, id string) error {
	return remove[models.Template](ctx, s, "id = ?", id)
}
