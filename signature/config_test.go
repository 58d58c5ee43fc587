package signature_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/signature"
)

func TestBadConfigNamesItsField(t *testing.T) {
	t.Parallel()
	type config = signature.Config
	tests := []struct {
		field, message string
		change         func(*config)
	}{
		{"scheme", "must be autoswe-v1", func(c *config) { c.Scheme = "" }},
		{"signatureHeader", "required", func(c *config) { *c = config{Scheme: signature.HMACSHA256} }},
		{"signatureHeader", "required", func(c *config) { *c = config{Scheme: signature.SharedSecretHeader} }},
		{"signatureHeader", "header name", func(c *config) { c.SignatureHeader = "X-Signature:" }},
		{"signaturePrefix", "printable", func(c *config) { c.SignaturePrefix = "v1\r\n" }},
		{"signaturePrefix", "space", func(c *config) { c.SignaturePrefix = " v1=" }},
		{"signaturePrefix", "at most 100", func(c *config) { c.SignaturePrefix = strings.Repeat("v", 101) }},
		{"signaturePrefix", "signatureSeparator", func(c *config) { c.SignaturePrefix = "v1," }},
		{"signatureEncoding", "hex or base64", func(c *config) { c.SignatureEncoding = "base32" }},
		{"signatureAlgorithm", "sha1", func(c *config) { c.SignatureAlgorithm = "md5" }},
		{"signatureSeparator", "a comma", func(c *config) { c.SignatureSeparator = "=" }},
		{"signatureSeparator", "required", func(c *config) { c.SignatureSeparator = "" }},
		{"timestampPrefix", "one place", func(c *config) { c.TimestampHeader = "X-Time" }},
		{"timestampPrefix", "told apart", func(c *config) { c.TimestampPrefix = "V" }},
		{"timestampPrefix", "told apart", func(c *config) { c.SignaturePrefix, c.TimestampPrefix = "", "a" }},
		{"timestampHeader", "header name", func(c *config) { c.TimestampPrefix, c.TimestampHeader = "", "X Time" }},
		{"timestampHeader", "own header", func(c *config) { c.TimestampPrefix, c.TimestampHeader = "", "stripe-signature" }},
		{"timestampFormat", "unix", func(c *config) { c.TimestampFormat = "iso" }},
		{"toleranceSeconds", "between", func(c *config) { c.ToleranceSeconds = -1 }},
		{"toleranceSeconds", "needs timestampHeader", func(c *config) { c.TimestampPrefix, c.ToleranceSeconds = "", 60 }},
		{"signedText", "must contain {timestamp}", func(c *config) { c.SignedText = "{body}" }},
		{"signedText", "needs timestampHeader", func(c *config) { c.TimestampPrefix, c.SignedText = "", "{timestamp}.{body}" }},
		{"signedText", "{body} exactly once", func(c *config) { c.SignedText = "{timestamp}" }},
		{"signedText", "{body} exactly once", func(c *config) { c.SignedText = "{timestamp}{body}{body}" }},
		{"signedText", `"{url}" is not`, func(c *config) { c.SignedText = "{url}{timestamp}{body}" }},
		{"signedText", `"{header:}" is not`, func(c *config) { c.SignedText = "{header:}{timestamp}{body}" }},
		{"signedText", "not closed", func(c *config) { c.SignedText = "{timestamp}.{body" }},
		{"signedText", "own header", func(c *config) { c.SignedText = "{header:stripe-signature}{timestamp}{body}" }},
		{"signedText", "at most 200", func(c *config) { c.SignedText = strings.Repeat(".", 201) }},
	}
	for _, tt := range tests {
		c := senders["stripe"]
		tt.change(&c)
		_, err := signature.New(c)
		var got *signature.ConfigError
		require.ErrorAs(t, err, &got, "%+v", c)
		require.Equal(t, tt.field, got.Field, "%+v", c)
		require.ErrorContains(t, err, tt.message)
	}
}

func TestANamedSchemeIgnoresAnotherSchemesSettings(t *testing.T) {
	t.Parallel()
	c := senders["zendesk"]
	c.Scheme = signature.AutoSweV1
	require.NoError(t, signedCall(t, newVerifier(t, autoSwe)).verify(newVerifier(t, c)))
}

func TestWhichHeadersCanBeTrusted(t *testing.T) {
	t.Parallel()
	signing := func(text string) signature.Config {
		return signature.Config{Scheme: signature.HMAC, SignatureHeader: "Sig", SignedText: text}
	}
	tests := []struct {
		config                 signature.Config
		header                 string
		authenticates, carries bool
	}{
		{senders["github"], "X-GitHub-Event", false, false},
		{senders["github"], "", false, false},
		{senders["github"], "x-hub-signature-256", false, true},
		{autoSwe, "X-AutoSwe-Signature", false, true},
		{standard, "webhook-id", true, false},
		{standard, "webhook-timestamp", true, false},
		{standard, "webhook-signature", false, true},
		{standard, "svix-signature", false, true},
		{standard, "svix-id", false, false}, // unsigned in a call that uses the standard names
		{bearer, "X-Gitlab-Event", true, false},
		{bearer, "AUTHORIZATION", false, true},
		{signing("{body}.{header:X-Id}"), "x-id", true, false},
		{signing("{header:X-Id}{body}"), "x-id", false, false},
		{signing("{header:X-Type}{header:X-Id}.{body}"), "x-id", false, false},
	}
	for _, tt := range tests {
		v := newVerifier(t, tt.config)
		require.Equal(t, tt.authenticates, v.Authenticates(tt.header), "Authenticates(%q) of %+v", tt.header, tt.config)
		require.Equal(t, tt.carries, v.Carries(tt.header), "Carries(%q) of %+v", tt.header, tt.config)
	}
}

func TestCheckSecret(t *testing.T) {
	t.Parallel()
	tests := []struct {
		config       signature.Config
		secret, want string
	}{
		{autoSwe, strings.Repeat("a", 16), ""},
		{autoSwe, strings.Repeat("é", 512), ""},
		{autoSwe, "spaces inside are fine", ""},
		{autoSwe, strings.Repeat("é", 15), "16 to 512 characters, and has 15"},
		{autoSwe, strings.Repeat("a", 513), "and has 513"},
		{autoSwe, testSecret + "\n", "white space"},
		{autoSwe, "\u00a0" + testSecret, "white space"},
		{autoSwe, "a tab\tin the middle", "control character"},
		{autoSwe, testSecret + "\xff", "UTF-8"},
		{standard, testSecret, ""},
		{standard, strings.TrimPrefix(testSecret, "whsec_"), ""},
		{standard, "whsec_this is not base64", "must be base64"},
		{standard, "whsec_c2hvcnQga2V5", "at least 16 bytes"},
	}
	for _, tt := range tests {
		err := newVerifier(t, tt.config).CheckSecret(tt.secret)
		if tt.want == "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, tt.want)
		require.NotContains(t, err.Error(), tt.secret)
	}
}
