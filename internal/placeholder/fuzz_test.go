package placeholder_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"
	"pgregory.net/rapid"

	"sluice/internal/placeholder"
	"sluice/models"
)

// fill fills in a step with text as its one input.
func fill(t require.TestingT, step *models.HTTPStep, text string) (placeholder.Request, error) {
	input, err := json.Marshal(map[string]string{"x": text})
	require.NoError(t, err)
	v, err := placeholder.NewValues(input, "")
	require.NoError(t, err)
	v.SetText(placeholder.Ref{Source: placeholder.Secrets, Name: "A"}, "https://secret.example.com")
	return v.Request(step)
}

func TestValueArrivesAsTheSameText(t *testing.T) {
	step := &models.HTTPStep{
		URL:     "https://example.com/a/-${inputs.x}/b?q=${inputs.x}&last=1",
		Headers: map[string]string{"X-Text": "${inputs.x}"},
		JSON:    json.RawMessage(`{"whole":"${inputs.x}","inside":"<${inputs.x}>"}`),
	}
	tricky := rapid.SampledFrom([]string{"${secrets.A}", "$${", `"`, `\`, "\r\n", "\x00", "/", "..", "%2F", "%", "?", "#", "&last=2", "+", " ", ";"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(tricky, rapid.String())).Draw(t, "pieces"), "")
		request, err := fill(t, step, text)
		require.NoError(t, err)

		received, err := url.ParseRequestURI(request.URL.RequestURI())
		require.NoError(t, err)
		require.Equal(t, "/a/-"+text+"/b", received.Path)
		require.Equal(t, 3, strings.Count(received.EscapedPath(), "/"))
		require.Equal(t, url.Values{"q": {text}, "last": {"1"}}, received.Query())

		var body map[string]string
		require.NoError(t, json.Unmarshal(request.Body, &body))
		require.Equal(t, map[string]string{"whole": text, "inside": "<" + text + ">"}, body)

		require.True(t, httpguts.ValidHeaderFieldValue(request.Header.Get("X-Text")))
		if !strings.ContainsFunc(text, unicode.IsControl) {
			require.Equal(t, text, request.Header.Get("X-Text"))
		}
	})
}

// FuzzRequest holds that under any template that can be saved, no input changes where the call goes
// or the shape of its path, or breaks a header or the body.
func FuzzRequest(f *testing.F) {
	f.Add("https://example.com/${inputs.x}?q=${inputs.x}", `{"a":["${inputs.x}","$${"]}`, "../..")
	f.Add("${secrets.A}/%41${inputs.x}", `"${inputs.x}${secrets.A}"`, "@evil.example/\r\n")
	f.Add("http://u:p@[::1]:80//${inputs.x}", `1e999`, "${secrets.A}")
	f.Fuzz(func(t *testing.T, target, body, text string) {
		step := &models.HTTPStep{URL: target, Headers: map[string]string{"A": body}, JSON: json.RawMessage(body)}
		spec := models.TemplateSpec{
			Kind: models.KindSteps, InputSchema: json.RawMessage(`{"properties":{"x":{}}}`),
			Steps: []models.Step{{Name: "call", HTTP: step}},
		}
		if placeholder.CheckTemplate(spec) != nil {
			return
		}
		plain, plainErr := fill(t, step, "x")
		request, err := fill(t, step, text)
		if plainErr != nil || err != nil {
			return
		}
		require.Equal(t, plain.URL.Scheme+"://"+plain.URL.Host, request.URL.Scheme+"://"+request.URL.Host)
		require.Equal(t, strings.Count(plain.URL.EscapedPath(), "/"), strings.Count(request.URL.EscapedPath(), "/"))
		require.Equal(t, strings.Count(plain.URL.RawQuery, "&"), strings.Count(request.URL.RawQuery, "&"))
		require.True(t, httpguts.ValidHeaderFieldValue(request.Header.Get("A")))
		require.True(t, request.Body == nil || json.Valid(request.Body))
	})
}
