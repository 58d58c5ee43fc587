package store

import (
	"context"

	"sluice/models"
)

// Member returns a user's place in a team.
func (s *Store) Member(ctx context.Context, teamID, userID string) (models.Member, error) {
	return get[models.Member](ctx, s, "team_id = ? AND user_id = ?", teamID, userID)
}

// Members lists a team's members.
func (s *Store) Members(ctx context.Context, teamID string, p Paging) (Page[models.Member], error) {
	return page[models.Member](s.read(ctx).Where("team_id = ?", teamID), p)
}

// Memberships returns a user's place in each of their teams.
func (s *Store) Memberships(ctx context.Context, userID string) ([]models.Member, error) {
	return find[models.Member](ctx, s, oldestFirst, "user_id = ?", userID)
}

// CreateMember adds a membership.
func (s *Store) CreateMember(ctx context.Context, m *models.Member) error { return insert(ctx, s, m) }

// UpdateMember writes every field of a membership.
func (s *Store) UpdateMember(ctx context.Context, m *models.Member) error { return update(ctx, s, m) }

// DeleteMember removes a membership.
func (s *Store) DeleteMember(ctx context.Context, id string) error {
	return remove[models.Member](ctx, s, "id = ?", id)
}
