package dashboard

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/presets"
	"sluice/models"
)

func TestEveryPresetPassesThroughItsForms(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.template()
		for _, preset := range presets.All() {
			page := w.admin.get(w.at("/endpoints/new?preset="+preset.Name)).submit("editor", "name", preset.Name).is(http.StatusSeeOther).location()
			w.admin.get(page + "/edit").submit("editor").follow()

			e, err := w.manage.GetEndpoint(t.Context(), w.admin.Actor, w.team.ID, path.Base(page))
			require.NoError(t, err)
			preset.Endpoint.Name = preset.Name
			require.Equal(t, preset.Endpoint, e.EndpointSpec)

			tried := w.admin.get(w.at("/automations/new?endpointId="+e.ID)).submit("automation", "do", "test")
			require.Contains(t, tried.text("verdict"), "It would fire", preset.Name)
		}
	})
}

func TestAHookIsAddedAndRemoved(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		edit := w.at("/endpoints/" + w.endpoint("Orders").ID + "/edit")
		require.Contains(t, w.admin.get(edit).submit("editor", "hook.flowName", "orders").follow().text("main"), "/automation/hooks/orders/")
		require.NotContains(t, w.admin.get(edit).submit("editor", "hook.flowName", "", "hook.hookId", "").follow().text("main"), "/hooks/")
	})
}

func TestProblemsShowBesideTheirFields(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		page := w.admin.get(w.at("/endpoints/new?preset=github")).submit("editor", "name", "Mine", "idPointer", "no-slash").is(http.StatusBadRequest)
		require.Contains(t, page.text("about-idPointer"), "/")
		require.Contains(t, page.Body.String(), `name="idPointer" aria-invalid="true"`)
		require.Equal(t, "Mine", page.values("editor").Get("name"))
		require.Equal(t, "no-slash", page.values("editor").Get("idPointer"))

		template := w.admin.get(w.at("/templates/new"))
		page = template.submit("editor", "steps", "[\n{oops}]", "costPerRunCents", "1,5").is(http.StatusBadRequest)
		require.Contains(t, page.text("about-steps"), "not valid JSON, on line 2")
		require.Contains(t, page.text("about-costPerRunCents"), "amount")
		page = template.submit("editor", "steps", `[{"name": "a", "approval": {"message": "${inputs.none}"}}]`).is(http.StatusBadRequest)
		require.Contains(t, page.text("about-steps"), "steps[0].approval.message")

		page = w.admin.post("/users/new", "email", w.admin.Email, "password", rightPassword, "role", "USER").is(http.StatusConflict)
		require.Equal(t, "Another user has this email.", page.text("about-email"))
	})
}

func TestARefusedButtonSaysWhyOnItsPage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		e := w.endpoint("Monitoring")
		w.automation(e, onEveryEvent)
		page := w.at("/endpoints/" + e.ID)
		require.Contains(t, w.admin.post(page+"/delete", "from", page+"/edit").follow().text("main"), `The automation "Every event" reacts to this endpoint`)
	})
}

func TestStartersCanBeSaved(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, s := range starters() {
			for _, base := range []string{"", w.at("")} {
				form := w.admin.get(base + "/templates/new?starter=" + s.Key)
				require.Contains(t, form.submit("editor", "workflowType", "Mine", "taskQueue", "ops").follow().text("main"), "Template created.")
			}
		}
	})
}

