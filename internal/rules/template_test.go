package rules_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/rules"
	"sluice/models"
)

const deploySchema = `{
	"type": "object", "additionalProperties": false, "required": ["service"],
	"$defs": {"level": {"type": "string", "enum": ["low", "high"], "default": "low"}},
	"properties": {
		"service": {"type": "string", "pattern": "^svc-", "title": "Service"},
		"level": {"$ref": "#/$defs/level", "description": "How urgent"},
		"count": {"type": ["integer", "null"], "minimum": 5},
		"note": {},
		"tags": {"type": "array"},
		"repo": {"type": "string", "format": "connection"},
		"description": {"type": "string", "minLength": 20}
	}}`

func templateWith(schema string) models.Template {
	return models.Template{TemplateSpec: models.TemplateSpec{
		Name: "Deploy", Active: true, Kind: models.KindWorkflow, TaskQueue: "deploys", InputSchema: json.RawMessage(schema),
	}}
}

func templateOf(t *testing.T, schema string) *rules.Template {
	t.Helper()
	compiled, err := rules.CompileTemplate(templateWith(schema))
	require.NoError(t, err)
	return compiled
}

func TestTemplateInputs(t *testing.T) {
	var lines []string
	for _, in := range templateOf(t, deploySchema).Inputs() {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s|%s|%s|%t|%t", in.Name, in.Type, in.Title, in.Description, in.Enum, in.Default, in.Required, in.Connection))
	}
	require.Equal(t, []string{
		`service|string|Service||[]||true|false`,
		`count|integer|||[]||false|false`,
		`level|string||How urgent|["low" "high"]|"low"|false|false`,
		`note||||[]||false|false`,
		`repo|string|||[]||false|true`,
		`tags|array|||[]||false|false`,
	}, lines)
	require.Empty(t, templateOf(t, "").Inputs())
	require.Empty(t, templateOf(t, "null").Inputs())
}

func TestCompileTemplateRefuses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(file, []byte(`{"type":"object"}`), 0o600))
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, `"d%d":{"anyOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	for schema, says := range map[string]string{
		`[]`:                             "must be a JSON Schema",
		`{"type":"string"}`:              "must describe an object",
		`{"required":"a"}`:               "required: got string, want array",
		`{"maximum":1e999999999}`:        "exponent",
		`{"$ref":"file://` + file + `"}`: "only to its own parts",

		`{"properties":{"r":{"type":"integer","format":"connection"}}}`:        "must be a string",
		`{"$ref":"#/$defs/d0","$defs":{` + doubling.String() + `"d40":false}}`: "too large",
	} {
		_, err := rules.CompileTemplate(templateWith(schema))
		require.Contains(t, problemsOf(t, err)["inputSchema"], says)
	}
}

func TestCheckInputs(t *testing.T) {
	const (
		service   = `"inputs":{"service":"svc-a"},`
		needsRepo = `{"required":["repo"],"properties":{"repo":{"format":"connection","default":"other"}}}`
		either    = `{"properties":{"a":{},"b":{}},"oneOf":[{"required":["a"],"properties":{"a":{"const":7}}},{"required":["b"]}]}`
	)
	mapping := func(input string) string { return `"filters":{"fields":{"` + input + `":"/x"}}` }
	for _, c := range []struct{ schema, settings, field, says string }{
		{deploySchema, `"filters":{"fields":{"service":"/s","level":"/l","count":"/c","note":"/n"}}`, "", ""},
		{deploySchema, ``, "inputs.service", "required"},
		{deploySchema, `"inputs":{"service":"x"}`, "inputs.service", "pattern"},
		{deploySchema, `"inputs":{"service":"svc-a","other":1}`, "inputs.other", "not declared"},
		{deploySchema, `"inputs":{"service":"svc-a","count":1e999999999}`, "inputs.count", "exponent"},
		{deploySchema, `"inputs":{"repo":"r"}`, "inputs.repo", "connection"},
		{deploySchema, service + mapping("service"), "filters.fields.service", "also set"},
		{deploySchema, service + mapping("other"), "filters.fields.other", "declares"},
		{deploySchema, service + mapping("tags"), "filters.fields.tags", "list"},
		{deploySchema, service + mapping("repo"), "filters.fields.repo", "connection"},
		{deploySchema, service + mapping("description"), "filters.fields.description", "set by Sluice"},
		{"", `"inputs":{"anything":1}`, "", ""},
		{"", `"inputs":{"baseBranch":"x"}`, "inputs.baseBranch", "set by Sluice"},
		{"", mapping("x"), "filters.fields.x", "declares"},
		{`{"required":["ticketId"]}`, "", "", ""},
		{needsRepo, ``, "targetConnectionId", "needs a repository"},
		{needsRepo, `"targetConnectionId":"repo-1"`, "", ""},
		{either, mapping("a"), "", ""},
		{either, ``, "inputs.b", "required"},
	} {
		err := rules.CheckInputs(automationOf(t, c.settings).AutomationSpec, templateOf(t, c.schema))
		if c.field == "" {
			require.NoError(t, err, c.settings)
		} else {
			require.Contains(t, problemsOf(t, err)[c.field], c.says, c.settings)
		}
	}
	require.Equal(t, models.CodeTemplateRequired, models.CodeOf(rules.CheckInputs(models.DefaultAutomation(), nil)))
	require.NoError(t, rules.CheckInputs(automationOf(t, `"action":"cancel"`).AutomationSpec, nil))
}
