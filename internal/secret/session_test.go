package secret

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
)

var loginTime = time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC)

func TestASessionLastsTwelveHours(t *testing.T) {
	t.Parallel()
	ring := NewKeyring(NewKey())
	token, expires := ring.IssueSession("user-1", 7, loginTime)
	require.Equal(t, loginTime.Add(12*time.Hour), expires)
	require.False(t, IsAPIToken(token))

	userID, epoch, err := ring.ParseSession(token, expires.Add(-time.Second))
	require.NoError(t, err)
	require.Equal(t, "user-1", userID)
	require.Equal(t, 7, epoch)

	_, _, err = ring.ParseSession(token, expires)
	require.ErrorIs(t, err, ErrInvalidSession)
}

func TestRefusedSessions(t *testing.T) {
	t.Parallel()
	key, previous := NewKey(), NewKey()
	ring := NewKeyring(key, previous)
	expiry := jwt.NewNumericDate(loginTime.Add(time.Hour))
	valid := jwt.RegisteredClaims{Issuer: sessionIssuer, Subject: "user-1", ExpiresAt: expiry}
	sign := func(method jwt.SigningMethod, claims jwt.RegisteredClaims, key any) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	_, _, err := ring.ParseSession(sign(jwt.SigningMethodHS256, valid, ring.sessionKey), loginTime)
	require.NoError(t, err)

	for name, token := range map[string]string{
		"empty":             "",
		"unsigned":          sign(jwt.SigningMethodNone, valid, jwt.UnsafeAllowNoneSignatureType),
		"another algorithm": sign(jwt.SigningMethodHS512, valid, ring.sessionKey),
		"the previous key":  sign(jwt.SigningMethodHS256, valid, NewKeyring(previous).sessionKey),
		"the master key":    sign(jwt.SigningMethodHS256, valid, key.bytes[:]),
		"the CSRF key":      sign(jwt.SigningMethodHS256, valid, ring.csrfKey),
		"no expiry":         sign(jwt.SigningMethodHS256, jwt.RegisteredClaims{Issuer: sessionIssuer, Subject: "user-1"}, ring.sessionKey),
		"no issuer":         sign(jwt.SigningMethodHS256, jwt.RegisteredClaims{Subject: "user-1", ExpiresAt: expiry}, ring.sessionKey),
	} {
		_, _, err := ring.ParseSession(token, loginTime)
		require.ErrorIs(t, err, ErrInvalidSession, name)
	}
}

func TestACSRFTokenBelongsToOneSession(t *testing.T) {
	t.Parallel()
	ring := NewKeyring(NewKey())
	first, _ := ring.IssueSession("user-1", 0, loginTime)
	second, _ := ring.IssueSession("user-1", 0, loginTime)

	require.True(t, ring.CheckCSRF(first, ring.CSRF(first)))
	require.False(t, ring.CheckCSRF(second, ring.CSRF(first)))
	require.False(t, ring.CheckCSRF(first, NewKeyring(NewKey()).CSRF(first)))
	require.False(t, ring.CheckCSRF(first, ""))
}
