package dashboard

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/manage"
	"sluice/models"
)

func TestSavingAnAutomationUnchangedChangesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		e := w.endpoint("Monitoring")
		for _, spec := range []string{
			`{
			"name": "Everything", "templateId": "TEMPLATE", "scopePointer": ["/a", ""], "sameSubjectMinutes": 0, "cooldownMinutes": 5,
			"maxRunsPerDay": 3, "maxConcurrentRuns": 2, "whileRunning": "latest", "onLimit": "queue",
			"inputs": {"note": "two\nlines", "blank": "", "level": 3, "dry": false, "count": 12345678901234567890, "hosts": ["a"], "undeclared": {"a": 1}},
			"filters": {"endpointId": "ENDPOINT", "eventTypes": ["alert.*", "!alert.test"], "fields": {"summary": "/a/b"}, "match": [
				{"pointer": "/n", "op": "eq", "value": "3"}, {"pointer": "/n", "op": "ne", "value": 3.10}, {"pointer": "/s", "op": "eq", "value": ""},
				{"pointer": "/s", "op": "in", "value": ["a, b", true]}, {"pointer": "/s", "op": "glob", "value": "404"}, {"pointer": "", "op": "exists"},
				{"anyOf": [{"pointer": "/s", "op": "exists", "value": false}, {"pointer": "/l", "op": "some", "where": [{"pointer": "", "op": "gt", "value": 1}]}]}
			]}}`,
			`{"name": "Signal", "enabled": false, "action": "signal", "signalName": "note",
			  "filters": {"endpointId": "ENDPOINT", "eventTypes": ["note"], "fields": {"text": "/text"}}}`,
			`{"name": "Cancel", "action": "cancel", "filters": {"endpointId": "ENDPOINT", "eventTypes": ["resolved"]}}`,
		} {
			before := w.automation(e, spec)
			w.admin.get(w.at("/automations/"+before.ID)).submit("automation", "do", "save").follow()
			after, err := w.manage.GetAutomation(t.Context(), w.admin.Actor, w.team.ID, before.ID)
			require.NoError(t, err)
			require.Equal(t, string(encode(before)), string(encode(after)))
		}
	})
}

func TestAnyOperandReadsBackAsItWas(t *testing.T) {
	awkward := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ ,"\[\]\\\n1.a-]{0,5}`), rapid.SampledFrom([]string{"true", "null", "1e3", `"a"`, "{}"}))
	texts := rapid.Map(awkward, func(s string) models.Value { return models.Value{Kind: models.Text, Text: s} })
	scalars := rapid.OneOf(texts, rapid.SampledFrom([]models.Value{{Kind: models.Number, Text: "-1.50"}, {Kind: models.Bool, Text: "false"}}))
	rapid.Check(t, func(t *rapid.T) {
		conditions := []models.Condition{
			{Pointer: new("/a"), Op: models.OpEq, Value: scalars.Draw(t, "eq")},
			{Pointer: new(""), Op: models.OpRegex, Value: texts.Draw(t, "regex")},
			{Pointer: new("/a"), Op: models.OpIn, Value: models.Value{Kind: models.List, Items: rapid.SliceOfN(scalars, 1, 3).Draw(t, "in")}},
		}
		require.Equal(t, conditions, conditionsOf(rowsOf(conditions)))
	})
}

func TestRowsAreEditedWithoutAScript(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.endpoint("Monitoring")
		w.template()
		page := w.admin.get(w.at("/automations/new"))
		for _, step := range [][]string{
			{"add", "filters.match"},
			{"add", "filters.match", "filters.match[0].pointer", "/gone"},
			{"add", "filters.match", "filters.match[1].pointer", "/severity", "filters.match[1].op", "regex", "filters.match[1].value", "("},
			{"remove", "filters.match[0]"},
			{"add", "filters.fields"},
			{"filters.fields[0].input", "hosts", "filters.fields[0].pointer", "/summary"},
		} {
			page = page.submit("automation", step...).is(http.StatusOK)
		}

		page = page.submit("automation", "do", "save").is(http.StatusBadRequest)
		require.NotEmpty(t, page.text("about-filters.match[0].value"))
		require.Contains(t, page.text("automation"), "Is a list or object input")

		page = page.submit("automation", "do", "test", "filters.match[0].value", "^low", "filters.fields[0].input", "summary").is(http.StatusOK)
		require.Contains(t, page.text("verdict"), `/severity is "critical"`)
		page.submit("automation", "do", "save", "inputs.level", `"hard"`).follow()

		list, err := w.manage.ListAutomations(t.Context(), w.admin.Actor, w.team.ID, "", manage.Paging{})
		require.NoError(t, err)
		saved := list.Items[0]
		require.JSONEq(t, `[{"pointer": "/severity", "op": "regex", "value": "^low"}]`, string(encode(saved.Filters.Match)))
		require.Equal(t, map[string]string{"summary": "/summary"}, saved.Filters.Fields)
		require.JSONEq(t, `{"level": "hard"}`, string(encode(saved.Inputs)))
	})
}

func TestTheBacktestListsWhatWouldChange(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		e := w.endpoint("Monitoring")
		a := w.automation(e, onEveryEvent)
		w.decide(e, object{"type": "alert", "id": "1"})
		require.Equal(t, models.SuppressedInFlight, w.decide(e, object{"type": "alert", "id": "2"}).Outcome)

		page := w.admin.get(w.at("/automations/"+a.ID)).submit("automation", "do", "backtest", "whileRunning", "allow")
		require.Contains(t, page.text("replay"), "1 of 2 would go otherwise")
	})
}

func TestPointersAreSuggestedFromTheSample(t *testing.T) {
	require.Equal(t, []option{{"/a~1b", "x"}, {"/list/0/n", "1"}, {"/list/1", "true"}}, pointersIn(`{"a/b": "x", "list": [{"n": 1}, true], "broken`))
}
