// Package secret holds Sluice's cryptography: sealing stored secrets under the master key,
// session tokens, API tokens and password hashes.
package secret

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"strings"
)

const (
	keyBytes = 32
	redacted = "[redacted]"
)

// Key is a master key. It prints and logs as "[redacted]"; [Key.Encode] gives its text.
type Key struct {
	bytes [keyBytes]byte
}

// NewKey returns a random key.
func NewKey() Key {
	return Key{[keyBytes]byte(random(keyBytes))}
}

// ParseKey reads a key from base64, ignoring the white space that a file leaves around it.
// The error never quotes the text.
func ParseKey(text string) (Key, error) {
	const want = `a master key is 32 bytes in base64, as "openssl rand -base64 32" prints`
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(text), "="))
	if err != nil {
		return Key{}, fmt.Errorf("%s: %w", want, err)
	}
	if len(raw) != keyBytes {
		return Key{}, fmt.Errorf("%s: this one has %d bytes", want, len(raw))
	}
	return Key{[keyBytes]byte(raw)}, nil
}

// Encode returns the text that [ParseKey] reads.
func (k Key) Encode() string { return base64.StdEncoding.EncodeToString(k.bytes[:]) }

// Format implements [fmt.Formatter], so that no verb prints the key.
func (Key) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue implements [slog.LogValuer].
func (Key) LogValue() slog.Value { return slog.StringValue(redacted) }

// derive returns the subkey for one purpose, so that no two purposes share key material.
func (k Key) derive(purpose string) []byte {
	return must(hkdf.Key(sha256.New, k.bytes[:], nil, "sluice "+purpose, keyBytes))
}

func random(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

// must is for calls that fail only on a size or type that this package fixes.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
