package signature_test

import (
	"net/http"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"sluice/signature"
)

func TestOfficialLibrarySigns(t *testing.T) {
	t.Parallel()
	v := newVerifier(t, standard)
	secret := v.NewSecret()
	sign := func(secret string) string {
		official, err := standardwebhooks.NewWebhook(secret)
		require.NoError(t, err)
		value, err := official.Sign("msg_1", testNow, []byte(testBody))
		require.NoError(t, err)
		return value
	}
	// A sender that is changing its secret signs with both.
	h := http.Header{
		"Webhook-Id":        {"msg_1"},
		"Webhook-Timestamp": {"1800000000"},
		"Webhook-Signature": {sign(otherSecret) + " " + sign(secret)},
	}
	require.NoError(t, v.Verify(h, []byte(testBody), testNow, secret))
	require.ErrorIs(t, v.Verify(h, []byte(testBody), testNow, testSecret), signature.Mismatch)
}

func TestOfficialLibraryVerifies(t *testing.T) {
	t.Parallel()
	v, h := newVerifier(t, standard), http.Header{}
	secret := v.NewSecret()
	require.NoError(t, v.Sign(h, []byte(testBody), time.Now(), secret))

	official, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	require.NoError(t, official.Verify([]byte(testBody), h))
}

// A replay under Svix's names, with Webhook-Id changed or removed, must not pass for a new event.
func TestSvixNamesLeaveTheSignedIDUnderTheStandardName(t *testing.T) {
	t.Parallel()
	v := newVerifier(t, standard)
	signed := signedCall(t, v).header
	for _, forged := range [][]string{nil, {"msg_forged"}} {
		h := http.Header{
			"Svix-Id":        signed["Webhook-Id"],
			"Svix-Timestamp": signed["Webhook-Timestamp"],
			"Svix-Signature": signed["Webhook-Signature"],
			"Webhook-Id":     forged,
		}
		require.NoError(t, v.Verify(h, []byte(testBody), testNow, testSecret))
		require.Equal(t, signed["Webhook-Id"], h["Webhook-Id"])
		require.Equal(t, signed["Webhook-Timestamp"], h["Webhook-Timestamp"])
	}
}

func TestSignKeepsAGivenIDAndOtherwiseMakesOneUp(t *testing.T) {
	t.Parallel()
	v, h := newVerifier(t, standard), http.Header{"Webhook-Id": {"msg_1"}}
	require.NoError(t, v.Sign(h, nil, testNow, testSecret))
	require.Equal(t, "msg_1", h.Get("Webhook-Id"))

	first, second := signedCall(t, v), signedCall(t, v)
	require.NotEqual(t, first.header.Get("Webhook-Id"), second.header.Get("Webhook-Id"))

	require.ErrorContains(t, v.Sign(h, nil, testNow, "not base64!"), "must be base64")
}
