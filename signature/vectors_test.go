package signature_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/signature"
)

// vector is a signature that someone else published. Each names its source.
type vector struct {
	Sender, Source, Secret, Body string
	Headers                      map[string]string
	Now                          int64
}

// senders declares the scheme of every sender that has a vector.
var senders = map[string]signature.Config{
	"github":            {Scheme: signature.HMACSHA256, SignatureHeader: "X-Hub-Signature-256", SignaturePrefix: "sha256="},
	"bitbucket":         {Scheme: signature.HMACSHA256, SignatureHeader: "X-Hub-Signature", SignaturePrefix: "sha256="},
	"jira":              {Scheme: signature.HMACSHA256, SignatureHeader: "X-Hub-Signature", SignaturePrefix: "sha256="},
	"flux":              {Scheme: signature.HMACSHA256, SignatureHeader: "X-Signature", SignaturePrefix: "sha256="},
	"shopify":           {Scheme: signature.HMACSHA256, SignatureHeader: "X-Shopify-Hmac-Sha256", SignatureEncoding: signature.Base64},
	"standard-webhooks": {Scheme: signature.StandardWebhooks},
	"svix":              {Scheme: signature.StandardWebhooks},
	"pagerduty":         {Scheme: signature.HMAC, SignatureHeader: "X-PagerDuty-Signature", SignatureSeparator: ",", SignaturePrefix: "v1="},
	"circleci":          {Scheme: signature.HMAC, SignatureHeader: "circleci-signature", SignatureSeparator: ",", SignaturePrefix: "v1="},
	"stripe": {
		Scheme: signature.HMAC, SignatureHeader: "Stripe-Signature", SignatureSeparator: ",",
		SignaturePrefix: "v1=", TimestampPrefix: "t=",
	},
	"buildkite": {
		Scheme: signature.HMAC, SignatureHeader: "X-Buildkite-Signature", SignatureSeparator: ",",
		SignaturePrefix: "signature=", TimestampPrefix: "timestamp=",
	},
	"slack": {
		Scheme: signature.HMAC, SignatureHeader: "X-Slack-Signature", SignaturePrefix: "v0=",
		TimestampHeader: "X-Slack-Request-Timestamp", SignedText: "v0:{timestamp}:{body}",
	},
	"zendesk": {
		Scheme: signature.HMAC, SignatureHeader: "X-Zendesk-Webhook-Signature", SignatureEncoding: signature.Base64,
		TimestampHeader: "X-Zendesk-Webhook-Signature-Timestamp", TimestampFormat: signature.RFC3339, SignedText: "{timestamp}{body}",
	},
}

func TestPublishedVectors(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/vectors.json")
	require.NoError(t, err)
	var vectors []vector
	require.NoError(t, json.Unmarshal(data, &vectors))
	require.Len(t, vectors, 16)

	for _, vec := range vectors {
		t.Run(vec.Sender, func(t *testing.T) {
			t.Parallel()
			v := newVerifier(t, senders[vec.Sender])
			body, now := []byte(vec.Body), time.Unix(vec.Now, 0)
			header := func() http.Header {
				h := http.Header{}
				for name, value := range vec.Headers {
					h.Set(name, value)
				}
				return h
			}
			require.NoError(t, v.Verify(header(), body, now, vec.Secret), vec.Source)

			for i := range body {
				require.ErrorIs(t, v.Verify(header(), flipBit(body, i), now, vec.Secret), signature.Mismatch, "body byte %d", i)
			}
			for i := range len(vec.Secret) {
				require.ErrorIs(t, v.Verify(header(), body, now, string(flipBit([]byte(vec.Secret), i))), signature.Mismatch, "secret byte %d", i)
			}
			for name, value := range vec.Headers {
				// Stripe adds a v0 signature in test mode, which a receiver is to ignore.
				checked, _, _ := strings.Cut(value, ",v0=")
				for i := range len(checked) {
					h := header()
					h.Set(name, string(flipBit([]byte(value), i)))
					require.Error(t, v.Verify(h, body, now, vec.Secret), "%s byte %d", name, i)
				}
			}
		})
	}
}

// flipBit changes the lowest bit of one byte, which never gives the same letter in another case.
func flipBit(b []byte, i int) []byte {
	b = bytes.Clone(b)
	b[i] ^= 1
	return b
}
