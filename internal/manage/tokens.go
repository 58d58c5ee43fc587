package manage

import (
	"context"
	"time"

	"sluice/internal/secret"
	"sluice/models"
)

const (
	defaultTokenDays = 90
	maxTokenDays     = 3650
)

// TokenInput asks for an API token.
type TokenInput struct {
	Name          string     `json:"name" minLength:"1" maxLength:"200"`
	ExpiresInDays int        `json:"expiresInDays,omitempty" minimum:"1" maximum:"3650" doc:"90 when left out."`
	ExpiresAt     *time.Time `json:"expiresAt,omitempty" doc:"In place of expiresInDays."`
}

// NewToken is an API token, the one time that it is shown.
type NewToken struct {
	models.APIToken
	Token string `json:"token"`
}

// ListTokens lists the actor's API tokens.
func (s *Service) ListTokens(ctx context.Context, actor Actor, p Paging) (List[models.APIToken], error) {
	page, err := s.store.Tokens(ctx, actor.ID, p.stored())
	return listOf(page, true, asIs), err
}

// CreateToken makes an API token that can do whatever the actor can at the time it is used.
func (s *Service) CreateToken(ctx context.Context, actor Actor, p Patch[TokenInput]) (NewToken, error) {
	return asUser(ctx, s, actor, func(c *change) (NewToken, error) {
		in, err := p.decode()
		if err != nil {
			return NewToken{}, err
		}
		expires, err := in.expiry(c.now)
		if err != nil {
			return NewToken{}, err
		}
		token, hash := secret.NewAPIToken()
		stored := models.APIToken{
			Row: models.NewRow(c.now), UserID: actor.ID, Name: in.Name, Hash: hash, Last4: secret.Last4(token), ExpiresAt: expires,
		}
		if err := c.db.CreateToken(ctx, &stored); err != nil {
			return NewToken{}, err
		}
		return NewToken{stored, token}, c.audit(ctx, actionCreate, aboutToken(stored))
	})
}

func (in TokenInput) expiry(now time.Time) (time.Time, error) {
	switch {
	case in.ExpiresAt != nil && in.ExpiresInDays != 0:
		return time.Time{}, models.Invalid("expiresAt", "cannot be set beside expiresInDays")
	case in.ExpiresInDays != 0:
		return now.AddDate(0, 0, in.ExpiresInDays), nil
	case in.ExpiresAt == nil:
		return now.AddDate(0, 0, defaultTokenDays), nil
	case !in.ExpiresAt.After(now) || in.ExpiresAt.After(now.AddDate(0, 0, maxTokenDays)):
		return time.Time{}, models.Invalid("expiresAt", "must be in the next %d days", maxTokenDays)
	}
	return in.ExpiresAt.UTC().Truncate(time.Microsecond), nil
}

// DeleteToken revokes one of the actor's API tokens.
func (s *Service) DeleteToken(ctx context.Context, actor Actor, id string) error {
	return errorOf(asUser(ctx, s, actor, func(c *change) (nothing, error) {
		token, err := c.db.UserToken(ctx, actor.ID, id)
		if err != nil {
			return nothing{}, missing("token", err)
		}
		if err := c.db.DeleteToken(ctx, id); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutToken(token))
	}))
}

func aboutToken(t models.APIToken) subject { return subject{entity: entityToken, id: t.ID, details: t} }