func TestATeamComesWithItsOrganizationAndSwitch(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		form := w.admin.get("/teams/new")
		require.Equal(t, "Is required.", form.submit("editor", "name", "Data", "organizationId", "new").text("about-organization"))
		require.Equal(t, "Is required.", form.submit("editor", "organizationId", "new", "organization", "Second").text("about-name"))
		page := form.submit("editor", "name", "Data", "organizationId", "new", "organization", "Second").location()

		team, err := w.manage.GetTeam(t.Context(), w.admin.Actor, path.Base(page))
		require.NoError(t, err)
		require.True(t, team.InboundEventsOn)
		orgs, err := w.manage.ListOrganizations(t.Context(), w.admin.Actor, manage.Paging{})
		require.NoError(t, err)
		require.Len(t, orgs.Items, 2, "the refused form left no organization behind")

		w.admin.get(page+"/settings").submit("editor", "inboundEventsEnabled", "", "taskQueues", "a\r\nb").follow()
		budget := w.admin.get("/organizations/"+team.OrganizationID).submit("editor", "monthlyBudgetCents", "12.5", "inboundEventsEnabled", "true")
		require.Contains(t, budget.follow().text("main"), "0.00 of 12.50")
		team, err = w.manage.GetTeam(t.Context(), w.admin.Actor, team.ID)
		require.NoError(t, err)
		require.Nil(t, team.InboundEventsEnabled)
		require.True(t, team.InboundEventsOn)
		require.Equal(t, []string{"a", "b"}, team.TaskQueues)
	})
}

func TestARepositoryKeepsItsCredentialAndSharing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		seen, unseen := w.newTeam("Seen"), w.newTeam("Unseen")
		lead := w.newMember("lead", w.team.ID, models.RoleLead)
		w.admin.post(teamPath(seen.ID)+"/members", "email", lead.Email, "role", "MEMBER").follow()
		lead.get(w.at("/repositories/new")).submit("editor",
			"name", "app", "url", "https://git.example.com/app", "credential", "a-long-credential-1234", seen.ID, "on", sharedPath, unseen.ID).follow()
		stored := func() models.Connection {
			list, err := w.manage.ListConnections(t.Context(), lead.Actor, w.team.ID, manage.Paging{})
			require.NoError(t, err)
			return list.Items[0]
		}
		page := w.at("/repositories/" + stored().ID)

		lead.get(page).submit("editor").follow()
		require.Equal(t, "1234", stored().CredentialLast4)
		require.ElementsMatch(t, []string{seen.ID, unseen.ID}, stored().SharedWithTeamIDs)

		lead.get(page).submit("editor", "forget", "on", seen.ID, "").follow()
		require.Empty(t, stored().SealedCredential)
		require.Equal(t, []string{unseen.ID}, stored().SharedWithTeamIDs)
	})
}

func TestButtonsDoWhatTheySay(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		fill := w.furnish()
		for _, step := range []struct{ path, name, value, notice string }{
			{w.at("/endpoints/{id}/switch"), "enabled", "false", "Endpoint switched off."},
			{w.at("/automations/{id}/switch"), "enabled", "false", "Automation switched off."},
			{w.at("/members/{id}/role"), "role", "LEAD", "Role changed."},
			{path: w.at("/members/{id}/delete"), notice: "Member removed."},
			{path: w.at("/secrets/{id}/delete"), notice: "Secret deleted."},
			{path: w.at("/repositories/{id}/delete"), notice: "Repository deleted."},
			{path: w.at("/templates/{id}/delete"), notice: "Template deleted."},
			{path: w.at("/automations/{id}/delete"), notice: "Automation deleted."},
			{path: w.at("/endpoints/{id}/delete"), notice: "Endpoint deleted."},
			{path: "/tokens/{id}/delete", notice: "Token revoked."},
			{path: "/users/{id}/delete", notice: "User deleted."},
		} {
			require.Contains(t, w.admin.post(fill(step.path, ""), step.name, step.value, "from", w.at("")).follow().text("main"), step.notice)
			// What is left must still show, without what it referred to.
			w.admin.get(w.at("/automations")).is(http.StatusOK)
			w.admin.get(fill(w.at("/decisions/{id}"), "")).is(http.StatusOK)
		}
		require.Contains(t, w.admin.get(w.at("/decisions")).text("live"), "Deleted automation")
		w.admin.post(w.at("/delete")).follow()
		require.Contains(t, w.admin.post(fill("/organizations/{id}/delete", "")).follow().text("main"), "No organizations yet")
		require.Contains(t, w.admin.get("/").follow().text("main"), "Welcome to Sluice")
	})
}
