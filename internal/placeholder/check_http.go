package placeholder

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"sluice/models"
)

var (
	methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

	// These frame or route the call, or keep it from starting a run.
	reservedHeaders = []string{
		"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade", "Te", "Trailer", "Accept-Encoding",
		http.CanonicalHeaderKey(models.DeliveryHeader),
	}
)

func (c checker) http(prefix string, step *models.HTTPStep) {
	if step.Method != "" && !slices.Contains(methods, step.Method) {
		c.Addf(prefix+"method", "must be one of %s", strings.Join(methods, ", "))
	}
	if err := checkURL(step.URL); err != nil {
		c.Addf(prefix+"url", "%v", err)
	}
	if step.SignWith != "" && !secretName.MatchString(step.SignWith) {
		c.Addf(prefix+"signWith", "must be the bare name of a team secret")
	}
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(step.Headers)) {
		field, canonical := prefix+"headers."+name, http.CanonicalHeaderKey(name)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			c.Addf(field, "is not a header name")
		case slices.Contains(reservedHeaders, canonical):
			c.Addf(field, "is set by Sluice")
		case seen[canonical]:
			c.Addf(field, "is given twice")
		case !httpguts.ValidHeaderFieldValue(step.Headers[name]):
			c.Addf(field, "cannot hold a line break or another control character")
		}
		seen[canonical] = true
	}
}

// checkURL fills the URL in with stand-ins, so that saving refuses what running would.
func checkURL(text string) error {
	template, err := parseURL(text)
	if err != nil {
		return err
	}
	standIns := &Values{known: map[Ref]json.RawMessage{}}
	for _, ref := range refs(slices.Concat(template.origin, template.path, template.query)) {
		standIns.SetText(ref, "1") // It does for a host, a port, a segment and a parameter.
	}
	if first := template.origin[0]; !first.literal() {
		standIns.SetText(first.ref, "https://example.com")
	}
	_, err = standIns.url(template)
	return err
}
