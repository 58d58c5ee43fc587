package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/presets"
	"sluice/internal/testdb"
	"sluice/models"
)

// applied returns an apply's edits, each as "update endpoint alerts enabled,secret".
func (tm team) applied(body any) []string {
	tm.w.t.Helper()
	lines := []string{}
	for _, e := range decode[manage.Applied](tm.lead.post(tm.path+"/apply", body).ok()).Edits {
		lines = append(lines, strings.TrimSpace(strings.Join([]string{e.Action, e.Kind, e.Name, strings.Join(e.Fields, ",")}, " ")))
	}
	return lines
}

func (tm team) exported() string { return tm.member.get(tm.path + "/export").ok().body }

func (tm team) precedence() (names []string) {
	automations, err := tm.w.store.TeamAutomations(tm.w.t.Context(), tm.id)
	require.NoError(tm.w.t, err)
	for _, a := range automations {
		names = append(names, a.Name)
	}
	return names
}

func automationEntry(name string, changes object) object {
	return with(object{"name": name, "endpoint": "alerts", "template": "remediate", "filters": object{"eventTypes": []string{"*"}}}, changes)
}

func automationEntries(names ...string) object {
	var entries []object
	for _, name := range names {
		entries = append(entries, automationEntry(name, nil))
	}
	return object{"automations": entries}
}

func TestAnExportRebuildsTheTeamElsewhere(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		global := object{"name": "remediate", "teamId": nil}
		tm := w.newTeam()
		globalID := w.admin.create("/templates", tm.templateBody(global)).id()
		endpoints := []object{
			{"name": "hooked", "hook": object{"flowName": "flow"}, "enabled": false, "ratePerMinute": 0},
			{"name": "cleared", "preset": "github", "signaturePrefix": "", "ratePerMinute": nil, "scopePointer": "/a"},
			{"name": "own shape", "typePointer": "/kind"},
			{"name": "no preset", "format": "cloudevents", "timePointer": nil},
			{"name": "whole body", "splitPointer": "", "typePointer": "/0/type"},
		}
		for _, preset := range presets.All() {
			endpoints = append(endpoints, object{"name": preset.Title, "preset": preset.Name})
		}
		for _, endpoint := range endpoints {
			tm.lead.create(tm.path+"/event-endpoints", endpoint)
		}
		tm.lead.create(tm.path+"/automations", tm.automationBody(object{
			"name": "global", "templateId": globalID, "targetConnectionId": tm.connection, "sameSubjectMinutes": 0,
			"inputs": json.RawMessage(`{"count":8202522731445525543}`),
		}))
		export := tm.exported()
		require.Contains(t, export, "8202522731445525543")
		require.NotContains(t, export, endpointSecret)
		require.Empty(t, tm.applied(export))

		elsewhere := emptyWorld(t, testdb.SQLite(t))
		elsewhere.admin = elsewhere.newUser(models.RoleAdmin)
		rebuilt := elsewhere.newTeam()
		elsewhere.admin.create("/templates", tm.templateBody(global))
		require.Len(t, rebuilt.applied(object{"prune": true}), 3)
		require.Len(t, rebuilt.applied(export), len(endpoints)+4)

		require.Equal(t, export, rebuilt.exported())
		listed := func(tm team) (items []object) {
			for _, e := range decode[manage.List[object]](tm.lead.get(tm.path + "/event-endpoints").ok()).Items {
				items = append(items, with(e, object{"teamId": nil, "createdAt": nil, "secretLast4": nil}))
			}
			return items
		}
		require.Equal(t, listed(tm), listed(rebuilt))
	})
}

func TestApplyIsAllOrNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		before, audited := tm.exported(), tm.lead.get(tm.path+"/audit").body
		body := object{"endpoints": []object{{"name": "new"}}, "automations": []object{automationEntry("a", nil)}, "dryRun": true}

		planned := tm.lead.post(tm.path+"/apply", body).ok()
		require.JSONEq(t, `{"dryRun": true, "unchanged": 0, "edits": [
			{"action": "create", "kind": "endpoint", "name": "new"}, {"action": "create", "kind": "automation", "name": "a"}]}`, planned.body)

		refusal := tm.lead.post(tm.path+"/apply", with(body, object{"dryRun": false, "automations": []object{
			automationEntry("fine", nil),
			automationEntry("b", object{"endpoint": "typo", "repository": "typo"}),
			automationEntry("c", object{"cooldownMinutes": -1, "colour": "red"}),
			automationEntry("d", object{"templateId": tm.template}),
		}})).fails(http.StatusBadRequest, models.CodeInvalidRequest)
		require.ElementsMatch(t, []string{
			"automations[1].endpoint", "automations[1].repository", "automations[2].cooldownMinutes", "automations[2].colour", "automations[3]",
		}, slices.Collect(maps.Keys(refusal.Fields)))

		require.Equal(t, before, tm.exported())
		require.Equal(t, audited, tm.lead.get(tm.path+"/audit").body)
	})
}

