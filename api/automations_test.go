package api

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestANewAutomationGoesLastWithItsEndpointsDefault(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm := w.newTeam()
		tm.member.get(tm.automationPath()).has(`{"position": 1, "enabled": true, "source": "inbound.event", "action": "start", "whileRunning": "suppress",
			"cooldownMinutes": 0, "maxRunsPerDay": null, "maxConcurrentRuns": null, "sameSubjectMinutes": null, "onLimit": "suppress"}`)
		tm.lead.patch(tm.endpointPath(), object{"whileRunning": "queue"}).ok()
		tm.lead.create(tm.path+"/automations", tm.automationBody(nil)).has(`{"position": 2, "whileRunning": "queue"}`)
		tm.lead.create(tm.path+"/automations", tm.automationBody(object{"whileRunning": "allow"})).has(`{"position": 3, "whileRunning": "allow"}`)
		tm.lead.patch(tm.automationPath(), object{"name": "first"}).ok().has(`{"position": 1, "whileRunning": "suppress"}`)
		tm.lead.create(tm.path+"/automations", tm.automationBody(object{"action": "cancel", "templateId": nil}))
	})
}

func TestAnAutomationIsCheckedAtSave(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, other := w.newTeam(), w.newTeam()
		mapping := func(input string) object { return object{"filters": tm.filters(object{"fields": object{input: "/v"}})} }
		tooMany := slices.Repeat([]object{{"pointer": "/a", "op": "exists"}}, 21)
		inactive := tm.lead.create("/templates", tm.templateBody(object{"active": false})).id()
		for _, c := range []struct {
			sent  object
			field string
		}{
			{object{"filters": other.filters(nil)}, "filters.endpointId"},
			{object{"filters": tm.filters(object{"eventTypes": []string{"!alert.*"}})}, "filters.eventTypes"},
			{object{"filters": tm.filters(object{"match": tooMany})}, "filters.match"},
			{object{"filters": tm.filters(object{"match": []object{{"pointer": "/a", "op": "regex", "value": "("}}})}, "filters.match[0].value"},
			{mapping("undeclared"), "filters.fields.undeclared"},
			{mapping("tags"), "filters.fields.tags"},
			{mapping("repo"), "filters.fields.repo"},
			{mapping("description"), "filters.fields.description"},
			{with(mapping("host"), object{"inputs": object{"host": "db"}}), "filters.fields.host"},
			{object{"inputs": object{"level": "medium"}}, "inputs.level"},
			{object{"inputs": object{"baseBranch": "main"}}, "inputs.baseBranch"},
			{object{"action": "signal"}, "signalName"},
			{object{"targetConnectionId": other.connection}, "targetConnectionId"},
			{object{"targetConnectionId": other.connection, "enabled": false}, "targetConnectionId"},
			{object{"templateId": inactive}, "templateId"},
		} {
			tm.lead.post(tm.path+"/automations", tm.automationBody(c.sent)).invalid(c.field)
			tm.lead.patch(tm.automationPath(), c.sent).invalid(c.field)
		}
		for _, template := range []any{nil, "none", other.template} {
			tm.lead.post(tm.path+"/automations", tm.automationBody(object{"templateId": template})).
				fails(http.StatusBadRequest, models.CodeTemplateRequired)
			tm.lead.patch(tm.automationPath(), object{"templateId": template, "enabled": false}).
				fails(http.StatusBadRequest, models.CodeTemplateRequired)
		}
		require.Len(t, tm.lead.get(tm.path+"/automations").column("id"), 1)

		global := w.admin.create("/templates", tm.templateBody(object{"teamId": nil, "taskQueue": "shared"})).id()
		tm.lead.create(tm.path+"/automations", tm.automationBody(with(mapping("level"), object{"templateId": global})))
	})
}

func TestSavingAnAutomationOnIsALaunchDecision(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, owner := w.newTeam(), w.newTeam()
		owner.lead.patch(owner.connectionPath(), object{"sharedWithTeamIds": []string{tm.id}}).ok()
		tm.lead.patch(tm.automationPath(), object{"enabled": false, "targetConnectionId": owner.connection}).ok()
		on, off := object{"enabled": true}, object{"enabled": false}

		tm.lead.patch(tm.automationPath(), on).fails(http.StatusForbidden, models.CodeForbidden)
		w.admin.patch(tm.automationPath(), on).ok()
		owner.lead.create(owner.path+"/members", object{"email": tm.lead.email})

		for _, org := range []string{tm.org, owner.org} {
			w.admin.patch("/organizations/"+org, object{"monthlyBudgetCents": 100}).ok()
			require.NoError(t, w.store.Charge(t.Context(), []string{org}, models.Month(models.Now()), 99))
			tm.lead.patch(tm.automationPath(), on).ok()
			require.NoError(t, w.store.Charge(t.Context(), []string{org}, models.Month(models.Now()), 1))
			w.admin.patch(tm.automationPath(), on).fails(http.StatusConflict, models.CodeBudgetExceeded)
			tm.lead.patch(tm.automationPath(), off).ok()
			w.admin.patch("/organizations/"+org, object{"monthlyBudgetCents": nil}).ok().has(`{"spentCents": 100}`)
		}

		w.admin.patch(tm.path, object{"active": false}).ok()
		tm.lead.patch(tm.automationPath(), on).fails(http.StatusConflict, models.CodeTeamInactive)
		w.admin.patch(tm.path, object{"active": true}).ok()
		tm.lead.patch(tm.automationPath(), on).ok()

		for _, loss := range []object{{"active": false}, {"active": true, "sharedWithTeamIds": nil}} {
			owner.lead.patch(owner.connectionPath(), loss).ok()
			tm.lead.patch(tm.automationPath(), on).invalid("targetConnectionId")
		}
		tm.lead.delete("/templates/" + tm.template).is(http.StatusNoContent)
		tm.lead.patch(tm.automationPath(), object{"enabled": false, "name": "retired"}).ok()
	})
}

