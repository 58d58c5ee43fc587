package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/receive"
	"sluice/models"
	"sluice/signature"
)

// door is an endpoint, with a sender that holds its secret.
type door struct {
	manage.Endpoint
	a      *app
	sender client.Sender
}

// with returns defaults with fields laid over them.
func with(defaults, fields object) object {
	merged := maps.Clone(defaults)
	maps.Copy(merged, fields)
	return merged
}

// endpoint makes one that waits long for its outcomes, so that a busy machine does not turn them into "pending".
// Without a preset it reads /type, /id, /subject and /scope.
func (a *app) endpoint(fields object) door {
	a.t.Helper()
	defaults := object{"name": "Events", "answerWithinMs": 60_000}
	if fields["preset"] == nil && fields["format"] == nil {
		defaults = with(defaults, object{"typePointer": "/type", "idPointer": "/id", "subjectPointer": "/subject", "scopePointer": "/scope"})
	}
	e := call[manage.Endpoint](a, http.MethodPost, a.team("/event-endpoints"), with(defaults, fields))
	if supplied, ok := fields["secret"].(string); ok {
		e.Secret = supplied
	}
	signer, err := signature.New(e.Config)
	require.NoError(a.t, err)
	return door{Endpoint: e, a: a, sender: client.Sender{URL: e.URL, Secret: e.Secret, Signer: signer}}
}

// template returns the id of a new template of the team's.
func (a *app) template(fields object) string {
	a.t.Helper()
	return a.create("/templates", with(object{"name": "Template", "teamId": a.teamID}, fields))
}

// workflowTemplate starts one of the team worker's workflows, which has a text input "msg".
func (a *app) workflowTemplate(workflowType string) string {
	a.t.Helper()
	return a.template(object{
		"kind": "workflow", "workflowType": workflowType, "taskQueue": teamQueue,
		"inputSchema": object{"type": "object", "properties": object{"msg": object{"type": "string"}}},
	})
}

// automate returns the id of a new automation on the endpoint. filters may be nil, for every type.
func (d door) automate(filters, fields object) string {
	d.a.t.Helper()
	filters = with(object{"endpointId": d.ID, "eventTypes": []string{"*"}}, filters)
	return d.a.create(d.a.team("/automations"), with(object{"name": "Automation", "filters": filters}, fields))
}

// send posts a signed body. header may be nil.
func (d door) send(body string, header http.Header) client.Response {
	d.a.t.Helper()
	response, err := d.sender.Send(d.a.t.Context(), []byte(body), header)
	require.NoError(d.a.t, err)
	return response
}

// post sends an event that must be answered 2xx.
func (d door) post(event object) (answer receive.Answer) {
	d.a.t.Helper()
	body, err := json.Marshal(event)
	require.NoError(d.a.t, err)
	require.NoError(d.a.t, d.send(string(body), nil).Decode(&answer))
	return answer
}

// decide sends an event that must get the outcome, and returns its decision.
func (d door) decide(event object, outcome models.Outcome) models.Decision {
	d.a.t.Helper()
	answer := d.post(event)
	rows := d.a.decisions("endpointId=" + d.ID + "&eventId=" + answer.EventID)
	require.NotEmpty(d.a.t, rows, "answer: %+v", answer)
	last := rows[len(rows)-1]
	require.Equal(d.a.t, outcome, answer.Outcome, last.Reason)
	return last
}

// decisions returns all the team's decisions that match a query string, oldest first.
func (a *app) decisions(query string) (rows []models.Decision) {
	a.t.Helper()
	for cursor := new(""); cursor != nil; {
		page := call[client.List[models.Decision]](a, http.MethodGet, a.team("/decisions?limit=500&cursor="+*cursor+"&"+query), nil)
		rows, cursor = append(rows, page.Items...), page.NextCursor
	}
	slices.Reverse(rows)
	return rows
}

func (a *app) decision(id string) models.Decision {
	a.t.Helper()
	return call[models.Decision](a, http.MethodGet, a.team("/decisions/"+id), nil)
}

func (a *app) awaitOutcome(id string, outcome models.Outcome) (d models.Decision) {
	a.t.Helper()
	eventually(a.t, string(outcome), func() bool {
		d = a.decision(id)
		require.True(a.t, d.Outcome == outcome || d.Outcome == models.Queued || !d.Outcome.Answerable(), "it is %s: %s", d.Outcome, d.Reason)
		return d.Outcome == outcome
	})
	return d
}

func (a *app) awaitStatus(id string, status models.RunStatus) (d models.Decision) {
	a.t.Helper()
	eventually(a.t, string(status), func() bool {
		d = a.decision(id)
		require.True(a.t, d.RunStatus == status || !d.RunStatus.Ended() && !d.Outcome.Retryable(), "it is %s %s: %s", d.Outcome, d.RunStatus, d.Reason)
		return d.RunStatus == status
	})
	return d
}
