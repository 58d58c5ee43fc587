// Package signature signs and verifies webhook calls.
//
// A [Config] describes how a sender proves itself, and [New] compiles it into a [Verifier]. One
// code path serves every HMAC scheme: the named schemes are fixed declarations of [HMAC].
// The package never reads the clock and depends on the standard library only.
package signature

// Scheme names a way of proving who sent a call.
type Scheme string

// The schemes.
const (
	// AutoSweV1 is "X-AutoSwe-Signature: t=<unix seconds>,v1=<hex>" over "<t>.<body>".
	AutoSweV1 Scheme = "autoswe-v1"
	// HMACSHA256 is an HMAC-SHA256 of the body in a header of the endpoint's choice.
	HMACSHA256 Scheme = "hmac-sha256"
	// SharedSecretHeader is the secret itself in a header. Nothing binds it to the body.
	SharedSecretHeader Scheme = "shared-secret-header"
	// StandardWebhooks is the symmetric scheme of standardwebhooks.com, which Svix also uses.
	StandardWebhooks Scheme = "standard-webhooks"
	// HMAC is any other HMAC scheme, declared by the fields of a [Config].
	HMAC Scheme = "hmac"
)

// Encoding is how a signature's bytes are written in a header.
type Encoding string

// The encodings. Base64 reads the standard and the URL-safe alphabet, padded or not.
const (
	Hex    Encoding = "hex"
	Base64 Encoding = "base64"
)

// Algorithm is the hash inside the HMAC.
type Algorithm string

// The algorithms.
const (
	SHA1   Algorithm = "sha1"
	SHA256 Algorithm = "sha256"
	SHA512 Algorithm = "sha512"
)

// TimestampFormat is how a sender writes the time of signing.
type TimestampFormat string

// The timestamp formats.
const (
	Unix      TimestampFormat = "unix"
	UnixMilli TimestampFormat = "unix-ms"
	RFC3339   TimestampFormat = "rfc3339"
)

// Config describes a scheme. An empty field takes its default, and a scheme ignores the fields it
// does not use, so changing the scheme never requires clearing the old one's settings.
type Config struct {
	Scheme             Scheme          `json:"scheme" required:"false" enum:"autoswe-v1,hmac-sha256,shared-secret-header,standard-webhooks,hmac" doc:"How a call is verified."`
	SignatureHeader    string          `json:"signatureHeader,omitempty" maxLength:"100" doc:"The header that holds the signature or the secret. Required by hmac-sha256, shared-secret-header and hmac."`
	SignaturePrefix    string          `json:"signaturePrefix,omitempty" maxLength:"100" doc:"Text before the signature or the secret, such as sha256=. Compared without case."`
	SignatureEncoding  Encoding        `json:"signatureEncoding,omitempty" enum:"hex,base64" doc:"For hmac-sha256 and hmac: how the signature is written. The default is hex."`
	SignatureAlgorithm Algorithm       `json:"signatureAlgorithm,omitempty" enum:"sha1,sha256,sha512" doc:"For hmac: the hash. The default is sha256."`
	SignatureSeparator string          `json:"signatureSeparator,omitempty" maxLength:"1" doc:"For hmac: a comma, a semicolon or a space, when the header is a list. One matching signature is enough."`
	TimestampHeader    string          `json:"timestampHeader,omitempty" maxLength:"100" doc:"For hmac: the header that holds the time of signing."`
	TimestampPrefix    string          `json:"timestampPrefix,omitempty" maxLength:"100" doc:"For hmac: text before the time of signing, such as t=, when it is an item of the signature header's list."`
	TimestampFormat    TimestampFormat `json:"timestampFormat,omitempty" enum:"unix,unix-ms,rfc3339" doc:"For hmac: how the timestamp is written. The default is unix."`
	ToleranceSeconds   int             `json:"toleranceSeconds,omitempty" minimum:"0" maximum:"604800" doc:"For hmac: how far the timestamp may be from the clock, either way. The default is 300."`
	SignedText         string          `json:"signedText,omitempty" maxLength:"200" doc:"For hmac: what is signed, written with {body}, {timestamp} and {header:Name}. The default is {body}, or {timestamp}.{body} with a timestamp."`
}

// ConfigError says which field of a [Config] is wrong, and why.
type ConfigError struct {
	Field   string // the JSON name
	Message string
}

func (e *ConfigError) Error() string { return e.Field + ": " + e.Message }

// declaration spells out c's scheme in the fields that [HMAC] uses, and drops the others.
func (c Config) declaration() (Config, error) {
	switch c.Scheme {
	case AutoSweV1:
		return Config{SignatureHeader: "X-AutoSwe-Signature", SignatureSeparator: ",", SignaturePrefix: "v1=", TimestampPrefix: "t="}, nil
	case StandardWebhooks:
		return standardDeclaration("Webhook"), nil
	case HMACSHA256:
		return Config{SignatureHeader: c.SignatureHeader, SignaturePrefix: c.SignaturePrefix, SignatureEncoding: c.SignatureEncoding}, nil
	case SharedSecretHeader:
		return Config{SignatureHeader: c.SignatureHeader, SignaturePrefix: c.SignaturePrefix}, nil
	case HMAC:
		return c, nil
	default:
		return Config{}, &ConfigError{"scheme", "must be autoswe-v1, hmac-sha256, shared-secret-header, standard-webhooks or hmac"}
	}
}

// standardDeclaration is Standard Webhooks under one family of header names.
func standardDeclaration(family string) Config {
	return Config{
		SignatureHeader:    family + "-Signature",
		SignatureSeparator: " ",
		SignaturePrefix:    "v1,",
		SignatureEncoding:  Base64,
		TimestampHeader:    family + "-Timestamp",
		SignedText:         "{header:" + family + "-Id}.{timestamp}.{body}",
	}
}
