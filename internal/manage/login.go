package manage

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/netip"
	"time"

	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/internal/throttle"
	"sluice/models"
)

// How many wrong passwords are taken in a minute.
const (
	FailuresPerAddress = 20
	FailuresPerAccount = 10
)

// ErrUnauthenticated is the one answer to a missing, wrong, expired or revoked token.
var ErrUnauthenticated = models.Errorf(models.CodeUnauthenticated, "a valid bearer token is required")

var errLoginFailed = models.Errorf(models.CodeUnauthenticated, "the email or the password is wrong")

// Credentials are what a user signs in with.
type Credentials struct {
	Email    string `json:"email" minLength:"1"`
	Password string `json:"password" minLength:"1" writeOnly:"true"`
}

// Session is a signed-in user's JWT.
type Session struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Login starts a session. An unknown address, a wrong password and a deactivated user get the same
// answer after the same work.
func (s *Service) Login(ctx context.Context, client netip.Addr, p Patch[Credentials]) (Session, error) {
	in, err := p.decode()
	if err != nil {
		return Session{}, err
	}
	email, client := normalEmail(in.Email), throttle.Client(client)
	if wait, ok := s.addressFailures.Allow(client, FailuresPerAddress, s.clock()); !ok {
		return Session{}, throttled(wait)
	}
	user, err := s.store.UserByEmail(ctx, email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		s.addressFailures.Refund(client)
		return Session{}, err
	}
	right, err := s.tryPassword(email, user, in.Password)
	if err != nil {
		return Session{}, err
	}
	if !right {
		return Session{}, errLoginFailed
	}
	s.addressFailures.Refund(client)
	return s.issue(user), nil
}

// tryPassword checks a password and counts a wrong one against the address tried, whether or not
// it is a user's, so that the limit gives no account away.
func (s *Service) tryPassword(email string, user models.User, password string) (bool, error) {
	account := sha256.Sum256([]byte(email))
	if wait, ok := s.accountFailures.Allow(account, FailuresPerAccount, s.clock()); !ok {
		return false, throttled(wait)
	}
	if !secret.CheckPassword(user.PasswordHash, password) || !user.Active {
		return false, nil
	}
	s.accountFailures.Refund(account)
	return true, nil
}

func throttled(seconds int) error {
	err := models.Errorf(models.CodeRateLimited, "too many wrong passwords: try again in a minute")
	err.RetryAfter = seconds
	return err
}

func (s *Service) issue(user models.User) Session {
	token, expires := s.keys.IssueSession(user.ID, user.SessionEpoch, s.clock())
	return Session{Token: token, ExpiresAt: expires}
}

// Authenticate returns the user behind a session or an API token, as they are now.
func (s *Service) Authenticate(ctx context.Context, token string) (Actor, error) {
	if !secret.IsAPIToken(token) {
		userID, epoch, err := s.keys.ParseSession(token, s.clock())
		if err != nil {
			return Actor{}, ErrUnauthenticated
		}
		return signedIn(ctx, s.store, userID, &epoch)
	}
	stored, err := s.store.TokenByHash(ctx, secret.HashAPIToken(token))
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return Actor{}, err
	case err != nil || !s.clock().Before(stored.ExpiresAt):
		return Actor{}, ErrUnauthenticated
	}
	return signedIn(ctx, s.store, stored.UserID, nil)
}

// signedIn returns a user who is active and, if an epoch is given, whose sessions have not been ended since.
func signedIn(ctx context.Context, db *store.Store, userID string, epoch *int) (Actor, error) {
	user, err := db.User(ctx, userID)
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return Actor{}, err
	case err != nil || !user.Active || (epoch != nil && *epoch != user.SessionEpoch):
		return Actor{}, ErrUnauthenticated
	}
	return Actor{user}, nil
}
