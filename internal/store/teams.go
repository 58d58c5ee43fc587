package store

import (
	"context"

	"sluice/models"
)

// teamsOfUser is a subquery for the ids of one user's teams.
const teamsOfUser = "(SELECT team_id FROM members WHERE user_id = ?)"

// Team returns a team.
func (s *Store) Team(ctx context.Context, id string) (models.Team, error) {
	return get[models.Team](ctx, s, "id = ?", id)
}

// Teams lists every team.
func (s *Store) Teams(ctx context.Context, p Paging) (Page[models.Team], error) {
	return page[models.Team](s.read(ctx), p)
}

// UserTeams lists the teams that a user is in.
func (s *Store) UserTeams(ctx context.Context, userID string, p Paging) (Page[models.Team], error) {
	return page[models.Team](s.read(ctx).Where("id IN "+teamsOfUser, userID), p)
}

// TeamsByID returns those of the teams that exist.
func (s *Store) TeamsByID(ctx context.Context, ids []string) (map[string]models.Team, error) {
	return byID[models.Team](ctx, s, ids)
}

// InOrganization reports whether a user is in any team of an organization.
func (s *Store) InOrganization(ctx context.Context, userID, organizationID string) (bool, error) {
	return exists[models.Team](ctx, s, "organization_id = ? AND id IN "+teamsOfUser, organizationID, userID)
}

// CreateTeam adds a team.
func (s *Store) CreateTeam(ctx context.Context, t *models.Team) error { return insert(ctx, s, t) }

// UpdateTeam writes every field of a team.
func (s *Store) UpdateTeam(ctx context.Context, t *models.Team) error { return update(ctx, s, t) }

// DeleteTeam removes a team, with its members, secrets and templates.
func (s *Store) DeleteTeam(ctx context.Context, id string) error {
	return remove[models.Team](ctx, s, "id = ?", id)
}
