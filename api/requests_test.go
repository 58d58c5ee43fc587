package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestPatchChangesOnlyWhatIsSent(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		const limits = `{"cooldownMinutes": 5, "maxRunsPerDay": 7, "sameSubjectMinutes": 9, "scopePointer": ["/a", "/b"], "inputs": {"host": "db"}}`
		before := tm.lead.patch(tm.automationPath(), limits).ok().has(limits).has(`{"enabled": true, "name": "on alert"}`)
		require.JSONEq(t, before.body, tm.lead.patch(tm.automationPath(), `{}`).ok().body)
		require.JSONEq(t, before.body, tm.lead.patch(tm.automationPath(), nil).ok().body)

		for _, change := range []string{
			`{"enabled": false}`, `{"cooldownMinutes": 0}`, `{"maxRunsPerDay": null}`, `{"sameSubjectMinutes": 0}`,
			`{"sameSubjectMinutes": null}`, `{"scopePointer": null}`, `{"inputs": {"count": 1}}`,
		} {
			want := with(decode[object](tm.lead.get(tm.automationPath())), decode[object](reply{t: t, body: change}))
			require.Equal(t, want, decode[object](tm.lead.patch(tm.automationPath(), change).ok()))
			require.Equal(t, want, decode[object](tm.lead.get(tm.automationPath())), change)
		}

		for path, change := range map[string]string{
			tm.endpointPath():           `{"enabled": false, "answerWithinMs": 0, "ratePerMinute": 0, "subjectPointer": null}`,
			tm.connectionPath():         `{"active": false, "apiUrl": ""}`,
			tm.path:                     `{"active": false, "taskQueues": []}`,
			"/templates/" + tm.template: `{"active": false, "costPerRunCents": 0, "args": []}`,
			"/organizations/" + tm.org:  `{"monthlyBudgetCents": 0}`,
			"/users/" + tm.member.id:    `{"active": false}`,
		} {
			w.admin.patch(path, change).ok()
			w.admin.get(path).has(change)
		}
		w.admin.patch("/organizations/"+tm.org, `{"monthlyBudgetCents": null}`).ok().has(`{"monthlyBudgetCents": null, "spentCents": 0}`)
	})
}

func TestABadRequestNamesItsField(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		filters := func(more string) string {
			return fmt.Sprintf(`{"filters": {"endpointId": %q, "eventTypes": ["*"], %s}}`, tm.endpoint, more)
		}
		before := tm.lead.get(tm.automationPath()).body
		for _, c := range []struct{ body, field, problem string }{
			{`{"colour": 1}`, "colour", "not a known field"},
			{`{"colour": null}`, "colour", "not a known field"},
			{`{"Name": "x"}`, "Name", "not a known field"},
			{`{"teamId": "x"}`, "teamId", "not a known field"},
			{filters(`"colour": 1`), "filters.colour", "not a known field"},
			{filters(`"match": [{"anyOf": [{"pointer": "/a", "op": "exists", "colour": 1}]}]`), "filters.match[0].anyOf[0].colour", "not a known field"},
			{filters(`"match": [{"pointer": "/a", "op": "like"}]`), "filters.match[0].op", "one of"},
			{filters(`"match": [{"pointer": "/a", "op": "eq", "value": "a\u0000"}]`), "filters.match[0].value", "NUL"},
			{`{"filters": {"eventTypes": ["*"]}}`, "filters.endpointId", "required"},
			{`{"enabled": null}`, "enabled", "null"},
			{`{"cooldownMinutes": null}`, "cooldownMinutes", "null"},
			{`{"name": null}`, "name", "required"},
			{`{"name": ""}`, "name", "required"},
			{`{"name": 3}`, "name", "string"},
			{`{"name": "a\u0000"}`, "name", "NUL"},
			{`{"cooldownMinutes": 10081}`, "cooldownMinutes", "10080"},
			{`{"cooldownMinutes": 1.5}`, "cooldownMinutes", "integer"},
			{`{"cooldownMinutes": 1e3}`, "cooldownMinutes", "form"},
			{`{"cooldownMinutes": 1e999}`, "cooldownMinutes", "integer"},
			{`{"scopePointer": 3}`, "scopePointer", "pointer"},
			{`{"source": "github"}`, "source", "inbound.event"},
			{"{\"name\": \"\xff\"}", "body", "UTF-8"},
			{`{"name": "\ud800"}`, "body", "UTF-8"},
			{`{"name": "a", "name": "b"}`, "body", "twice"},
			{`{"name": `, "body", "JSON"},
			{`{} {}`, "body", "one JSON object"},
			{`[]`, "body", "one JSON object"},
			{`null`, "body", "one JSON object"},
			{`{"inputs": ` + strings.Repeat("[", 5000), "body", "nested"},
		} {
			require.Contains(t, tm.lead.patch(tm.automationPath(), c.body).invalid(c.field), c.problem, c.body)
		}
		require.Equal(t, before, tm.lead.get(tm.automationPath()).body)

		all := w.admin.post("/teams", `{"colour": 1}`).fails(http.StatusBadRequest, models.CodeInvalidRequest)
		require.Equal(t, map[string]string{"colour": "is not a known field", "name": "is required", "organizationId": "is required"}, all.Fields)
		w.admin.post("/teams", object{"name": strings.Repeat("x", maxRequestBytes)}).fails(http.StatusRequestEntityTooLarge, models.CodeTooLarge)
	})
}

