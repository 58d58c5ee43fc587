package signature_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/signature"
)

const (
	testSecret  = "whsec_c2x1aWNlIHRlc3Qga2V5IG9mIDI4IGJ5dGVzLg==" // fit for every scheme
	otherSecret = "whsec_YW5vdGhlciBrZXksIGVxdWFsbHkgcHVibGlj"
	testBody    = `{"type":"alert.fired","id":"a-1"}`
)

var (
	testNow = time.Unix(1_800_000_000, 0)

	autoSwe  = signature.Config{Scheme: signature.AutoSweV1}
	standard = signature.Config{Scheme: signature.StandardWebhooks}
	bearer   = signature.Config{Scheme: signature.SharedSecretHeader, SignatureHeader: "authorization", SignaturePrefix: "Bearer "}
)

func newVerifier(tb testing.TB, c signature.Config) *signature.Verifier {
	tb.Helper()
	v, err := signature.New(c)
	require.NoError(tb, err)
	return v
}

// call is a valid request, for a test to change in one way.
type call struct {
	header  http.Header
	body    []byte
	now     time.Time
	secrets []string
}

func signedCall(tb testing.TB, v *signature.Verifier) *call {
	tb.Helper()
	c := &call{http.Header{}, []byte(testBody), testNow, []string{testSecret}}
	require.NoError(tb, v.Sign(c.header, c.body, c.now, testSecret))
	return c
}

func (c *call) verify(v *signature.Verifier) error {
	return v.Verify(c.header, c.body, c.now, c.secrets...)
}

func set(name, value string) func(*call) { return func(c *call) { c.header.Set(name, value) } }
func drop(name string) func(*call)       { return func(c *call) { c.header.Del(name) } }
func after(d time.Duration) func(*call)  { return func(c *call) { c.now = c.now.Add(d) } }
func accept(list ...string) func(*call)  { return func(c *call) { c.secrets = list } }

func repeat(name string) func(*call) {
	return func(c *call) { c.header.Add(name, c.header.Get(name)) }
}

func replace(name, from, to string) func(*call) {
	return func(c *call) { c.header.Set(name, strings.Replace(c.header.Get(name), from, to, 1)) }
}

func TestOneChangeToAValidCall(t *testing.T) {
	t.Parallel()
	const sig, hub, auth = "X-AutoSwe-Signature", "X-Hub-Signature-256", "Authorization"
	github, wrong := senders["github"], "v1="+strings.Repeat("0", 64)+","
	patient := senders["slack"]
	patient.ToleranceSeconds = 900

	tests := []struct {
		name   string
		config signature.Config
		change func(*call)
		want   error
	}{
		{"the previous secret", autoSwe, accept(otherSecret, testSecret), nil},
		{"the current secret", autoSwe, accept(testSecret, otherSecret), nil},
		{"300 s old", autoSwe, after(300*time.Second + 999*time.Millisecond), nil},
		{"300 s ahead", autoSwe, after(-300 * time.Second), nil},
		{"within a declared tolerance", patient, after(900 * time.Second), nil},
		{"space after the separator", autoSwe, replace(sig, ",", ", "), nil},
		{"unknown version in the list", autoSwe, replace(sig, "v1=", "v2=later,v1="), nil},
		{"unreadable signature beside a right one", autoSwe, replace(sig, "v1=", "v1=zz,v1="), nil},
		{"16 signatures", autoSwe, replace(sig, "v1=", strings.Repeat(wrong, 15)+"v1="), nil},
		{"upper case", github, func(c *call) { c.header.Set(hub, strings.ToUpper(c.header.Get(hub))) }, nil},
		{"a year later without a timestamp", github, after(365 * 24 * time.Hour), nil},
		{"prefix in another case", bearer, replace(auth, "Bearer", "bearer"), nil},
		{"the previous shared secret", bearer, accept(otherSecret, testSecret), nil},

		{"no header", autoSwe, drop(sig), signature.Missing},
		{"empty header", github, set(hub, ""), signature.Missing},
		{"no shared secret", bearer, drop(auth), signature.Missing},
		{"no timestamp header", standard, drop("Webhook-Timestamp"), signature.Missing},
		{"no signed id", standard, drop("Webhook-Id"), signature.Missing},
		{"no standard signature", standard, drop("Webhook-Signature"), signature.Missing},

		{"repeated signature", github, repeat(hub), signature.Malformed},
		{"repeated signature that a proxy joined", github, replace(hub, "sha256=", "sha256=00, sha256="), signature.Malformed},
		{"repeated shared secret", bearer, repeat(auth), signature.Malformed},
		{"repeated timestamp header", standard, repeat("Webhook-Timestamp"), signature.Malformed},
		{"repeated signed id", standard, repeat("Webhook-Id"), signature.Malformed},
		{"two timestamps", autoSwe, replace(sig, "t=", "t=1800000000,t="), signature.Malformed},
		{"no timestamp", autoSwe, replace(sig, "t=1800000000,", ""), signature.Malformed},
		{"timestamp with a sign", autoSwe, replace(sig, "t=", "t=+"), signature.Malformed},
		{"timestamp past any clock", autoSwe, replace(sig, "t=", "t=922337203"), signature.Malformed},
		{"only a timestamp", autoSwe, set(sig, "t=1800000000"), signature.Malformed},
		{"only another version", autoSwe, replace(sig, "v1=", "v0="), signature.Malformed},
		{"no prefix", github, replace(hub, "sha256=", ""), signature.Malformed},
		{"another prefix", bearer, replace(auth, "Bearer", "Basic"), signature.Malformed},
		{"short signature", github, func(c *call) { c.header.Set(hub, c.header.Get(hub)[:39]) }, signature.Malformed},
		{"17 signatures", autoSwe, replace(sig, "v1=", strings.Repeat(wrong, 16)+"v1="), signature.Malformed},
		{"long header", autoSwe, replace(sig, ",", strings.Repeat(",", 5000)), signature.Malformed},

		{"301 s old", autoSwe, after(301 * time.Second), signature.Stale},
		{"301 s ahead", autoSwe, after(-301 * time.Second), signature.Stale},
		{"past a declared tolerance", patient, after(901 * time.Second), signature.Stale},
		{"milliseconds for seconds", autoSwe, replace(sig, ",", "000,"), signature.Stale},
		{"old RFC 3339 timestamp", senders["zendesk"], after(time.Hour), signature.Stale},

		{"body with a line break added", autoSwe, func(c *call) { c.body = append(c.body, '\n') }, signature.Mismatch},
		{"refreshed timestamp", autoSwe, replace(sig, "t=1800000000", "t=1800000001"), signature.Mismatch},
		{"new id", standard, set("Webhook-Id", "msg_other"), signature.Mismatch},
		{"another secret", github, accept(otherSecret), signature.Mismatch},
		{"no secret", github, accept(), signature.Mismatch},
		{"shared secret in another case", bearer, replace(auth, "whsec", "WHSEC"), signature.Mismatch},
		{"empty shared secret", bearer, func(c *call) { c.header.Set(auth, "Bearer "); c.secrets = []string{""} }, signature.Mismatch},
		{"empty key", github, func(c *call) {
			c.header.Set(hub, "sha256="+hex.EncodeToString(hmacSHA256("", testBody)))
			c.secrets = []string{testSecret, ""}
		}, signature.Mismatch},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			v := newVerifier(t, tt.config)
			c := signedCall(t, v)
			require.NoError(t, c.verify(v))
			tt.change(c)
			require.Equal(t, tt.want, c.verify(v))
		})
	}
}

