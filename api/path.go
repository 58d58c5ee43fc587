package api

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
)

// routable returns the request with the path that the router must see: as it was sent, less one
// trailing slash. So an encoded letter or slash never matches a literal, and since a route's own
// handlers decide who may pass, no second reading of the path can disagree with the router's.
func routable(r *http.Request) *http.Request {
	if !inAPI(r.URL.Path) {
		return r
	}
	// EscapedPath alone would re-encode a path that has both an escape and a bare odd character.
	sent := r.URL.RawPath
	if sent == "" {
		sent = r.URL.EscapedPath()
	}
	sent = strings.TrimSuffix(sent, "/")
	if sent == r.URL.Path {
		return r
	}
	routed, address := *r, *r.URL
	address.Path, address.RawPath = sent, ""
	routed.URL = &address
	return &routed
}

func inAPI(p string) bool {
	rest, ok := strings.CutPrefix(p, Prefix)
	return ok && (rest == "" || rest[0] == '/')
}

// decodeParams decodes each path parameter, once. It reports false when one is empty.
func decodeParams(c *gin.Context) bool {
	for i, param := range c.Params {
		value, err := url.PathUnescape(param.Value)
		if err != nil || value == "" {
			return false
		}
		c.Params[i].Value = value
	}
	return true
}

// loosely is a path that no route took, as the most forgiving server would read it. It only ever
// chooses between refusals.
func loosely(p string) string {
	if decoded, err := url.PathUnescape(p); err == nil {
		p = decoded
	}
	return strings.ToLower(p)
}

// nearAPI reports whether an unrouted path is the API's, however it is spelled.
func nearAPI(p string) bool {
	p = loosely(p)
	return inAPI(p) || inAPI(path.Clean(p))
}

// nearHookDoor reports whether an unrouted path is under /automation, with or without a team's scope.
func nearHookDoor(p string) bool {
	segments := strings.FieldsFunc(loosely(p), func(r rune) bool { return r == '/' })
	const first = 2 // after "api" and "v1"
	return len(segments) > first &&
		(segments[first] == "automation" || segments[first] == "environments" && slices.Contains(segments, "automation"))
}
