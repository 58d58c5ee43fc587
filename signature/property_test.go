package signature_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/signature"
)

func pick[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func drawConfig(t *rapid.T) signature.Config {
	c := signature.Config{
		Scheme:             pick(t, "scheme", schemes...),
		SignatureHeader:    rapid.StringMatching(`[xX]-[a-zA-Z0-9]{1,10}`).Draw(t, "header"),
		SignaturePrefix:    pick(t, "prefix", "", "v1=", "SHA256:"),
		SignatureEncoding:  pick(t, "encoding", "", signature.Hex, signature.Base64),
		SignatureAlgorithm: pick(t, "algorithm", "", signature.SHA1, signature.SHA256, signature.SHA512),
		SignatureSeparator: pick(t, "separator", "", ",", ";", " "),
		TimestampFormat:    pick(t, "format", "", signature.Unix, signature.UnixMilli, signature.RFC3339),
	}
	if !rapid.Bool().Draw(t, "timestamped") {
		c.SignedText = pick(t, "text", "", "{header:Id}:{body}")
		return c
	}
	c.SignedText = pick(t, "text", "", "v0:{timestamp}:{body}", "{body}{timestamp}", "{header:Id}.{timestamp}.{body}.end")
	if c.SignatureSeparator != "" && rapid.Bool().Draw(t, "one header") {
		c.TimestampPrefix = "t="
	} else {
		c.TimestampHeader = "Signed-At"
	}
	return c
}

func TestWhatIsSignedVerifiesAndNothingElseDoes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		config := drawConfig(t)
		v, err := signature.New(config)
		require.NoError(t, err)
		secret, h := v.NewSecret(), http.Header{}
		require.NoError(t, v.CheckSecret(secret))

		body := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "body")
		signedAt := time.UnixMilli(rapid.Int64Range(1e12, 4e12).Draw(t, "signed at"))
		now := signedAt.Add(time.Duration(rapid.IntRange(-300, 300).Draw(t, "skew")) * time.Second)
		require.NoError(t, v.Sign(h, body, signedAt, secret))

		require.NoError(t, v.Verify(h, body, now, secret))
		require.ErrorIs(t, v.Verify(h, body, now, v.NewSecret()), signature.Mismatch)
		if config.Scheme != signature.SharedSecretHeader {
			changed := flipBit(body, rapid.IntRange(0, len(body)-1).Draw(t, "byte"))
			require.ErrorIs(t, v.Verify(h, changed, now, secret), signature.Mismatch)
		}
	})
}

// FuzzVerify replaces one header of a valid call. Verify must answer with a Refusal, or accept
// because the signed value is still in there.
func FuzzVerify(f *testing.F) {
	type target struct {
		verifier *signature.Verifier
		name     string
	}
	targets := []target{
		{newVerifier(f, autoSwe), "X-AutoSwe-Signature"},
		{newVerifier(f, bearer), "Authorization"},
		{newVerifier(f, senders["github"]), "X-Hub-Signature-256"},
		{newVerifier(f, senders["slack"]), "X-Slack-Request-Timestamp"},
		{newVerifier(f, senders["zendesk"]), "X-Zendesk-Webhook-Signature"},
		{newVerifier(f, senders["zendesk"]), "X-Zendesk-Webhook-Signature-Timestamp"},
		{newVerifier(f, standard), "Webhook-Signature"},
	}
	sign := func(tb testing.TB, v *signature.Verifier) http.Header {
		tb.Helper()
		h := http.Header{"Webhook-Id": {"msg_1"}}
		require.NoError(tb, v.Sign(h, []byte(testBody), testNow, testSecret))
		return h
	}
	for i, target := range targets {
		f.Add(uint(i), sign(f, target.verifier).Get(target.name))
	}
	// One MAC has several spellings, which this reduces to one.
	spelling := strings.NewReplacer("-", "+", "_", "/", "=", "", "\r", "", "\n", "")

	f.Fuzz(func(t *testing.T, i uint, value string) {
		target := targets[i%uint(len(targets))]
		h := sign(t, target.verifier)
		signed := h.Get(target.name)
		h.Set(target.name, value)

		if err := target.verifier.Verify(h, []byte(testBody), testNow, testSecret); err != nil {
			require.ErrorAs(t, err, new(signature.Refusal))
			return
		}
		for item := range strings.SplitSeq(signed, ",") {
			require.Contains(t, strings.ToLower(spelling.Replace(value)), strings.ToLower(spelling.Replace(item)))
		}
	})
}

// FuzzNew checks that any declaration which New accepts can verify what it signs.
func FuzzNew(f *testing.F) {
	f.Add("v1=", ",", "t=", "", "{timestamp}.{body}")
	f.Add("v1,", " ", "", "Time", "{header:Id}.{timestamp}.{body}")
	f.Add("", ";", "ts:", "", "")
	f.Fuzz(func(t *testing.T, prefix, separator, timePrefix, timeHeader, text string) {
		v, err := signature.New(signature.Config{
			Scheme: signature.HMAC, SignatureHeader: "Sig", SignaturePrefix: prefix, SignatureSeparator: separator,
			TimestampPrefix: timePrefix, TimestampHeader: timeHeader, SignedText: text,
		})
		if err != nil {
			require.ErrorAs(t, err, new(*signature.ConfigError))
			return
		}
		require.NoError(t, signedCall(t, v).verify(v))
	})
}

// schemes has HMAC several times, since it has the most to vary.
var schemes = []signature.Scheme{
	signature.AutoSweV1, signature.HMACSHA256, signature.SharedSecretHeader, signature.StandardWebhooks,
	signature.HMAC, signature.HMAC, signature.HMAC, signature.HMAC,
}
