package signature

import (
	"crypto/hmac"
	"fmt"
	"net/http"
	"strings"
)

const maxSignedTextBytes = 200

// signedText is what goes into the MAC, in order.
type signedText []part

type part struct {
	kind partKind
	text string // the literal, or the header's name
}

type partKind int

const (
	literalPart partKind = iota
	bodyPart
	timestampPart
	headerPart
)

func parseSignedText(template string) (signedText, error) {
	if len(template) > maxSignedTextBytes {
		return nil, fmt.Errorf("must be at most %d characters", maxSignedTextBytes)
	}
	var text signedText
	for {
		literal, rest, opened := strings.Cut(template, "{")
		if literal != "" {
			text = append(text, part{literalPart, literal})
		}
		if !opened {
			return text, nil
		}
		name, rest, closed := strings.Cut(rest, "}")
		header, isHeader := strings.CutPrefix(name, "header:")
		switch {
		case !closed:
			return nil, fmt.Errorf("%q is not closed", "{"+name)
		case name == "body":
			text = append(text, part{kind: bodyPart})
		case name == "timestamp":
			text = append(text, part{kind: timestampPart})
		case isHeader && isHeaderName(header):
			text = append(text, part{headerPart, http.CanonicalHeaderKey(header)})
		default:
			return nil, fmt.Errorf("%q is not {body}, {timestamp} or {header:Name}", "{"+name+"}")
		}
		template = rest
	}
}

func (t signedText) count(kind partKind) int {
	n := 0
	for _, p := range t {
		if p.kind == kind {
			n++
		}
	}
	return n
}

// binds reports whether the MAC fixes header's value. It does not when the value touches the body
// or another header, since characters could then move between the two and leave the MAC unchanged.
func (t signedText) binds(header string) bool {
	freeText := func(i int) bool {
		return i >= 0 && i < len(t) && (t[i].kind == bodyPart || t[i].kind == headerPart)
	}
	for i, p := range t {
		if p == (part{headerPart, header}) && !freeText(i-1) && !freeText(i+1) {
			return true
		}
	}
	return false
}

// mac computes a call's MAC. The body is hashed where it lies; only the text around it is copied.
func (v *Verifier) mac(key []byte, h http.Header, timestamp string, body []byte) []byte {
	m := hmac.New(v.hash, key)
	buf := make([]byte, 0, 2*maxMACBytes)
	for _, p := range v.text {
		switch p.kind {
		case literalPart:
			buf = append(buf, p.text...)
		case timestampPart:
			buf = append(buf, timestamp...)
		case headerPart:
			buf = append(buf, h.Get(p.text)...)
		case bodyPart:
			m.Write(buf)
			m.Write(body)
			buf = buf[:0]
		}
	}
	m.Write(buf)
	return m.Sum(buf[:0])
}
