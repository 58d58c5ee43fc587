package secret

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
)

// Argon2id at the cost that OWASP recommends.
const (
	argonMemoryKiB = 19 * 1024
	argonPasses    = 2
	argonLanes     = 1
	saltBytes      = 16
)

// hashPrefix opens a hash in the PHC string format, which records the cost beside the salt.
var hashPrefix = fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=%d$", argon2.Version, argonMemoryKiB, argonPasses, argonLanes)

// hashing admits two hashes at a time, so a burst of logins waits instead of taking 19 MiB each.
var hashing = make(chan struct{}, 2)

// NewPassword returns a random password of 130 bits that is easy to copy from a terminal.
func NewPassword() string { return strings.ToLower(rand.Text()) }

// HashPassword returns a salted hash of the whole password.
func HashPassword(password string) string { return hashWithSalt(password, random(saltBytes)) }

// CheckPassword reports whether hash was made from password. An empty or unreadable hash fails
// after the same work, so pass "" for an unknown user and the timing will not give them away.
func CheckPassword(hash, password string) bool {
	saltText, _, _ := strings.Cut(strings.TrimPrefix(hash, hashPrefix), "$")
	// An unreadable salt needs no branch: it gives a hash that differs from the stored one.
	salt, _ := base64.RawStdEncoding.DecodeString(saltText)
	return subtle.ConstantTimeCompare([]byte(hashWithSalt(password, salt)), []byte(hash)) == 1
}

func hashWithSalt(password string, salt []byte) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()

	sum := argon2.IDKey([]byte(password), salt, argonPasses, argonMemoryKiB, argonLanes, keyBytes)
	return hashPrefix + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(sum)
}