func TestASharedRepositoryIsReadOnlyAndTakesItsAutomationsWithIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, owner := w.newTeam(), w.newTeam()
		for field, sent := range map[string]object{
			"url": {"url": "https://ops:hunter2@git.example.com/app"}, "apiUrl": {"apiUrl": "git.example.com"},
			"credential": {"credential": "token\n"}, "sharedWithTeamIds[0]": {"sharedWithTeamIds": []string{"none"}},
		} {
			owner.lead.patch(owner.connectionPath(), sent).invalid(field)
		}
		owner.lead.patch(owner.connectionPath(), object{"credential": "repository-token-1234", "url": "git@git.example.com:ops/app.git"}).ok()
		owner.lead.patch(owner.connectionPath(), object{"sharedWithTeamIds": []string{tm.id}}).ok().has(`{"credentialLast4": "1234"}`)

		borrowed := tm.path + "/connections/" + owner.connection
		require.ElementsMatch(t, []string{tm.connection, owner.connection}, tm.member.get(tm.path+"/connections").column("id"))
		tm.member.get(borrowed).ok().has(`{"name": "app", "credentialLast4": ""}`)
		tm.lead.patch(borrowed, object{"name": "mine"}).is(http.StatusForbidden)
		tm.lead.delete(borrowed).is(http.StatusForbidden)

		owner.lead.patch(owner.connectionPath(), object{"credential": nil}).ok().has(`{"credentialLast4": ""}`)
		stored, err := w.store.Connection(t.Context(), owner.connection)
		require.NoError(t, err)
		require.Empty(t, stored.SealedCredential)

		w.admin.patch(tm.automationPath(), object{"targetConnectionId": owner.connection}).ok()
		owner.lead.delete(owner.connectionPath()).is(http.StatusNoContent)
		tm.lead.get(tm.automationPath()).is(http.StatusNotFound)
		require.Equal(t, []string{"delete", "update", "create"}, tm.lead.get(tm.path+"/audit?entity=Automation").column("action"))
	})
}

func TestATemplateIsCheckedAtSave(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		steps := func(step object) object {
			return object{"kind": "steps", "workflowType": nil, "taskQueue": nil, "steps": []object{with(step, object{"name": "one"})}}
		}
		for _, c := range []struct {
			sent  object
			field string
		}{
			{object{"kind": nil}, "kind"},
			{object{"taskQueue": "theirs"}, "taskQueue"},
			{object{"teamId": nil, "taskQueue": models.DecisionQueue}, "taskQueue"},
			{object{"inputSchema": object{"type": 3}}, "inputSchema"},
			{object{"args": []string{"${secrets.TOKEN}"}}, "args[0]"},
			{steps(object{"http": object{"url": "https://${event.subject}/"}}), "steps[0].http.url"},
			{steps(object{"http": object{"url": "https://example.com", "body": 1}}), "steps[0].http.body"},
			{steps(object{"workflow": object{"workflowType": "W", "taskQueue": "theirs"}}), "steps[0].workflow.taskQueue"},
		} {
			w.admin.post("/templates", tm.templateBody(c.sent)).invalid(c.field)
		}

		own := "/templates/" + tm.template
		w.admin.patch(own, object{"teamId": nil}).invalid("teamId")
		w.admin.patch(tm.path, object{"taskQueues": nil}).ok()
		tm.lead.patch(own, object{"name": "renamed"}).invalid("taskQueue")
		tm.lead.patch(own, object{"active": false}).ok().has(`{"timeoutMinutes": 10080, "costPerRunCents": 0}`)
		tm.lead.patch(own, steps(object{"wait": object{"seconds": 0}})).ok()

		global := tm.templateBody(object{"teamId": nil})
		tm.lead.post("/templates", global).is(http.StatusForbidden)
		id := w.admin.create("/templates", global).id()
		tm.lead.get("/templates/" + id).ok().has(`{"canManage": false, "teamId": null}`)
		tm.lead.delete("/templates/" + id).is(http.StatusForbidden)
		w.newTeam()
		require.Equal(t, []string{id, tm.template}, tm.member.get("/templates").column("id"))
		require.Equal(t, []string{id, tm.template}, w.admin.get("/templates?teamId="+tm.id).column("id"))
		require.Len(t, w.admin.get("/templates").column("id"), 3)
	})
}