func TestAutoSweWireFormat(t *testing.T) {
	t.Parallel()
	want := "t=1800000000,v1=" + hex.EncodeToString(hmacSHA256(testSecret, "1800000000."+testBody))
	require.Equal(t, http.Header{"X-Autoswe-Signature": {want}}, signedCall(t, newVerifier(t, autoSwe)).header)
}

func TestEveryBase64Spelling(t *testing.T) {
	t.Parallel()
	v, mac := newVerifier(t, senders["shopify"]), hmacSHA256(testSecret, testBody)
	require.NotEqual(t, base64.StdEncoding.EncodeToString(mac), base64.URLEncoding.EncodeToString(mac), "the MAC must tell the alphabets apart")
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
		h := http.Header{"X-Shopify-Hmac-Sha256": {encoding.EncodeToString(mac)}}
		require.NoError(t, v.Verify(h, []byte(testBody), testNow, testSecret), h)
	}
}

// The digests are test case 2 of RFC 2202 and of RFC 4231.
func TestAlgorithms(t *testing.T) {
	t.Parallel()
	for algorithm, digest := range map[signature.Algorithm]string{
		signature.SHA1:   "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79",
		signature.SHA256: "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
		signature.SHA512: "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554" +
			"9758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737",
	} {
		v := newVerifier(t, signature.Config{Scheme: signature.HMAC, SignatureHeader: "Sig", SignatureAlgorithm: algorithm})
		require.NoError(t, v.Verify(http.Header{"Sig": {digest}}, []byte("what do ya want for nothing?"), testNow, "Jefe"), algorithm)
	}
}

func hmacSHA256(key, text string) []byte {
	m := hmac.New(sha256.New, []byte(key))
	m.Write([]byte(text))
	return m.Sum(nil)
}

func BenchmarkVerify(b *testing.B) {
	for _, config := range []signature.Config{autoSwe, standard, senders["github"], bearer} {
		b.Run(string(config.Scheme), func(b *testing.B) {
			v, h, body := newVerifier(b, config), http.Header{}, make([]byte, 1024)
			require.NoError(b, v.Sign(h, body, testNow, testSecret))
			b.ReportAllocs()
			for b.Loop() {
				if err := v.Verify(h, body, testNow, testSecret); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
