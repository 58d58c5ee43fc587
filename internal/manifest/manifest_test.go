package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"sluice/internal/manage"
	"sluice/models"
)

var testSecrets = Secrets{
	Env: map[string]string{"SET": "12345678901234567890"},
	File: func(path string) (string, error) {
		if path == "secret.txt" {
			return "from a file", nil
		}
		return "", fmt.Errorf("open %s: %w", path, fs.ErrNotExist)
	},
}

func read(t require.TestingT, text string) *File {
	file, err := Read("team.yaml", []byte(text), testSecrets)
	require.NoError(t, err, text)
	return file
}

func TestValuesKeepTheirTypeAndDigits(t *testing.T) {
	for yaml, want := range map[string]string{
		"8202522731445525543": "8202522731445525543", "123456789012345678901234567890": "123456789012345678901234567890",
		"1.10": "1.10", "1e999": "1e999", "-0.0": "-0.0", `"12"`: `"12"`, "!!str 12": `"12"`, "1.2.3": `"1.2.3"`,
		"True": "true", "no": `"no"`, "~": "null", "2027-01-15": `"2027-01-15"`, "12:30": `"12:30"`,
		"{b: 1, a: 2, 3: c}": `{"b":1,"a":2,"3":"c"}`,
	} {
		require.Equal(t, `{"v":`+want+"}", string(read(t, "templates:\n- v: "+yaml).Manifest.Templates[0]), yaml)
	}
}

func TestAliasesAndMerges(t *testing.T) {
	file := read(t, `
templates:
  - &first {name: a, kind: steps, active: false}
  - &second {kind: workflow, taskQueue: &queue ops}
  - {<<: [*first, *second], name: c, workflowType: *queue}`)
	require.JSONEq(t, `{"name":"c","kind":"steps","active":false,"taskQueue":"ops","workflowType":"ops"}`, string(file.Manifest.Templates[2]))
}

func TestEveryWayOfSavingAFileReadsTheSame(t *testing.T) {
	const text = "# Équipe\nendpoints:\n  - name: Dépôt №1\ntemplates:\n  - message: |\n      two\n      lines\n"
	want := read(t, text).Manifest
	require.JSONEq(t, `{"name":"Dépôt №1"}`, string(want.Endpoints[0]))
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	variants := []string{"\ufeff" + text, crlf, "\ufeff" + crlf, "---\n" + text + "---\n"}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		variants = append(variants, wide)
	}
	for _, variant := range variants {
		require.Equal(t, want, read(t, variant).Manifest)
	}
}

func TestSecretsComeFromOutside(t *testing.T) {
	file := read(t, `
secrets:
  - {name: A, value: {file: secret.txt}}
endpoints:
  - {secret: {env: SET}}
  - {secret: {env: UNSET}, name: b}
automations:
  - {inputs: {secret: {env: SET}}, secret: {env: SET}}`)
	data, err := json.Marshal(file.Manifest)
	require.NoError(t, err)
	require.JSONEq(t, `{
		"secrets": [{"name": "A", "value": "from a file"}],
		"endpoints": [{"secret": "12345678901234567890"}, {"name": "b"}],
		"automations": [{"inputs": {"secret": {"env": "SET"}}, "secret": {"env": "SET"}}]}`, string(data))
	require.Equal(t, []string{"UNSET"}, file.Unset)
}

