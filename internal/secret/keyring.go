package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"unicode/utf8"
)

// An envelope is this version byte, then AES-256-GCM's 12-byte nonce, ciphertext and 16-byte tag.
// The version byte and the context are its associated data.
const envelopeVersion = 1

// ErrWrongKey means that no key of the keyring opens a sealed value. A value that was altered,
// or sealed for another context, cannot be told apart from that.
var ErrWrongKey = errors.New("the master key does not open this secret")

// Keyring seals under the current master key and opens under that or a previous one.
// It is safe for concurrent use.
type Keyring struct {
	ciphers    []cipher.AEAD // the current key's first
	sessionKey []byte
	csrfKey    []byte
}

// NewKeyring derives the subkeys. Previous keys only open sealed values: sessions end with their key.
func NewKeyring(current Key, previous ...Key) *Keyring {
	ring := &Keyring{sessionKey: current.derive("session v1"), csrfKey: current.derive("csrf v1")}
	for _, key := range append([]Key{current}, previous...) {
		block := must(aes.NewCipher(key.derive("seal v1")))
		ring.ciphers = append(ring.ciphers, must(cipher.NewGCMWithRandomNonce(block)))
	}
	return ring
}

// Seal encrypts plain. The context names where the value belongs, such as its table and row:
// Open needs the same one, so a sealed value is useless in any other place.
func (r *Keyring) Seal(plain, context string) []byte {
	return r.ciphers[0].Seal([]byte{envelopeVersion}, nil, []byte(plain), associatedData(context))
}

// Open decrypts what Seal returned for the same context.
func (r *Keyring) Open(sealed []byte, context string) (string, error) {
	if len(sealed) < 1+r.ciphers[0].Overhead() {
		return "", fmt.Errorf("a sealed secret cannot be %d bytes long", len(sealed))
	}
	if sealed[0] != envelopeVersion {
		return "", fmt.Errorf("the secret is sealed in format %d, which this version of Sluice does not know", sealed[0])
	}
	for _, aead := range r.ciphers {
		if plain, err := aead.Open(nil, nil, sealed[1:], associatedData(context)); err == nil {
			return string(plain), nil
		}
	}
	return "", ErrWrongKey
}

func associatedData(context string) []byte {
	return append([]byte{envelopeVersion}, context...)
}

// Last4 returns the last four characters of a secret, by which people recognise it.
// It returns nothing for a secret so short that they would be more than half of it.
func Last4(secret string) string {
	const shown = 4
	if utf8.RuneCountInString(secret) < 2*shown {
		return ""
	}
	runes := []rune(secret)
	return string(runes[len(runes)-shown:])
}
