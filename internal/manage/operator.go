package manage

import (
	"context"

	"sluice/internal/secret"
	"sluice/models"
)

// Bootstrap makes the first ADMIN, and reports whether it did. Once there is a user it does nothing
// and does not look at its arguments. Of replicas that race, one wins.
func (s *Service) Bootstrap(ctx context.Context, email, password string) (created bool, err error) {
	if has, err := s.store.HasUsers(ctx); has || err != nil {
		return false, err
	}
	email = normalEmail(email)
	if err := allProblems(checkEmail(email), checkPassword("password", password)); err != nil {
		return false, err
	}
	hash := secret.HashPassword(password)
	err = s.asOperator(ctx, func(c *change) error {
		if has, err := c.db.HasUsers(ctx); has || err != nil {
			return err
		}
		created = true
		_, err := c.createUser(ctx, models.UserSpec{Email: email, Role: models.RoleAdmin, Active: true}, hash)
		return err
	})
	return created && err == nil, err
}

// ResetPassword sets a user's password for an operator, ending the user's sessions and revoking their API tokens.
func (s *Service) ResetPassword(ctx context.Context, email, password string) error {
	if err := checkPassword("password", password); err != nil {
		return err
	}
	hash := secret.HashPassword(password)
	return s.asOperator(ctx, func(c *change) error {
		user, err := c.db.UserByEmail(ctx, normalEmail(email))
		if err != nil {
			return missing("user", err)
		}
		return c.resetPassword(ctx, &user, hash)
	})
}