// bomb doubles in size with each of its levels.
func bomb(seed, level string) string {
	lines := []string{"templates:", "- &a0 " + seed}
	for i := range 40 {
		lines = append(lines, fmt.Sprintf("- &a%d "+level, i+1, i, i))
	}
	return strings.Join(lines, "\n")
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "team.yaml:1: the file is empty"},
		{"# nothing\n---\n", "team.yaml:1: the file is empty"},
		{"```yaml\nendpoints: []\n```", "team.yaml:1: this is a Markdown fence"},
		{"endpoints:\n- name:\u00a0a\n  preset: b", "no-break space"},
		{"- a", "team.yaml:1: a manifest is a mapping"},
		{"endpoints: []\nautomation: []", `team.yaml:2: "automation" is not one of the sections`},
		{"endpoints:\n  name: a", "team.yaml:1: endpoints must be a list"},
		{"endpoints: []\n---\ntemplates: []", "team.yaml:2: a second document"},
		{"endpoints:\n- name: a\n  name: b", "team.yaml:3: name is already set on line 2"},
		{"endpoints:\n- name: a\n\tpreset: b", "team.yaml:3: found a tab character"},
		{"endpoints:\n- name: a\n- name: b: c", "team.yaml:3: mapping values are not allowed"},
		{"endpoints:\n- name: a\n  preset: b\n- name: c\n  preset: d\n enabled: true\n", "team.yaml:6: did not find expected key"},
		{"endpoints:\n- name: a\n- name: \"b\n- name: c\n- name: d\n", "team.yaml:3: found unexpected end of stream"},
		{"endpoints:\n- name: a\n- idPointer: [/a, /b\n- name: c\n- name: d\n", "team.yaml:3: did not find expected ',' or ']'"},
		{"endpoints:\n- name: a\n- name: caf\xe9 noir", "team.yaml:3: the text is not UTF-8"},
		{"endpoints:\n- name: a\n- name: \x1b", "team.yaml:3: control characters"},
		{"endpoints:\n- name: a\n  maxBodyBytes: 010", "team.yaml:3: 010 is ambiguous"},
		{"endpoints:\n- name: a\n  maxBodyBytes: .inf", "team.yaml:3: .inf is ambiguous"},
		{"automations:\n- eventTypes:\n  - *fired", "team.yaml:3: unknown anchor 'fired' referenced: put quotes"},
		{"automations:\n- eventTypes:\n  - !ping", "team.yaml:3: !ping is read as a YAML tag"},
		{"endpoints:\n- secret: hunter2hunter2hunter2", "team.yaml:2: a secret stays out of the file"},
		{"endpoints:\n- secret: {env: A, file: b}", "team.yaml:2: a secret stays out of the file"},
		{"endpoints:\n- secret: {file: gone.txt}", "team.yaml:2: open gone.txt: file does not exist"},
		{"endpoints:\n- {[a]: b}", "team.yaml:2: a key must be text"},
		{"endpoints:\n- <<: text", "team.yaml:2: << merges mappings only"},
		{"endpoints: &a\n- *a", "team.yaml:2: this is nested more than 60 levels"},
		{"endpoints:\n- &a {<<: *a}", "team.yaml:2: this is nested more than 60 levels"},
		{bomb("[text]", "[*a%d, *a%d]"), "over the limit of 8 MiB"},
		{bomb("{}", "{<<: [*a%d, *a%d]}"), "over the limit of 8 MiB"},
	} {
		_, err := Read("team.yaml", []byte(c.text), testSecrets)
		if assert.ErrorContains(t, err, c.want) {
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestExplainFindsTheServersFields(t *testing.T) {
	file := read(t, `automations:
  - name: a
  - name: b
    filters:
      match:
        - pointer: /a
          op: nope
    inputs:
      app.name: 1
`)
	err := file.Explain(models.Problems{
		"automations[1].inputs.app.name":     "is not an input",
		"automations[1].filters.match[0].op": "is unknown",
		"automations[0].filters":             "is required",
	}.Err())
	require.EqualError(t, err, "team.yaml:2: automations[0].filters: is required\n"+
		"team.yaml:7: automations[1].filters.match[0].op: is unknown\n"+
		"team.yaml:9: automations[1].inputs.app.name: is not an input")

	other := errors.New("connection refused")
	require.Equal(t, other, file.Explain(other))
}

func TestWriteRefersToVariables(t *testing.T) {
	text, err := Write(manage.Manifest{
		Secrets:   []json.RawMessage{[]byte(`{"name":"deploy.token"}`)},
		Endpoints: []json.RawMessage{[]byte(`{"name":"Dépôt 1","idPointer":["/a","/b"]}`), []byte(`{"name":"depot-1"}`)},
	})
	require.NoError(t, err)
	require.Equal(t, `secrets:
  - name: deploy.token
    value: {env: SLUICE_SECRET_DEPLOY_TOKEN}
endpoints:
  - name: Dépôt 1
    idPointer: [/a, /b]
    secret: {env: SLUICE_ENDPOINT_DEPOT_1}
  - name: depot-1
    secret: {env: SLUICE_ENDPOINT_DEPOT_1__2}
`, string(text))
}

func anyJSON(depth int) *rapid.Generator[any] {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"null", "~", "true", "no", "010", "1e999", "1_000", "0x1F", ".5", "<<", "*", "!ping", "a: b", "a #b", " a\n", "2027-01-15", "${x}", "---", "a,b", "a?",
	}))
	choices := []*rapid.Generator[any]{
		text.AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil),
		rapid.Map(rapid.StringMatching(`-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]?\d{1,3})?`), func(s string) any { return json.Number(s) }),
	}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(anyJSON(depth-1), 0, 4).AsAny(), rapid.MapOfN(text, anyJSON(depth-1), 0, 4).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entry, err := json.Marshal(map[string]any{"args": anyJSON(3).Draw(t, "args")})
		require.NoError(t, err)
		text, err := Write(manage.Manifest{Templates: []json.RawMessage{entry}})
		require.NoError(t, err)
		require.Equal(t, string(entry), string(read(t, string(text)).Manifest.Templates[0]), "%s", text)
	})
}
