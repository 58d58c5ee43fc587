package api

import (
	"maps"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
	"sluice/models"
	"sluice/signature"
)

const endpointSecret = "an-endpoint-secret-canary-7391"

// team has its switch on, and one of everything that an automation needs.
type team struct {
	w                    *world
	id, org, path        string
	lead, member         user
	endpoint, automation string
	template, connection string
}

func (w *world) newTeam() team {
	w.t.Helper()
	tm := team{w: w, lead: w.newUser(models.RoleUser), member: w.newUser(models.RoleUser)}
	tm.org = w.admin.create("/organizations", object{"name": w.unique("org")}).id()
	tm.id = w.admin.create("/teams", object{"name": w.unique("team"), "organizationId": tm.org, "taskQueues": []string{"ops"}}).id()
	tm.path = "/teams/" + tm.id
	w.admin.put(tm.path+settingPath, object{"value": true}).ok()
	w.admin.put(tm.path+"/members/"+tm.lead.id, object{"role": "LEAD"}).ok()
	w.admin.put(tm.path+"/members/"+tm.member.id, object{"role": "MEMBER"}).ok()

	tm.endpoint = tm.lead.create(tm.path+"/event-endpoints", object{"name": "alerts", "secret": endpointSecret, "answerWithinMs": 0}).id()
	tm.template = tm.lead.create("/templates", tm.templateBody(nil)).id()
	tm.connection = tm.lead.create(tm.path+"/connections", connectionBody(nil)).id()
	tm.automation = tm.lead.create(tm.path+"/automations", tm.automationBody(nil)).id()
	return tm
}

func with(base, changes object) object {
	maps.Copy(base, changes)
	return base
}

func (tm team) templateBody(changes object) object {
	return with(object{
		"name": "remediate", "teamId": tm.id, "kind": "workflow", "workflowType": "Remediate", "taskQueue": "ops",
		"inputSchema": object{"type": "object", "properties": object{
			"host": object{"type": "string"}, "count": object{"type": "integer"}, "tags": object{"type": "array"},
			"level": object{"enum": []string{"low", "high"}}, "repo": object{"type": "string", "format": "connection"},
		}},
	}, changes)
}

func connectionBody(changes object) object {
	return with(object{"name": "app", "url": "https://git.example.com/ops/app", "defaultBranch": "main"}, changes)
}

func (tm team) filters(changes object) object {
	return with(object{"endpointId": tm.endpoint, "eventTypes": []string{"alert.*"}}, changes)
}

func (tm team) automationBody(changes object) object {
	return with(object{"name": "on alert", "templateId": tm.template, "filters": tm.filters(nil)}, changes)
}

func (tm team) endpointPath() string   { return tm.path + "/event-endpoints/" + tm.endpoint }
func (tm team) automationPath() string { return tm.path + "/automations/" + tm.automation }
func (tm team) connectionPath() string { return tm.path + "/connections/" + tm.connection }

// signed returns a call to a target below Prefix, signed under autoswe-v1.
func (w *world) signed(target, key, body string, at time.Time) *http.Request {
	verifier, err := signature.New(signature.Config{Scheme: signature.AutoSweV1})
	require.NoError(w.t, err)
	r := w.anonymous.request(http.MethodPost, target, body)
	require.NoError(w.t, verifier.Sign(r.Header, []byte(body), at, key))
	return r
}

// send posts an event that no automation selects.
func (tm team) send(key string) reply {
	return tm.w.do(tm.w.signed("/webhooks/events/"+tm.endpoint, key, `{"type":"noise"}`, time.Now()))
}

// decided writes a decision into the ledger, as a decision workflow would, and returns its id.
func (tm team) decided(eventID string, outcome models.Outcome) string {
	t, now := tm.w.t, models.Now()
	key := event.KeyOf(eventID)
	d := models.Decision{
		Row: models.NewRow(now), TeamID: tm.id, EndpointID: tm.endpoint, AutomationID: tm.automation, Action: models.ActionStart,
		EventID: key, TicketID: models.Ticket(tm.endpoint, key), SubjectKey: event.KeyOf("about " + eventID), ScopeKey: "alert.fired", DueAt: &now,
		Facts: models.Facts{Type: "alert.fired", ID: eventID, Subject: "about " + eventID, Scope: "alert.fired"},
	}
	_, err := tm.w.store.InsertPending(t.Context(), []models.Decision{d})
	require.NoError(t, err)
	d.Outcome, d.DueAt = outcome, nil
	if outcome == models.Starting {
		d.WorkflowID, d.StartedAt, d.Plan = d.RunWorkflowID(), &now, &models.Plan{Input: []byte("{}")}
	}
	require.NoError(t, tm.w.store.SaveVerdict(t.Context(), d, models.Pending))
	return d.ID
}

// run writes a decision whose run has a status, and returns its id.
func (tm team) run(status models.RunStatus) string {
	t, s, now := tm.w.t, tm.w.store, models.Now()
	id := tm.decided(tm.w.unique("run"), models.Starting)
	require.NoError(t, s.MarkStarted(t.Context(), id, now))
	switch {
	case status == models.StatusAwaitingApproval:
		require.NoError(t, s.RequestApproval(t.Context(), id, models.Approval{Step: "gate", ExpiresAt: now.Add(time.Hour)}))
	case status.Ended():
		_, _, err := s.EndRun(t.Context(), id, models.Observation{Status: status, EndedAt: now}, 0)
		require.NoError(t, err)
	}
	return id
}
