package models

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutText returns the first limit characters of text.
func CutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		if limit--; limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Excerpt is CutText, followed by an ellipsis if anything was left out.
func Excerpt(text string, limit int) string {
	if cut := CutText(text, limit); len(cut) < len(text) {
		return cut + "…"
	}
	return text
}

// Disrupts reports whether r can break a line, drive a terminal or reorder the text around it.
func Disrupts(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// OneLine puts a space in place of each character that Disrupts.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if Disrupts(r) {
			return ' '
		}
		return r
	}, text)
}

// Sentence gives an error's message a capital and a full stop, as a page or a decision's reason has it.
func Sentence(message string) string {
	if message == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}

// Storable reports whether text is UTF-8 without NUL. PostgreSQL refuses even to compare any other.
func Storable(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

// IsBaseURL reports whether text is an http or https URL, without a user, that a path can be added to.
func IsBaseURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(text, "?#")
}
