package store

import (
	"context"

	"sluice/models"
)

// User returns a user.
func (s *Store) User(ctx context.Context, id string) (models.User, error) {
	return get[models.User](ctx, s, "id = ?", id)
}

// UserByEmail returns the user with an address, which is stored in lower case.
func (s *Store) UserByEmail(ctx context.Context, email string) (models.User, error) {
	return get[models.User](ctx, s, "email = ?", email)
}

// Users lists every user.
func (s *Store) Users(ctx context.Context, p Paging) (Page[models.User], error) {
	return page[models.User](s.read(ctx), p)
}

// UsersByID returns those of the users that exist.
func (s *Store) UsersByID(ctx context.Context, ids []string) (map[string]models.User, error) {
	return byID[models.User](ctx, s, ids)
}

// HasUsers reports whether there is any user.
func (s *Store) HasUsers(ctx context.Context) (bool, error) {
	return exists[models.User](ctx, s, "TRUE")
}

// HasActiveAdmin reports whether anyone can administer the installation.
func (s *Store) HasActiveAdmin(ctx context.Context) (bool, error) {
	return exists[models.User](ctx, s, "role = ? AND active", models.RoleAdmin)
}

// CreateUser adds a user.
func (s *Store) CreateUser(ctx context.Context, u *models.User) error { return insert(ctx, s, u) }

// UpdateUser writes every field of a user.
func (s *Store) UpdateUser(ctx context.Context, u *models.User) error { return update(ctx, s, u) }

// DeleteUser removes a user, with their tokens and memberships.
func (s *Store) DeleteUser(ctx context.Context, id string) error {
	return remove[models.User](ctx, s, "id = ?", id)
}
