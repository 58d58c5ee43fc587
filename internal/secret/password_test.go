package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/secret"
)

// storedHash is of "correct horse", made by Python's cryptography package.
const storedHash = "$argon2id$v=19$m=19456,t=2,p=1$MDEyMzQ1Njc4OWFiY2RlZg$rk2Mi3E4dgRMg0fHaYaptWVZRKqs//6b6k3/nntqGJk"

func TestAStoredHashKeepsWorking(t *testing.T) {
	t.Parallel()
	require.True(t, secret.CheckPassword(storedHash, "correct horse"))
	require.False(t, secret.CheckPassword(storedHash, "Correct horse"))
}

func TestEveryCharacterOfALongPasswordCounts(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(secret.NewPassword(), 10)
	hash := secret.HashPassword(long + "a")
	require.True(t, secret.CheckPassword(hash, long+"a"))
	require.False(t, secret.CheckPassword(hash, long+"b"))
	require.NotEqual(t, hash, secret.HashPassword(long+"a"), "each hash takes a new salt")
}

func TestAnUnreadableHashMatchesNothing(t *testing.T) {
	t.Parallel()
	require.False(t, secret.CheckPassword("", ""))
	require.False(t, secret.CheckPassword("correct horse", "correct horse"))
	require.False(t, secret.CheckPassword(storedHash[:strings.LastIndex(storedHash, "$")+1], "correct horse"))
}

// The two cases should cost the same, or a login's timing would tell who has an account.
func BenchmarkCheckPassword(b *testing.B) {
	for name, hash := range map[string]string{"known user": storedHash, "unknown user": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				secret.CheckPassword(hash, "a wrong guess")
			}
		})
	}
}
