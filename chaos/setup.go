package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"

	"sluice/internal/client"
	"sluice/models"
	"sluice/signature"
)

const (
	sharedSecret = "a secret for the fault tests"
	answerWithin = 4 * time.Second
)

// object is a request body.
type object = map[string]any

// tenant is a team in an organization with a budget, made through the API.
type tenant struct {
	admin                  client.Client
	limits                 limits
	organizationID, teamID string
	// budgetTeamID is a second team. Its organization alone has the budget, so the other lanes never meet it.
	budgetTeamID string
	endpoints    map[lane]string
	signer       *signature.Verifier
	// err is the first failure of set-up. Calls after it do nothing.
	err error
}

func (w *world) setUp(ctx context.Context, l limits) (*tenant, error) {
	t := &tenant{limits: l, endpoints: map[lane]string{}}
	if t.signer, t.err = signature.New(models.DefaultEndpoint().Config); t.err == nil {
		t.admin, t.err = w.replicas[0].Admin(ctx)
	}
	t.teamID = t.team(ctx, t.create(ctx, "/organizations", object{"name": "Open"}))
	t.organizationID = t.create(ctx, "/organizations", object{"name": "Capped", "monthlyBudgetCents": l.budgetCents})
	t.budgetTeamID = t.team(ctx, t.organizationID)

	quick, slow := t.workflow(ctx, quickWorkflow, 0), t.workflow(ctx, slowWorkflow, 0)
	paid, incident := t.workflow(ctx, quickWorkflow, runCostCents), t.workflow(ctx, incidentWorkflow, 0)
	steps := t.create(ctx, "/templates", object{"name": "Steps", "kind": "steps", "steps": []object{{"name": "nothing", "wait": object{"seconds": 0}}}})
	for lane, automation := range map[lane]object{
		laneFree:     {"templateId": quick},
		laneSteps:    {"templateId": steps},
		laneQueue:    {"templateId": slow, "whileRunning": "queue"},
		laneLimit:    {"templateId": slow, "maxConcurrentRuns": l.concurrent},
		laneCap:      {"templateId": quick, "maxRunsPerDay": l.perDay},
		laneSubject:  {"templateId": quick},
		laneBudgetA:  {"templateId": paid},
		laneBudgetB:  {"templateId": paid},
		laneIncident: {"templateId": incident},
	} {
		t.endpoint(ctx, lane, nil)
		t.automate(ctx, lane, typeOpen, nil, automation)
	}
	t.automate(ctx, laneIncident, typeNote, object{"fields": object{"note": "/id"}}, object{"action": "signal", "signalName": "note"})
	t.automate(ctx, laneIncident, typeResolve, nil, object{"action": "cancel"})
	// That is how long another replica may take to see a change.
	pause(ctx, time.Second)
	return t, t.err
}

func (t *tenant) call(ctx context.Context, method, path string, body object) (row models.Row) {
	if t.err == nil {
		if row, t.err = client.Call[models.Row](ctx, t.admin, method, path, body); t.err != nil {
			t.err = fmt.Errorf("%s %s: %w", method, path, t.err)
		}
	}
	return row
}

func (t *tenant) create(ctx context.Context, path string, body object) string {
	return t.call(ctx, http.MethodPost, path, body).ID
}

func (t *tenant) team(ctx context.Context, organizationID string) string {
	id := t.create(ctx, "/teams", object{"name": "Team of " + organizationID, "organizationId": organizationID})
	t.call(ctx, http.MethodPut, "/teams/"+id+"/settings/"+models.InboundSetting, object{"value": true})
	return id
}

func (t *tenant) workflow(ctx context.Context, workflowType string, costCents int) string {
	return t.create(ctx, "/templates", object{
		"name": fmt.Sprint(workflowType, " at ", costCents), "kind": "workflow", "workflowType": workflowType, "taskQueue": teamQueue, "costPerRunCents": costCents,
	})
}

func (t *tenant) teamPath(l lane) string {
	if l == laneBudgetA || l == laneBudgetB {
		return "/teams/" + t.budgetTeamID
	}
	return "/teams/" + t.teamID
}

func (t *tenant) endpoint(ctx context.Context, l lane, fields object) {
	body := object{
		"name": l, "secret": sharedSecret, "answerWithinMs": answerWithin.Milliseconds(),
		"typePointer": "/type", "idPointer": "/id", "subjectPointer": "/subject", "scopePointer": "/scope",
	}
	maps.Copy(body, fields)
	t.endpoints[l] = t.create(ctx, t.teamPath(l)+"/event-endpoints", body)
}

func (t *tenant) automate(ctx context.Context, l lane, eventType string, filters, fields object) {
	all := object{"endpointId": t.endpoints[l], "eventTypes": []string{eventType}}
	maps.Copy(all, filters)
	body := object{"name": string(l) + " " + eventType, "filters": all}
	maps.Copy(body, fields)
	t.create(ctx, t.teamPath(l)+"/automations", body)
}

// web gives up later than Sluice ever should.
var web = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256, ExpectContinueTimeout: time.Minute}}

func (t *tenant) sender(r *replica, l lane) client.Sender {
	return client.Sender{URL: r.URL + t.path(l), Secret: sharedSecret, Signer: t.signer, HTTP: web}
}

func (t *tenant) path(l lane) string { return "/api/v1/webhooks/events/" + t.endpoints[l] }
