package placeholder_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/placeholder"
	"sluice/models"
)

const input = `{
	"x": "a/b c&d", "big": 12345678901234567890.10, "yes": true, "list": [1,"two"], "sly": "${secrets.KEY}",
	"empty": "", "dot": ".", "up": "..", "climb": "../admin", "lines": "a\r\nB: c",
	"description": "An event.", "ticketId": "evt-1", "event": {"id": "e-1"},
	"connectionId": "c-1", "baseBranch": "main", "repository": {"name": "acme/app", "url": "https://git.example.com/acme/app"}
}`

func values(t *testing.T, secrets ...string) *placeholder.Values {
	t.Helper()
	v, err := placeholder.NewValues(json.RawMessage(input), "https://sluice.example.com/run")
	require.NoError(t, err)
	v.SetText(placeholder.APIURL, "https://api.example.com/repos/app/")
	v.SetText(placeholder.Credential, "credential")
	for i := 0; i < len(secrets); i += 2 {
		v.SetText(placeholder.Ref{Source: placeholder.Secrets, Name: secrets[i]}, secrets[i+1])
	}
	return v
}

func TestJSON(t *testing.T) {
	for template, want := range map[string]string{
		`{"z":"${inputs.big}","a":1.50}`:                                    `{"z":12345678901234567890.10,"a":1.50}`,
		`["${inputs.yes}","${inputs.list}","${inputs.absent}"]`:             `[true,[1,"two"],null]`,
		`"${inputs.big} ${inputs.yes} ${inputs.list} [${inputs.absent}]"`:   `"12345678901234567890.10 true [1,\"two\"] []"`,
		`["${inputs.sly}","is ${inputs.sly}"]`:                              `["${secrets.KEY}","is ${secrets.KEY}"]`,
		`{"$${key}":"$${inputs.x} costs $5 {}"}`:                            `{"${key}":"${inputs.x} costs $5 {}"}`,
		`"${event.id} ${run.ticketId} ${run.description} ${run.url}"`:       `"e-1 evt-1 An event. https://sluice.example.com/run"`,
		`"${repository.id} ${repository.name} ${repository.defaultBranch}"`: `"c-1 acme/app main"`,
	} {
		got, err := values(t, "KEY", "hunter2").JSON(json.RawMessage(template))
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	}
}

func TestArgs(t *testing.T) {
	args, err := placeholder.Args(nil, json.RawMessage(input), "")
	require.NoError(t, err)
	require.Equal(t, []json.RawMessage{json.RawMessage(input)}, args)

	args, err = placeholder.Args(models.Args{}, json.RawMessage(input), "")
	require.NoError(t, err)
	require.Empty(t, args)

	args, err = placeholder.Args(models.Args{[]byte(`"${run.url}"`), nil}, json.RawMessage(input), "u")
	require.NoError(t, err)
	require.Equal(t, []json.RawMessage{[]byte(`"u"`), []byte(`null`)}, args)

	_, err = placeholder.Args(models.Args{[]byte(`"${repository.url}"`)}, json.RawMessage(`{}`), "")
	require.ErrorContains(t, err, "names no repository")
}

func TestFilledInSizeIsBounded(t *testing.T) {
	v := values(t, "BIG", strings.Repeat("x", 4000))
	for _, template := range []string{
		`"` + strings.Repeat("${secrets.BIG}", 300) + `"`,
		`[` + strings.Repeat(`"${secrets.BIG}",`, 300) + `0]`,
	} {
		_, err := v.JSON(json.RawMessage(template))
		require.ErrorContains(t, err, "is over")
	}
}

func TestRequestURL(t *testing.T) {
	v := values(t, "HOOK", "https://h.example.com/T0/B0?key=k\n", "HOST", "h.example.com:8443", "PASSWORD", "p@ss/ w")
	for template, want := range map[string]string{
		"https://h/${inputs.x}?q=${inputs.x}":                "https://h/a%2Fb%20c&d?q=a%2Fb%20c%26d",
		"https://h/é é/${inputs.x}/?":                        "https://h/%C3%A9%20%C3%A9/a%2Fb%20c&d/",
		"https://h/a/${inputs.climb}":                        "https://h/a/..%2Fadmin",
		"https://h?next=/${inputs.up}":                       "https://h?next=/..",
		"${secrets.HOOK}":                                    "https://h.example.com/T0/B0?key=k",
		"${secrets.HOOK}/${event.id}?q=1":                    "https://h.example.com/T0/B0/e-1?key=k&q=1",
		"https://bot:${secrets.PASSWORD}@${secrets.HOST}/@a": "https://bot:p%40ss%2F%20w@h.example.com:8443/@a",
		"${repository.apiUrl}/issues":                        "https://api.example.com/repos/app/issues",
		"${repository.url}.git/info":                         "https://git.example.com/acme/app.git/info",
	} {
		request, err := v.Request(&models.HTTPStep{URL: template})
		require.NoError(t, err, template)
		require.Equal(t, want, request.URL.String())
	}
}

