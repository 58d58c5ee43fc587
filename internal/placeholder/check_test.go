package placeholder_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/placeholder"
	"sluice/models"
)

func check(t *testing.T, template string) error {
	t.Helper()
	spec := models.TemplateSpec{InputSchema: json.RawMessage(`{"type":"object","properties":{"x":{}}}`)}
	require.NoError(t, json.Unmarshal([]byte(template), &spec))
	return placeholder.CheckTemplate(spec)
}

func requireProblem(t *testing.T, err error, field, says string) {
	t.Helper()
	var coded *models.Error
	require.ErrorAs(t, err, &coded)
	require.Contains(t, coded.Fields[field], says, coded.Message)
}

func steps(list string) string { return `{"kind":"steps","steps":[` + list + `]}` }

func call(fields string) string { return steps(`{"name":"a","http":{` + fields + `}}`) }

func TestCheckTemplateAccepts(t *testing.T) {
	for _, template := range []string{
		`{"kind":"workflow","workflowType":"Fix","taskQueue":"ops","args":["${inputs.x}",{"at":"${run.url}"},null,3]}`,
		steps(`{"name":"open","http":{"url":"${repository.apiUrl}/issues","headers":{"Authorization":"token ${repository.credential}"}}},
			{"name":"ask","approval":{"message":"Close ${steps.open/number}? $${not.one}"}},
			{"name":"pause","wait":{"seconds":0}},
			{"name":"fix","workflow":{"workflowType":"Fix","taskQueue":"ops","args":["${steps.open}"]}},
			{"name":"tell","http":{"url":"${secrets.HOOK}","signWith":"KEY","json":{"text":"${steps.fix/a~1b/0}"}}}`),
		call(`"url":"https://bot:${secrets.PASSWORD}@${secrets.HOST}:${secrets.PORT}/a b/${event.id}?q=${inputs.x}"`),
		call(`"url":"http://[::1]:8080?q=${inputs.x}","headers":{"Idempotency-Key":"${event.id}"}`),
	} {
		require.NoError(t, check(t, template), template)
	}
}

func TestCheckTemplateRefuses(t *testing.T) {
	const wait, workflow = `{"name":"a","wait":{"seconds":1}}`, `"kind":"workflow","workflowType":"Fix","taskQueue":"ops"`
	for _, tc := range []struct{ template, field, says string }{
		{`{"kind":"agent"}`, "kind", "workflow or steps"},
		{`{"kind":"workflow","taskQueue":"ops"}`, "workflowType", "required"},
		{`{"kind":"workflow","workflowType":"Fix","taskQueue":"sluice-steps"}`, "taskQueue", "reserved"},
		{`{"kind":"workflow","workflowType":"${event.type}","taskQueue":"ops"}`, "workflowType", "placeholder"},
		{`{` + workflow + `,"steps":[` + wait + `]}`, "steps", "kind steps"},
		{`{` + workflow + `,"args":[1,{"k":["${secrets.A}"]}]}`, "args[1]", "http steps only"},
		{`{` + workflow + `,"args":["${repository.credential}"]}`, "args[0]", "http steps only"},
		{`{` + workflow + `,"args":["${repository.apiUrl}"]}`, "args[0]", "steps only"},
		{`{` + workflow + `,"args":["${steps.a/id}"]}`, "args[0]", "earlier step"},
		{`{"kind":"steps"}`, "steps", "at least one"},
		{`{"kind":"steps","args":[],"steps":[` + wait + `]}`, "args", "kind workflow"},
		{steps(wait + `,` + wait), "steps[1].name", "also named"},
		{steps(`{"name":"a.b","wait":{}}`), "steps[0].name", "letters"},
		{steps(`{"name":"a"}`), "steps[0]", "exactly one"},
		{steps(`{"name":"a","wait":{},"approval":{"message":"?"}}`), "steps[0]", "exactly one"},
		{steps(`{"name":"a","wait":{"seconds":-1}}`), "steps[0].wait.seconds", "negative"},
		{steps(`{"name":"a","approval":{"message":"${secrets.A}"}}`), "steps[0].approval.message", "http steps only"},
		{steps(wait + `,{"name":"b","approval":{"message":"${steps.a}"}}`), "steps[1].approval.message", "no result"},
		{steps(`{"name":"a","workflow":{"workflowType":"F","taskQueue":"q","args":["${secrets.A}"]}}`), "steps[0].workflow.args[0]", "http steps only"},
		{call(`"url":"https://h","method":"TRACE"`), "steps[0].http.method", "one of"},
		{call(`"url":"https://h","signWith":"${secrets.A}"`), "steps[0].http.signWith", "bare name"},
		{call(`"url":"https://h","json":"${inputs.y}"`), "steps[0].http.json", "inputSchema"},
		{call(`"url":"https://h","json":"${event.body}"`), "steps[0].http.json", "endpointId, type"},
		{call(`"url":"https://h","json":"${HOME}"`), "steps[0].http.json", "literal"},
		{call(`"url":"https://h","json":"${inputs.x"`), "steps[0].http.json", "closing"},
		{call(`"url":"https://h","json":"${steps.a/id}"`), "steps[0].http.json", "earlier step"},
		{call(`"url":"https://h","json":"${steps.a.id}"`), "steps[0].http.json", "JSON Pointer"},
		{call(`"url":"https://h","json":"${steps.a/~2}"`), "steps[0].http.json", "JSON Pointer"},
		{call(`"url":"https://h","json":[{"a":{},"${inputs.x}":1}]`), "steps[0].http.json", "key"},
		{call(`"url":"https://h","headers":{"host":"x"}`), "steps[0].http.headers.host", "set by Sluice"},
		{call(`"url":"https://h","headers":{"x-autoswe-delivery":""}`), "steps[0].http.headers.x-autoswe-delivery", "set by Sluice"},
		{call(`"url":"https://h","headers":{"${inputs.x}":"x"}`), "steps[0].http.headers.${inputs.x}", "header name"},
		{call(`"url":"https://h","headers":{"A":"1","a":"2"}`), "steps[0].http.headers.a", "twice"},
		{call(`"url":"https://h","headers":{"A":"1\r\nB: 2"}`), "steps[0].http.headers.A", "line break"},
	} {
		requireProblem(t, check(t, tc.template), tc.field, tc.says)
	}
}

func TestCheckTemplateRefusesURL(t *testing.T) {
	const origin = "scheme, host or port"
	for url, says := range map[string]string{
		"":                                    "must start with",
		"example.com/a":                       "must start with",
		"file:///etc/passwd":                  "must start with",
		"https:///${inputs.x}":                "must start with",
		"${inputs.x}":                         origin,
		"${run.url}":                          origin,
		"${event.type}://h/":                  origin,
		"https://${event.subject}.h/":         origin,
		"https://h${inputs.x}":                origin,
		"https://h:${inputs.x}/":              origin,
		"https://${inputs.x}@h/":              origin,
		"${secrets.BASE}${inputs.x}":          origin,
		"${repository.url}.${inputs.x}/":      origin,
		"https://${repository.name}/":         origin,
		"https://${repository.credential}.h/": origin,
		"https://h/%${inputs.x}":              "hex digits",
		"https://h/a/../b":                    "two dots",
		"https://h/a#${inputs.x}":             "fragment",
	} {
		requireProblem(t, check(t, call(`"url":"`+url+`"`)), "steps[0].http.url", says)
	}
}
