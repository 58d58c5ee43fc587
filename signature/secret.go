package signature

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The length of a secret, in characters.
const (
	MinSecretLength = 16
	MaxSecretLength = 512
)

const (
	standardSecretPrefix = "whsec_"
	minStandardKeyBytes  = 16
	newSecretBytes       = 32
)

// CheckSecret says why secret is not fit to be stored for this scheme, or returns nil. The error
// never quotes the secret. Verify and Sign are more lenient: they take any secret that gives a key.
func (v *Verifier) CheckSecret(secret string) error {
	length := utf8.RuneCountInString(secret)
	switch {
	case secret != strings.TrimSpace(secret):
		return errors.New("the secret begins or ends with white space, such as a line break pasted with it")
	case !utf8.ValidString(secret):
		return errors.New("the secret is not valid UTF-8")
	case strings.ContainsFunc(secret, unicode.IsControl):
		return errors.New("the secret contains a control character, such as a tab or a line break")
	case length < MinSecretLength || length > MaxSecretLength:
		return fmt.Errorf("the secret must have %d to %d characters, and has %d", MinSecretLength, MaxSecretLength, length)
	}
	key, err := v.key(secret)
	if err != nil {
		return err
	}
	if v.scheme == StandardWebhooks && len(key) < minStandardKeyBytes {
		return fmt.Errorf("the secret must decode to at least %d bytes, and gives %d", minStandardKeyBytes, len(key))
	}
	return nil
}

// NewSecret returns 256 random bits in the form that senders of this scheme accept.
func (v *Verifier) NewSecret() string {
	key := make([]byte, newSecretBytes)
	rand.Read(key)
	if v.scheme == StandardWebhooks {
		return standardSecretPrefix + Base64.encode(key)
	}
	return Hex.encode(key)
}

var (
	errEmptySecret    = errors.New("the secret is empty")
	errStandardSecret = errors.New("a standard-webhooks secret must be base64, after an optional " + standardSecretPrefix)
)

// key returns the HMAC key: the secret's own bytes, except that Standard Webhooks writes its key in base64.
func (v *Verifier) key(secret string) ([]byte, error) {
	if secret == "" {
		return nil, errEmptySecret
	}
	if v.scheme != StandardWebhooks {
		return []byte(secret), nil
	}
	key, err := Base64.appendDecode(nil, strings.TrimPrefix(secret, standardSecretPrefix))
	if err != nil || len(key) == 0 {
		return nil, errStandardSecret
	}
	return key, nil
}