func TestRequestURLRefusals(t *testing.T) {
	v := values(t, "SCHEME", "https:/", "BROKEN", "https://hunter2 /%zz")
	for template, says := range map[string]string{
		"https://h/a/${inputs.up}/b":      "two dots",
		"https://h/a/%2e${inputs.dot}":    "two dots",
		"https://h/users/${inputs.empty}": "empty",
		"https://h/${inputs.absent}/b":    "empty",
		"https://h/${steps.a/id}":         "holds nothing there",
		"${secrets.SCHEME}/${event.id}":   "must start with",
		"${secrets.BROKEN}":               "must start with",
	} {
		_, err := v.Request(&models.HTTPStep{URL: template})
		require.ErrorContains(t, err, says, template)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestHeaderValueStaysOnItsLine(t *testing.T) {
	request, err := values(t).Request(&models.HTTPStep{URL: "https://h", Headers: map[string]string{"a": "is ${inputs.lines}"}})
	require.NoError(t, err)
	require.Equal(t, "is a%0D%0AB: c", request.Header.Get("A"))
	require.Nil(t, request.Body)
}

func TestCredentialGoesOnlyTowardsTheAPI(t *testing.T) {
	for url, sent := range map[string]bool{
		"${repository.apiUrl}":                           true,
		"${repository.apiUrl}/issues/${inputs.x}":        true,
		"https://API.example.com:443/repos/app":          true,
		"${repository.url}":                              false,
		"${repository.apiUrl}/${inputs.climb}":           false,
		"${repository.apiUrl}/${inputs.up};x/other":      false,
		"http://api.example.com:443/repos/app":           false,
		"https://api.example.com:8443/repos/app":         false,
		"https://api.example.com.evil.example/repos/app": false,
		"https://api.example.com@evil.example/repos/app": false,
		"https://api.example.com/repos/app-other":        false,
		"https://api.example.com/repos":                  false,
	} {
		for _, step := range []models.HTTPStep{
			{URL: url, Headers: map[string]string{"Authorization": "token ${repository.credential}"}},
			{URL: url, JSON: json.RawMessage(`{"token":"${repository.credential}"}`)},
			{URL: url + "?token=${repository.credential}"},
		} {
			if _, err := values(t).Request(&step); sent {
				require.NoError(t, err, url)
			} else {
				require.ErrorContains(t, err, "only sent to the repository's apiUrl", url)
			}
		}
	}
}

func TestPick(t *testing.T) {
	const doc = `{"a/b":[{"id":1.0},null],"":"blank","0":"key"}`
	for pointer, want := range map[string]string{
		"": doc, "/a~1b/0/id": "1.0", "/a~1b/1": "null", "/": `"blank"`, "/0": `"key"`,
		"/a~1b/2": "", "/a~1b/00": "", "/a~1b/-": "", "/a~1b/-1": "", "/a~1b/1/x": "", "/0/0": "", "/none/x": "",
	} {
		require.Equal(t, want, string(placeholder.Pick(json.RawMessage(doc), pointer)), pointer)
	}
}

func TestRedactor(t *testing.T) {
	redactor := placeholder.NewRedactor(`p"w d/<`, "", "4815162342", "token", "token-long", "https://h/T0/B0?key=k")
	got, err := redactor.JSON(json.RawMessage(`{
		"raw": "is p\"w d\/\u003c.", "query": "p%22w+d%2F%3C", "path": "p%22w%20d%2F%3C", "nested": "{\"k\":\"p\\\"w d/<\"}",
		"base64": "cCJ3IGQvPA==", "number": 4815162342, "token": "token-long", "uri": "/T0/B0?key=k", "kept": [7, "text"]}`))
	require.NoError(t, err)
	require.JSONEq(t, `{
		"raw": "is [redacted].", "query": "[redacted]", "path": "[redacted]", "nested": "{\"k\":\"[redacted]\"}",
		"base64": "[redacted]==", "number": "[redacted]", "[redacted]": "[redacted]", "uri": "/[redacted]?[redacted]", "kept": [7, "text"]}`,
		string(got))
}
