package placeholder

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// urlTemplate is a URL cut at the template's own delimiters, so that no value can move a boundary.
type urlTemplate struct {
	// origin ends with the host and port. A placeholder that starts it may bring a path and a query too.
	origin, path, query []part
}

func parseURL(text string) (urlTemplate, error) {
	var u urlTemplate
	parts, err := parse(text)
	if err != nil {
		return u, err
	}
	if len(parts) == 0 || (parts[0].literal() && !strings.Contains(parts[0].text, "://")) {
		return u, errNoOrigin
	}
	if slices.ContainsFunc(parts, func(p part) bool { return strings.Contains(p.text, "#") }) {
		return u, errors.New("cannot have a #fragment, which is never sent; write %23 for a literal #")
	}
	if first := parts[0]; first.literal() {
		end := strings.Index(first.text, "://") + len("://")
		u.origin = []part{{text: first.text[:end]}}
		parts[0].text = first.text[end:]
	}
	parts, u.query = cut(parts, "?")
	parts, u.path = cut(parts, "/")
	u.origin = append(u.origin, parts...)

	for i, p := range u.origin {
		address := p.ref == APIURL || p.ref == Ref{Source: Repository, Name: "url"}
		if !p.literal() && p.ref.Source != Secrets && (i > 0 || !address) {
			return u, fmt.Errorf("%s cannot be part of the scheme, host or port: only a secret can, or the repository's url or apiUrl at the start", p.ref)
		}
	}
	for _, section := range [][]part{u.path, u.query} {
		for i, p := range section {
			// A value must not be able to finish an escape that the template began.
			if _, err := url.PathUnescape(p.text); err != nil {
				return u, errors.New("has a % that two hex digits do not follow; write %25 for a literal %")
			}
			section[i].text = percentEncode(p.text, notInURL)
		}
	}
	return u, nil
}

var errNoOrigin = errors.New("must start with http:// or https:// and a host")

// cut splits parts before the first delimiter that the template itself wrote.
func cut(parts []part, delimiter string) (before, from []part) {
	for i, p := range parts {
		if at := strings.Index(p.text, delimiter); at >= 0 {
			return slices.Concat(parts[:i], []part{{text: p.text[:at]}}), slices.Concat([]part{{text: p.text[at:]}}, parts[i+1:])
		}
	}
	return parts, nil
}

func notInURL(b byte) bool { return b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 }

// escapeQuery writes a space as %20, which reads the same in every part of a URL and on every server.
func escapeQuery(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func (v *Values) url(template urlTemplate) (*url.URL, error) {
	u, err := v.origin(template.origin)
	if err != nil {
		return nil, err
	}
	if template.path != nil {
		path, err := v.path(template.path)
		if err != nil {
			return nil, err
		}
		u.RawPath = strings.TrimSuffix(u.EscapedPath(), "/") + path
		u.Path, _ = url.PathUnescape(u.RawPath) // Every piece of it was escaped or checked.
	}
	query, err := v.join(template.query, escapeQuery)
	if err != nil {
		return nil, err
	}
	if query = strings.TrimPrefix(query, "?"); query != "" && u.RawQuery != "" {
		u.RawQuery += "&"
	}
	u.RawQuery += query
	return u, nil
}

func (v *Values) origin(parts []part) (*url.URL, error) {
	user, host := cut(parts, "@")
	if host == nil {
		user, host = nil, parts
	}
	start, err := v.join(user, escapeQuery)
	if err != nil {
		return nil, err
	}
	rest, err := v.join(host, strings.TrimSpace)
	if err != nil {
		return nil, err
	}
	// The parser's error is dropped because it quotes the text, which may be a secret.
	u, err := url.Parse(start + rest)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return nil, errNoOrigin
	}
	return u, nil
}

// path refuses the values that escaping cannot tame, which would make the URL name a parent of what was meant.
func (v *Values) path(parts []part) (string, error) {
	path, err := v.join(parts, url.PathEscape)
	if err != nil {
		return "", err
	}
	// The same path with a stand-in for each value shows which segments the template left empty itself.
	var shape strings.Builder
	for _, p := range parts {
		shape.WriteString(p.text)
		if !p.literal() {
			shape.WriteByte('x')
		}
	}
	written := strings.Split(shape.String(), "/")
	for i, segment := range strings.Split(path, "/") {
		if segment == "" && written[i] != "" {
			return "", errors.New("a placeholder leaves a segment of the path empty")
		}
		if text, _ := url.PathUnescape(segment); isDots(text) {
			return "", errors.New("a segment of the path cannot be . or two dots")
		}
	}
	return path, nil
}

func isDots(segment string) bool { return segment == "." || segment == ".." }

// under reports whether target is base or lies below it.
func under(target, base *url.URL) bool {
	if target.Scheme != base.Scheme || !strings.EqualFold(target.Hostname(), base.Hostname()) || port(target) != port(base) {
		return false
	}
	// Some servers decode a path before they resolve it, and some end a segment at \ or ;.
	segments := strings.FieldsFunc(target.Path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' })
	return !slices.ContainsFunc(segments, isDots) &&
		strings.HasPrefix(target.EscapedPath()+"/", strings.TrimSuffix(base.EscapedPath(), "/")+"/")
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}
