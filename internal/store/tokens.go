package store

import (
	"context"

	"sluice/models"
)

// TokenByHash returns an API token, expired or not.
func (s *Store) TokenByHash(ctx context.Context, hash string) (models.APIToken, error) {
	return get[models.APIToken](ctx, s, "hash = ?", hash)
}

// UserToken returns one of a user's API tokens.
func (s *Store) UserToken(ctx context.Context, userID, id string) (models.APIToken, error) {
	return get[models.APIToken](ctx, s, "id = ? AND user_id = ?", id, userID)
}

// Tokens lists a user's API tokens.
func (s *Store) Tokens(ctx context.Context, userID string, p Paging) (Page[models.APIToken], error) {
	return page[models.APIToken](s.read(ctx).Where("user_id = ?", userID), p)
}

// CreateToken adds an API token.
func (s *Store) CreateToken(ctx context.Context, t *models.APIToken) error { return insert(ctx, s, t) }

// DeleteToken removes an API token.
func (s *Store) DeleteToken(ctx context.Context, id string) error {
	return remove[models.APIToken](ctx, s, "id = ?", id)
}

// DeleteUserTokens removes whatever API tokens a user has.
func (s *Store) DeleteUserTokens(ctx context.Context, userID string) error {
	return s.write(ctx).Where("user_id = ?", userID).Delete(&models.APIToken{}).Error
}