func TestABadQueryNamesItsParameter(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm := w.newTeam()
		for query, field := range map[string]string{
			"limit=0": "limit", "limit=501": "limit", "limit=many": "limit", "cursor=nonsense": "cursor", "colour=1": "colour",
			"outcome=FINE": "outcome", "runStatus=FINE": "runStatus", "since=yesterday": "since", "subject=a%00": "subject",
			"eventId=%FF": "eventId", "subject=a&subject=b": "subject", "subject=%zz": "query",
		} {
			tm.member.get(tm.path + "/decisions?" + query).invalid(field)
		}
		tm.member.get(tm.path + "/decisions?since=0000-01-01T00:00:00Z&until=9999-12-31T23:59:59-23:00").ok()
		tm.lead.post(tm.path+"/decisions/retry?dryRun=true", nil).invalid("dryRun")
	})
}

func TestABodyIsJSONWhateverItIsCalled(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		r := w.admin.request(http.MethodPost, "/organizations", `{"name": "Zürich <&>"}`)
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Accept", "text/html")
		w.do(r).is(http.StatusCreated).has(`{"name": "Zürich <&>"}`)
	})
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.lead.patch(tm.automationPath(), fmt.Sprintf(`{"inputs": {"count": 8202522731445525543},
			"filters": {"endpointId": %q, "eventTypes": ["*"], "match": [{"pointer": "/n", "op": "in", "value": [0.10000000000000000001, 1.50]}]}}`,
			tm.endpoint)).ok()
		tm.lead.patch(tm.automationPath(), `{"name": "renamed"}`).ok()
		got := tm.lead.get(tm.automationPath()).body
		require.Contains(t, got, `"count":8202522731445525543`)
		require.Contains(t, got, `[0.10000000000000000001,1.50]`)
	})
}

func TestPagesAreNewestFirstAndMissNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var made []string
		for range 53 {
			made = append(made, w.admin.create("/organizations", object{"name": "same"}).id())
		}
		slices.Reverse(made)
		require.Equal(t, made[:50], w.admin.get("/organizations").column("id"))
		w.admin.get("/organizations?limit=53").has(`{"nextCursor": null}`)

		var seen []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := w.admin.get("/organizations?limit=20&cursor=" + cursor)
			seen, cursor = append(seen, page.column("id")...), page.text("nextCursor")
			w.admin.create("/organizations", object{"name": "made between two pages"})
		}
		require.Equal(t, made, seen)
		w.admin.get("/teams").has(`{"items": []}`)
	})
}
