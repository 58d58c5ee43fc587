package signature

import (
	"cmp"
	"crypto/sha1" // Some senders sign with HMAC-SHA1, which SHA-1's collisions do not break.
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	defaultToleranceSeconds = 300
	maxToleranceSeconds     = 7 * 24 * 60 * 60
	maxSettingBytes         = 100
)

// Verifier verifies and signs calls under one scheme. It holds no secret and is safe for concurrent use.
type Verifier struct {
	scheme Scheme

	header    string // canonical, like every header name here
	prefix    string
	separator string
	encoding  Encoding
	hash      func() hash.Hash
	size      int // of a MAC, in bytes

	timeHeader string
	timePrefix string
	timeFormat TimestampFormat
	tolerance  time.Duration

	text signedText

	// svix is Standard Webhooks under Svix's header names, and nil for other schemes.
	svix *Verifier
}

// New compiles c. Its error is a [*ConfigError].
func New(c Config) (*Verifier, error) {
	declared, err := c.declaration()
	if err != nil {
		return nil, err
	}
	v, err := compile(c.Scheme, declared)
	if err != nil {
		return nil, err
	}
	if c.Scheme == StandardWebhooks {
		if v.svix, err = compile(c.Scheme, standardDeclaration("Svix")); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// Authenticates reports whether a verified call's header is as trustworthy as its body: it is
// inside the MAC, or the scheme is [SharedSecretHeader], which vouches for the whole call alike.
// It is false for a header that the scheme [Verifier.Carries].
func (v *Verifier) Authenticates(header string) bool {
	switch {
	case v.Carries(header):
		return false
	case v.scheme == SharedSecretHeader:
		return true
	}
	header = http.CanonicalHeaderKey(header)
	return (v.timeHeader != "" && header == v.timeHeader) || v.text.binds(header)
}

// Carries reports whether header holds the signature or the secret, and so must never be recorded.
func (v *Verifier) Carries(header string) bool {
	return strings.EqualFold(header, v.header) || (v.svix != nil && v.svix.Carries(header))
}

func (v *Verifier) timestamped() bool { return v.timeHeader != "" || v.timePrefix != "" }

func compile(scheme Scheme, c Config) (*Verifier, error) {
	v := &Verifier{scheme: scheme}
	for _, step := range []func(Config) error{v.setSignature, v.setTimestamp, v.setText} {
		if err := step(c); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *Verifier) setSignature(c Config) error {
	v.header = http.CanonicalHeaderKey(c.SignatureHeader)
	v.prefix, v.separator = c.SignaturePrefix, c.SignatureSeparator
	v.encoding = cmp.Or(c.SignatureEncoding, Hex)

	switch {
	case v.header == "":
		return &ConfigError{"signatureHeader", "is required by scheme " + string(v.scheme)}
	case !isHeaderName(v.header):
		return &ConfigError{"signatureHeader", notAHeaderName}
	case !slices.Contains([]string{"", ",", ";", " "}, v.separator):
		return &ConfigError{"signatureSeparator", "must be a comma, a semicolon or a space"}
	case v.encoding != Hex && v.encoding != Base64:
		return &ConfigError{"signatureEncoding", "must be hex or base64"}
	}
	switch cmp.Or(c.SignatureAlgorithm, SHA256) {
	case SHA1:
		v.hash, v.size = sha1.New, sha1.Size
	case SHA256:
		v.hash, v.size = sha256.New, sha256.Size
	case SHA512:
		v.hash, v.size = sha512.New, sha512.Size
	default:
		return &ConfigError{"signatureAlgorithm", "must be sha1, sha256 or sha512"}
	}
	return v.checkPrefix("signaturePrefix", v.prefix)
}

func (v *Verifier) setTimestamp(c Config) error {
	v.timeHeader, v.timePrefix = http.CanonicalHeaderKey(c.TimestampHeader), c.TimestampPrefix
	v.timeFormat = cmp.Or(c.TimestampFormat, Unix)
	v.tolerance = time.Duration(cmp.Or(c.ToleranceSeconds, defaultToleranceSeconds)) * time.Second

	switch {
	case v.timeHeader != "" && v.timePrefix != "":
		return &ConfigError{"timestampPrefix", "cannot be set beside timestampHeader: the timestamp is in one place"}
	case v.timeHeader != "" && !isHeaderName(v.timeHeader):
		return &ConfigError{"timestampHeader", notAHeaderName}
	case v.timeHeader == v.header:
		return &ConfigError{"timestampHeader", "is the signature's own header: use timestampPrefix for a timestamp inside it"}
	case v.timePrefix != "" && v.separator == "":
		return &ConfigError{"signatureSeparator", "is required when the timestamp shares the signature's header"}
	case v.timePrefix != "" && v.signatureCanStartWith(v.timePrefix):
		return &ConfigError{"timestampPrefix", "cannot be told apart from the start of a signature: include what follows the name, as in t="}
	case !slices.Contains([]TimestampFormat{Unix, UnixMilli, RFC3339}, v.timeFormat):
		return &ConfigError{"timestampFormat", "must be unix, unix-ms or rfc3339"}
	case c.ToleranceSeconds < 0 || c.ToleranceSeconds > maxToleranceSeconds:
		return &ConfigError{"toleranceSeconds", fmt.Sprintf("must be between 1 and %d", maxToleranceSeconds)}
	case c.ToleranceSeconds != 0 && !v.timestamped():
		return &ConfigError{"toleranceSeconds", needsTimestamp}
	}
	return v.checkPrefix("timestampPrefix", v.timePrefix)
}

func (v *Verifier) signatureCanStartWith(text string) bool {
	if rest, ok := cutPrefixFold(text, v.prefix); ok {
		return strings.Trim(strings.ToLower(rest), "abcdefghijklmnopqrstuvwxyz0123456789+/-_") == ""
	}
	_, ok := cutPrefixFold(v.prefix, text)
	return ok
}

func (v *Verifier) setText(c Config) error {
	template := "{body}"
	if v.timestamped() {
		template = "{timestamp}.{body}"
	}
	text, err := parseSignedText(cmp.Or(c.SignedText, template))
	v.text = text

	switch {
	case err != nil:
		return &ConfigError{"signedText", err.Error()}
	case text.count(bodyPart) != 1:
		return &ConfigError{"signedText", "must contain {body} exactly once"}
	case v.timestamped() && text.count(timestampPart) == 0:
		return &ConfigError{"signedText", "must contain {timestamp}: anyone could rewrite a timestamp that is not signed"}
	case !v.timestamped() && text.count(timestampPart) > 0:
		return &ConfigError{"signedText", "{timestamp} " + needsTimestamp}
	case slices.Contains(text, part{headerPart, v.header}):
		return &ConfigError{"signedText", "cannot contain the signature's own header"}
	}
	return nil
}

func (v *Verifier) checkPrefix(field, prefix string) error {
	switch {
	case len(prefix) > maxSettingBytes:
		return &ConfigError{field, fmt.Sprintf("must be at most %d characters", maxSettingBytes)}
	case strings.ContainsFunc(prefix, func(r rune) bool { return r < ' ' || r > '~' }):
		return &ConfigError{field, "must be printable ASCII"}
	case strings.HasPrefix(prefix, " "):
		return &ConfigError{field, "cannot begin with a space, which HTTP drops from a header"}
	case v.separator != "" && strings.Contains(prefix, v.separator):
		return &ConfigError{field, "cannot contain signatureSeparator"}
	}
	return nil
}

const (
	notAHeaderName = "must be a header name, such as X-Signature, without a colon or spaces"
	needsTimestamp = "needs timestampHeader or timestampPrefix"
)

// isHeaderName reports whether name is a token as RFC 9110 defines it.
func isHeaderName(name string) bool {
	return name != "" && len(name) <= maxSettingBytes && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}
