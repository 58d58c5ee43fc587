package secret_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/secret"
)

func TestAPIToken(t *testing.T) {
	t.Parallel()
	token, hash := secret.NewAPIToken()
	require.Regexp(t, `^sluice_[0-9a-f]{64}$`, token)
	require.True(t, secret.IsAPIToken(token))
	require.Equal(t, hash, secret.HashAPIToken(token))

	other, _ := secret.NewAPIToken()
	require.NotEqual(t, token, other)

	// Stored hashes must keep matching, so the hash stays plain SHA-256.
	require.Equal(t, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", secret.HashAPIToken("abc"))
}
