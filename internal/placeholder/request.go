package placeholder

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"sluice/models"
)

// Request is an http step with its placeholders filled in. Any of it may hold secrets.
type Request struct {
	URL    *url.URL
	Header http.Header
	// Body is nil when the step has no json.
	Body json.RawMessage
}

// Request fills in an http step. It fails when the repository's credential would leave its apiUrl.
func (v *Values) Request(step *models.HTTPStep) (Request, error) {
	request := Request{Header: http.Header{}}
	template, err := parseURL(step.URL)
	if err == nil {
		request.URL, err = v.url(template)
	}
	if err != nil {
		return Request{}, fmt.Errorf("url: %w", err)
	}
	for name, text := range step.Headers {
		value, err := v.fill(text, escapeHeader)
		if err != nil {
			return Request{}, fmt.Errorf("headers.%s: %w", name, err)
		}
		request.Header.Set(name, value)
	}
	if hasBody(step) {
		if request.Body, err = v.JSON(step.JSON); err != nil {
			return Request{}, fmt.Errorf("json: %w", err)
		}
	}
	if slices.Contains(Refs(models.Step{HTTP: step}), Credential) && !v.towardsAPI(request.URL) {
		return Request{}, fmt.Errorf("url: %s is only sent to the repository's apiUrl", Credential)
	}
	return request, nil
}

func (v *Values) towardsAPI(target *url.URL) bool {
	base, err := v.origin([]part{{ref: APIURL}})
	return err == nil && under(target, base)
}

func hasBody(step *models.HTTPStep) bool { return len(step.JSON) > 0 && string(step.JSON) != "null" }

func escapeHeader(text string) string { return percentEncode(text, isControl) }

func isControl(b byte) bool { return b < ' ' || b == 0x7f }