func TestApplyRefuses(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, other := w.newTeam(), w.newTeam()
		w.admin.create("/templates", tm.templateBody(object{"name": "shared", "teamId": nil}))
		refuse := func(section string, entries ...any) reply {
			return tm.lead.post(tm.path+"/apply", object{section: entries})
		}
		bare := object{"name": "remediate", "kind": "workflow", "workflowType": "W", "taskQueue": "ops"}

		refuse("endpoints", "alerts").invalid("endpoints[0]")
		refuse("endpoints", object{"name": "caf\u00e9"}, object{"name": "cafe\u0301"}).invalid("endpoints[1].name")
		require.Contains(t, refuse("endpoints", object{"name": "alerts", "id": other.endpoint}).invalid("endpoints[0].id"), tm.endpoint)
		taken := refuse("endpoints", object{"name": "theirs", "id": other.endpoint}).fails(http.StatusConflict, models.CodeConflict)
		require.Contains(t, taken.Fields, "endpoints[0].id")
		refuse("secrets", object{"name": "TOKEN"}).invalid("secrets[0].value")
		refuse("templates", with(maps.Clone(bare), object{"teamId": nil})).invalid("templates[0].teamId")
		refuse("templates", with(maps.Clone(bare), object{"taskQueue": "theirs"})).invalid("templates[0].taskQueue")
		require.Contains(t, refuse("automations", automationEntry("a", object{"template": "shared"})).invalid("automations[0].template"), "globalTemplate")
		require.Contains(t, tm.lead.post(tm.path+"/apply", with(automationEntries("a"), object{"prune": true})).invalid("automations[0].endpoint"), "pruned")

		// The automation is unchanged, and the template no longer takes its input.
		strict := with(maps.Clone(bare), object{"inputSchema": object{"type": "object", "properties": object{"host": object{"type": "integer"}}}})
		mapped := []object{automationEntry("a", object{"inputs": object{"host": "db-1"}})}
		tm.applied(object{"automations": mapped})
		tm.lead.post(tm.path+"/apply", object{"templates": []object{strict}, "automations": mapped}).invalid("automations[0].inputs.host")

		tm.lead.create(tm.path+"/event-endpoints", object{"name": "alerts"})
		require.Contains(t, refuse("endpoints", object{"name": "alerts"}).invalid("endpoints[0].name"), "rename")
		tm.member.get(tm.path+"/export").fails(http.StatusConflict, models.CodeConflict)

		w.admin.patch("/organizations/"+other.org, object{"monthlyBudgetCents": 0}).ok()
		other.lead.post(other.path+"/apply", automationEntries("a")).fails(http.StatusConflict, models.CodeBudgetExceeded)
		require.Empty(t, other.applied(other.exported()))
	})
}

func TestApplyRotatesOnlyASecretThatDiffers(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		alerts := func(changes object) object {
			return object{"endpoints": []object{with(object{"name": "alerts", "answerWithinMs": 0}, changes)}}
		}
		require.Empty(t, tm.applied(alerts(nil)))
		require.Empty(t, tm.applied(alerts(object{"secret": endpointSecret})))
		require.Equal(t, []string{"update endpoint alerts secret"}, tm.applied(alerts(object{"secret": endpointSecret + "-2"})))
		tm.send(endpointSecret).is(http.StatusAccepted)
		tm.send(endpointSecret + "-2").is(http.StatusAccepted)

		// The old secret is no key for this scheme.
		both := alerts(object{"scheme": "standard-webhooks", "secret": "whsec_" + strings.Repeat("A", 32)})
		require.Equal(t, []string{"update endpoint alerts scheme,secret"}, tm.applied(both))
		require.Empty(t, tm.applied(both))

		token := func(value string) object { return object{"secrets": []object{{"name": "TOKEN", "value": value}}} }
		require.Equal(t, []string{"create secret TOKEN"}, tm.applied(token("one")))
		require.Empty(t, tm.applied(token("one")))
		require.Equal(t, []string{"update secret TOKEN value"}, tm.applied(token("two")))
		require.Empty(t, tm.applied(tm.exported()))

		hooked := object{"endpoints": []object{{"name": "hooked", "hook": object{"flowName": "flow"}}}}
		require.NotEmpty(t, decode[manage.Applied](tm.lead.post(tm.path+"/apply", hooked).ok()).Edits[0].Secret)
		require.Empty(t, tm.applied(hooked))
	})
}

func TestApplySetsPrecedenceAndPrunes(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.applied(automationEntries("a", "b"))
		tm.applied(automationEntries("other file"))
		require.Empty(t, tm.applied(automationEntries("a", "b")))
		require.Equal(t, []string{"on alert", "a", "b", "other file"}, tm.precedence())

		require.Equal(t, []string{"update automation b position", "update automation a position"}, tm.applied(automationEntries("b", "a")))
		require.Equal(t, []string{"on alert", "b", "a", "other file"}, tm.precedence())

		require.Equal(t, []string{
			"delete automation on alert", "delete automation b", "delete automation other file",
			"update endpoint renamed name", "update automation a action,template", "delete template remediate",
		}, tm.applied(object{
			"prune":       true,
			"endpoints":   []object{{"id": tm.endpoint, "name": "renamed", "answerWithinMs": 0}},
			"automations": []object{automationEntry("a", object{"endpoint": "renamed", "template": nil, "action": "cancel"})},
		}))
		require.Equal(t, []string{"a"}, tm.precedence())
	})
}
