package placeholder

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const redacted = "[redacted]"

// Redactor takes secrets out of what a server sent back. It knows the forms that a request gives a
// secret, so it stops an echo, though not a server that sets out to disguise one.
type Redactor struct{ replacer *strings.Replacer }

// NewRedactor returns a Redactor for these secrets.
func NewRedactor(secrets ...string) Redactor {
	var all []string
	for _, secret := range secrets {
		for _, piece := range pieces(secret) {
			all = append(all, forms(piece)...)
		}
	}
	// The longest goes first, or a secret that starts with another would keep its tail.
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range all {
		if form != "" {
			pairs = append(pairs, form, redacted)
		}
	}
	return Redactor{strings.NewReplacer(pairs...)}
}

// pieces is a secret and, when it is a URL, the parts of it that a server is sent separately.
func pieces(secret string) []string {
	trimmed := strings.TrimSpace(secret)
	all := []string{secret, trimmed}
	if u, err := url.Parse(trimmed); err == nil && u.Host != "" {
		password, _ := u.User.Password()
		all = append(all, password, u.RawQuery, strings.Trim(u.Path, "/"))
	}
	return all
}

func forms(text string) []string {
	quoted := quote(text)
	quotedForHTML, _ := json.Marshal(text) // A string always marshals.
	return []string{
		text, escapeHeader(text), url.PathEscape(text), url.QueryEscape(text), escapeQuery(text),
		(&url.URL{Path: text}).EscapedPath(),
		string(quoted[1 : len(quoted)-1]), string(quotedForHTML[1 : len(quotedForHTML)-1]),
		base64.RawStdEncoding.EncodeToString([]byte(text)), base64.RawURLEncoding.EncodeToString([]byte(text)),
	}
}

// Text redacts plain text.
func (r Redactor) Text(text string) string { return r.replacer.Replace(text) }

// JSON redacts a document's keys, strings and numbers, however they were escaped.
func (r Redactor) JSON(doc json.RawMessage) (json.RawMessage, error) {
	return rewrite(doc, func(token jsontext.Token, _ bool) (json.RawMessage, error) {
		if kind := token.Kind(); kind != '"' && kind != '0' {
			return nil, nil
		}
		if clean := r.Text(token.String()); clean != token.String() {
			return quote(clean), nil
		}
		return nil, nil
	})
}
