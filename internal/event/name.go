package event

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"sluice/models"
)

const (
	digestPrefix = "sha256:"
	maxKeyBytes  = 200
)

// Name is an event's id, subject or scope.
type Name struct {
	// Key is what the ledger compares: short, plain, and different for different values.
	Key string
	// Text is what people read.
	Text string
}

// KeyOf returns the key of a value: the value itself when it is short and plain, else its digest.
// Text that looks like a digest is hashed too, or it could pass for the value it is the digest of.
func KeyOf(text string) string {
	if len(text) <= maxKeyBytes && !strings.ContainsFunc(text, outsideKeys) && !isDigest(text) {
		return text
	}
	return digest([]byte(text))
}

// NameOf returns the name that an event with these parts has.
func NameOf(parts ...string) Name {
	names := make([]Name, len(parts))
	for i, part := range parts {
		names[i] = Name{Key: KeyOf(part), Text: part}
	}
	if len(names) == 1 {
		return names[0]
	}
	return joinNames(names)
}

// KeysOf returns the keys that a person may mean by text: a key itself, the text of one value,
// or the text of several parts with spaces between them.
func KeysOf(text string) []string {
	if isDigest(text) {
		return []string{KeyOf(text), text}
	}
	return slices.Compact([]string{KeyOf(text), NameOf(strings.Split(text, " ")...).Key})
}

// joinNames digests the parts' keys, not their text. A key holds no space, so no two lists of parts
// give the same input, and a long part that many events share is hashed only once.
func joinNames(parts []Name) Name {
	keys, texts := make([]string, len(parts)), make([]string, len(parts))
	for i, part := range parts {
		keys[i], texts[i] = part.Key, clip(part.Text)
	}
	return Name{Key: digest([]byte(strings.Join(keys, " "))), Text: strings.Join(texts, " ")}
}

// clip drops what facts could never show. It leaves one character more, so they can tell it was cut.
func clip(text string) string { return models.CutText(text, models.MaxValueChars+1) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return digestPrefix + hex.EncodeToString(sum[:])
}

func isDigest(text string) bool {
	sum, ok := strings.CutPrefix(text, digestPrefix)
	return ok && len(sum) == 2*sha256.Size && strings.Trim(sum, "0123456789abcdefABCDEF") == ""
}

func outsideKeys(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("._:@+=/-", r)
}
