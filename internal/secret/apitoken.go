package secret

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// apiTokenPrefix tells an API token from a JWT, and lets a secret scanner find a leaked one.
const apiTokenPrefix = "sluice_"

// NewAPIToken returns a random token, to show once, and its hash, to store.
func NewAPIToken() (token, hash string) {
	token = apiTokenPrefix + hex.EncodeToString(random(keyBytes))
	return token, HashAPIToken(token)
}

// HashAPIToken returns the hash by which a token is looked up. A token has 256 random bits, so a
// plain hash is enough, and it lets tokens survive a change of master key.
func HashAPIToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// IsAPIToken reports whether a bearer token claims to be an API token and not a session.
func IsAPIToken(token string) bool { return strings.HasPrefix(token, apiTokenPrefix) }
