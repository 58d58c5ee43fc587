package manage

import (
	"context"
	"errors"
	"net/mail"
	"strings"
	"unicode/utf8"

	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/models"
)

// The length of a password, in characters.
const (
	MinPasswordLength = 8
	MaxPasswordLength = 1024
)

// UserInput is what an admin sets on a user.
type UserInput struct {
	models.UserSpec
	Password string `json:"password,omitempty" writeOnly:"true" doc:"8 to 1,024 characters. Setting it ends the user's sessions and revokes their API tokens."`
}

// ListUsers lists every user.
func (s *Service) ListUsers(ctx context.Context, actor Actor, p Paging) (List[models.User], error) {
	if err := s.view(actor).admin(); err != nil {
		return List[models.User]{}, err
	}
	page, err := s.store.Users(ctx, p.stored())
	return listOf(page, true, asIs), err
}

// GetUser returns a user.
func (s *Service) GetUser(ctx context.Context, actor Actor, id string) (models.User, error) {
	if err := s.view(actor).admin(); err != nil {
		return models.User{}, err
	}
	user, err := s.store.User(ctx, id)
	return user, missing("user", err)
}

// CreateUser adds a user.
func (s *Service) CreateUser(ctx context.Context, actor Actor, p Patch[UserInput]) (models.User, error) {
	if err := s.view(actor).admin(); err != nil {
		return models.User{}, err
	}
	in, err := readUser(p, models.UserSpec{Role: models.RoleUser, Active: true})
	if err != nil {
		return models.User{}, err
	}
	if err := checkPassword("password", in.Password); err != nil {
		return models.User{}, err
	}
	// A hash is slow by design, and no event is decided while a change is open.
	hash := secret.HashPassword(in.Password)
	return asAdmin(ctx, s, actor, func(c *change) (models.User, error) { return c.createUser(ctx, in.UserSpec, hash) })
}

func (c *change) createUser(ctx context.Context, spec models.UserSpec, hash string) (models.User, error) {
	user := models.User{Row: models.NewRow(c.now), UserSpec: spec, PasswordHash: hash}
	if err := c.db.CreateUser(ctx, &user); err != nil {
		return user, emailTaken(err)
	}
	return user, c.audit(ctx, actionCreate, aboutUser(user))
}

// UpdateUser changes a user. Deactivating one ends their sessions for good.
func (s *Service) UpdateUser(ctx context.Context, actor Actor, id string, p Patch[UserInput]) (models.User, error) {
	if err := s.view(actor).admin(); err != nil {
		return models.User{}, err
	}
	hash, err := hashOfSentPassword(p)
	if err != nil {
		return models.User{}, err
	}
	return asAdmin(ctx, s, actor, func(c *change) (models.User, error) {
		user, err := c.db.User(ctx, id)
		if err != nil {
			return user, missing("user", err)
		}
		in, err := readUser(p, user.UserSpec)
		if err != nil {
			return user, err
		}
		if user.Active && !in.Active {
			user.SessionEpoch++
		}
		user.UserSpec = in.UserSpec
		if err := c.db.UpdateUser(ctx, &user); err != nil {
			return user, emailTaken(err)
		}
		if err := c.keepAnAdmin(ctx); err != nil {
			return user, err
		}
		if hash != "" {
			if err := c.resetPassword(ctx, &user, hash); err != nil {
				return user, err
			}
		}
		return user, c.audit(ctx, actionUpdate, aboutUser(user))
	})
}

// hashOfSentPassword is empty when the patch leaves the password alone.
func hashOfSentPassword(p Patch[UserInput]) (string, error) {
	sent, err := p.fields()
	if err != nil || !sent.has("password") {
		return "", err
	}
	if err := checkPassword("password", sent.text("password")); err != nil {
		return "", err
	}
	return secret.HashPassword(sent.text("password")), nil
}

// DeleteUser removes a user, with their tokens and memberships.
func (s *Service) DeleteUser(ctx context.Context, actor Actor, id string) error {
	return errorOf(asAdmin(ctx, s, actor, func(c *change) (nothing, error) {
		user, err := c.db.User(ctx, id)
		if err != nil {
			return nothing{}, missing("user", err)
		}
		if err := c.db.DeleteUser(ctx, id); err != nil {
			return nothing{}, err
		}
		if err := c.keepAnAdmin(ctx); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutUser(user))
	}))
}

// keepAnAdmin undoes a change that has left nobody to administer the installation.
func (c *change) keepAnAdmin(ctx context.Context) error {
	left, err := c.db.HasActiveAdmin(ctx)
	if err == nil && !left {
		return conflict("this is the last active ADMIN: make another one first")
	}
	return err
}

// setPassword also ends the user's sessions.
func (c *change) setPassword(ctx context.Context, user *models.User, hash string) error {
	user.PasswordHash = hash
	user.SessionEpoch++
	if err := c.db.UpdateUser(ctx, user); err != nil {
		return err
	}
	return c.audit(ctx, actionPassword, aboutUser(*user))
}

// resetPassword is how an account is taken back, so nothing that its last holder made may still work.
func (c *change) resetPassword(ctx context.Context, user *models.User, hash string) error {
	if err := c.db.DeleteUserTokens(ctx, user.ID); err != nil {
		return err
	}
	return c.setPassword(ctx, user, hash)
}

func readUser(p Patch[UserInput], base models.UserSpec) (UserInput, error) {
	in, err := p.onto(UserInput{UserSpec: base})
	if err != nil {
		return in, err
	}
	in.Email = normalEmail(in.Email)
	return in, checkEmail(in.Email)
}

func normalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func checkEmail(email string) error {
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		return models.Invalid("email", "must be an address such as lead@example.com")
	}
	return nil
}

func checkPassword(field, password string) error {
	if n := utf8.RuneCountInString(password); n < MinPasswordLength || n > MaxPasswordLength {
		return models.Invalid(field, "must have %d to %d characters", MinPasswordLength, MaxPasswordLength)
	}
	return nil
}

func emailTaken(err error) error {
	if errors.Is(err, store.ErrDuplicate) {
		return taken("email", "another user has this email")
	}
	return err
}

func aboutUser(u models.User) subject {
	return subject{entity: entityUser, id: u.ID, details: u.UserSpec}
}
