package secret_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/secret"
)

// fixedKeyText is the bytes 0 to 31.
const fixedKeyText = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

func fixedKey(t *testing.T) secret.Key {
	t.Helper()
	key, err := secret.ParseKey(fixedKeyText)
	require.NoError(t, err)
	return key
}

func TestParseKey(t *testing.T) {
	t.Parallel()
	for _, text := range []string{fixedKeyText, " " + fixedKeyText + "\r\n", strings.TrimRight(fixedKeyText, "=")} {
		key, err := secret.ParseKey(text)
		require.NoError(t, err)
		require.Equal(t, fixedKeyText, key.Encode())
	}
	for text, want := range map[string]string{
		"\n":                     "has 0 bytes",
		"c2hvcnQ=":               "has 5 bytes",
		strings.Repeat("0f", 32): "has 48 bytes",
		"not-base64!":            "illegal base64",
	} {
		_, err := secret.ParseKey(text)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), text)
	}
}

func TestAKeyIsNotPrinted(t *testing.T) {
	t.Parallel()
	key := fixedKey(t)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
		require.Equal(t, "[redacted]", fmt.Sprintf(verb, key))
	}
	var log bytes.Buffer
	slog.New(slog.NewJSONHandler(&log, nil)).Info("starting", "key", key)
	require.Contains(t, log.String(), `"key":"[redacted]"`)
}

// Stored secrets must open for good. Python's cryptography package built this envelope from the
// format's description, so it also checks that description.
func TestEnvelopeFormatIsFixed(t *testing.T) {
	t.Parallel()
	sealed, err := hex.DecodeString("01" + "6465666768696a6b6c6d6e6f" + "0da0f8efbad966f22da448e216e4" + "629c2b98903c4b2b3be80f0ca318b345")
	require.NoError(t, err)
	plain, err := secret.NewKeyring(fixedKey(t)).Open(sealed, "endpoint/42")
	require.NoError(t, err)
	require.Equal(t, "pässword 🔑", plain)
}

func TestASealedValueOpensOnlyUnchangedAndInItsPlace(t *testing.T) {
	t.Parallel()
	ring := secret.NewKeyring(secret.NewKey())
	rapid.Check(t, func(t *rapid.T) {
		plain, context := rapid.String().Draw(t, "plain"), rapid.String().Draw(t, "context")
		sealed := ring.Seal(plain, context)
		require.NotEqual(t, sealed, ring.Seal(plain, context), "each seal takes a new nonce")

		opened, err := ring.Open(sealed, context)
		require.NoError(t, err)
		require.Equal(t, plain, opened)

		_, err = ring.Open(sealed, context+"2")
		require.ErrorIs(t, err, secret.ErrWrongKey)

		i := rapid.IntRange(0, len(sealed)-1).Draw(t, "byte")
		_, err = ring.Open(sealed[:i], context)
		require.Error(t, err)
		sealed[i] ^= 1
		_, err = ring.Open(sealed, context)
		require.Error(t, err)
	})
}

func TestChangingTheKey(t *testing.T) {
	t.Parallel()
	oldKey, newKey := secret.NewKey(), secret.NewKey()
	before, during, after := secret.NewKeyring(oldKey), secret.NewKeyring(newKey, oldKey), secret.NewKeyring(newKey)
	sealed := before.Seal("value", "row")

	_, err := after.Open(sealed, "row")
	require.ErrorIs(t, err, secret.ErrWrongKey)

	plain, err := during.Open(sealed, "row")
	require.NoError(t, err)
	plain, err = after.Open(during.Seal(plain, "row"), "row")
	require.NoError(t, err)
	require.Equal(t, "value", plain)
}

func TestANewerEnvelopeIsNotBlamedOnTheKey(t *testing.T) {
	t.Parallel()
	ring := secret.NewKeyring(secret.NewKey())
	sealed := ring.Seal("value", "row")
	sealed[0] = 2
	_, err := ring.Open(sealed, "row")
	require.ErrorContains(t, err, "format 2")
}

func TestLast4(t *testing.T) {
	t.Parallel()
	require.Equal(t, "cdef", secret.Last4("0123456789abcdef"))
	require.Equal(t, "é🔑ßz", secret.Last4("0123é🔑ßz"))
	require.Empty(t, secret.Last4("ééééééé"))
}
