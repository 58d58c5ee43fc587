package event

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"sluice/models"
)

// The functions here step through JSON that has already been validated, so they check nothing.

// skipFiller returns the offset of the next byte that is not white space, a comma or a colon.
func skipFiller(data []byte, i int) int {
	for data[i] <= ' ' || data[i] == ',' || data[i] == ':' {
		i++
	}
	return i
}

// skipText returns the offset after the string that starts at i.
func skipText(data []byte, i int) int {
	for {
		i += 1 + bytes.IndexByte(data[i+1:], '"')
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// skipValue returns the offset after the value that starts at i, and how deeply that value nests.
func skipValue(data []byte, i int) (end, deepest int) {
	if data[i] == '"' {
		return skipText(data, i), 0
	}
	if data[i] != '{' && data[i] != '[' {
		for i < len(data) && data[i] > ' ' && data[i] != ',' && data[i] != '}' && data[i] != ']' {
			i++
		}
		return i, 0
	}
	for depth := 0; ; i++ {
		switch data[i] {
		case '"':
			i = skipText(data, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1, deepest
			}
		}
	}
}

// unquote returns a JSON string's text as it can be stored, and as it was sent.
func unquote(quoted []byte) (text, sent string) {
	if inner := quoted[1 : len(quoted)-1]; bytes.IndexByte(inner, '\\') < 0 {
		sent = string(inner)
		return repaired(sent), sent
	}
	// The only possible complaint is about invalid Unicode, which it has replaced.
	unquoted, err := jsontext.AppendUnquote(nil, quoted)
	text = string(unquoted)
	if err != nil {
		return repaired(text), unquoteDamaged(quoted)
	}
	return repaired(text), text
}

// unquoteDamaged keeps what the library would replace, so that two damaged strings stay different.
// Invalid bytes are copied, and half a surrogate pair is kept as its escape behind an invalid byte.
func unquoteDamaged(quoted []byte) string {
	const escapeLen = len(`\u0000`)
	var sent []byte
	for rest := quoted[1 : len(quoted)-1]; len(rest) > 0; {
		if rest[0] != '\\' {
			sent, rest = append(sent, rest[0]), rest[1:]
			continue
		}
		size := len(`\n`)
		if rest[1] == 'u' {
			size = escapeLen
		}
		char, ok := unescape(rest[:size])
		if !ok && len(rest) >= 2*escapeLen {
			if char, ok = unescape(rest[:2*escapeLen]); ok {
				size = 2 * escapeLen
			}
		}
		if !ok {
			char = append([]byte{0xff}, bytes.ToLower(rest[:size])...)
		}
		sent, rest = append(sent, char...), rest[size:]
	}
	return string(sent)
}

func unescape(escape []byte) ([]byte, bool) {
	char, err := jsontext.AppendUnquote(nil, `"`+string(escape)+`"`)
	return char, err == nil
}

// repaired puts U+FFFD in place of what PostgreSQL refuses in text: NUL and invalid UTF-8.
func repaired(text string) string {
	if models.Storable(text) {
		return text
	}
	// Map decodes each invalid byte as U+FFFD by itself.
	return strings.Map(func(r rune) rune {
		if r == 0 {
			return utf8.RuneError
		}
		return r
	}, text)
}
