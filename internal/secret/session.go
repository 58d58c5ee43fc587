package secret

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// SessionLifetime is how long a login lasts.
const SessionLifetime = 12 * time.Hour

const sessionIssuer = "sluice"

// ErrInvalidSession is wrapped by every error of [Keyring.ParseSession].
var ErrInvalidSession = errors.New("the session is invalid or has expired")

type sessionClaims struct {
	jwt.RegisteredClaims

	Epoch int `json:"epoch"`
}

// IssueSession returns a JWT for the user. It carries no role, so that a change of role holds at
// once, and it carries the user's epoch, so that raising the epoch ends every earlier session.
func (r *Keyring) IssueSession(userID string, epoch int, now time.Time) (token string, expires time.Time) {
	claims := sessionClaims{Epoch: epoch, RegisteredClaims: jwt.RegisteredClaims{
		ID:        rand.Text(), // two logins in one second must not share a CSRF token
		Issuer:    sessionIssuer,
		Subject:   userID,
		IssuedAt:  jwt.NewNumericDate(now),
		ExpiresAt: jwt.NewNumericDate(now.Add(SessionLifetime)),
	}}
	return must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(r.sessionKey)), claims.ExpiresAt.UTC()
}

// ParseSession checks a token's signature and expiry. The caller compares the epoch with the user's.
func (r *Keyring) ParseSession(token string, now time.Time) (userID string, epoch int, err error) {
	var claims sessionClaims
	_, err = jwt.ParseWithClaims(token, &claims,
		func(*jwt.Token) (any, error) { return r.sessionKey, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithExpirationRequired(),
		jwt.WithIssuer(sessionIssuer),
		jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(func() time.Time { return now }),
	)
	if err != nil {
		return "", 0, fmt.Errorf("%w: %w", ErrInvalidSession, err)
	}
	return claims.Subject, claims.Epoch, nil
}

// CSRF returns the token that a session's forms must carry. It reveals nothing of the session's own.
func (r *Keyring) CSRF(sessionToken string) string {
	mac := hmac.New(sha256.New, r.csrfKey)
	mac.Write([]byte(sessionToken))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// CheckCSRF reports whether csrfToken is the one for this session.
func (r *Keyring) CheckCSRF(sessionToken, csrfToken string) bool {
	return hmac.Equal([]byte(r.CSRF(sessionToken)), []byte(csrfToken))
}
