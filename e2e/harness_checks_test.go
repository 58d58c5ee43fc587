package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"

	"sluice/internal/client"
	"sluice/internal/receive"
	"sluice/models"
)

// starting returns an endpoint whose every event asks for a run of the workflow, with /msg mapped. Both objects may be nil.
func (a *app) starting(workflowType string, endpoint, automation object) door {
	a.t.Helper()
	d := a.endpoint(endpoint)
	d.automate(object{"fields": object{"msg": "/msg"}}, with(object{"templateId": a.workflowTemplate(workflowType)}, automation))
	return d
}

func (d door) path(rest string) string { return d.a.team("/event-endpoints/" + d.ID + rest) }

// at is the same sender, posting to another URL.
func (d door) at(url string) door {
	d.sender.URL = url
	return d
}

// signingWith is the same sender, holding another secret.
func (d door) signingWith(secret string) door {
	d.sender.Secret = secret
	return d
}

// tampered signs a body, and edits the request before it is sent.
func (d door) tampered(body string, edit func(*http.Request)) client.Response {
	d.a.t.Helper()
	request, err := d.sender.Request(d.a.t.Context(), []byte(body), nil)
	require.NoError(d.a.t, err)
	edit(request)
	response, err := d.sender.Do(request)
	require.NoError(d.a.t, err)
	return response
}

func (d door) rows() []models.Decision {
	d.a.t.Helper()
	return d.a.decisions("endpointId=" + d.ID)
}

// activity sums the endpoint's counts of one kind by label, over however many hours the test touched.
func (d door) activity(kind models.ActivityKind) map[string]int64 {
	d.a.t.Helper()
	sums := map[string]int64{}
	for _, c := range call[client.List[models.ActivityCount]](d.a, http.MethodGet, d.path("/activity"), nil).Items {
		if c.Kind == kind {
			sums[c.Label] += c.Count
		}
	}
	return sums
}

// numbered is an event whose id, subject and scope are all its own.
func numbered(name string) object {
	return object{"type": "t", "id": name, "subject": name, "scope": name}
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func answerOf(t *testing.T, r client.Response) (answer receive.Answer) {
	t.Helper()
	require.NoError(t, r.Decode(&answer), "%s", r.Body)
	return answer
}

func requireRefused(t *testing.T, r client.Response, status int, code models.Code, why ...any) {
	t.Helper()
	var body struct{ Error models.Error }
	require.NoError(t, json.Unmarshal(r.Body, &body), why...)
	require.Equal(t, []any{status, code}, []any{r.Status, body.Error.Code}, append([]any{"%s %v", r.Body}, why)...)
}

// postAtOnce sends n events together, and counts their answers by label.
func postAtOnce(t *testing.T, n int, nth func(i int) (door, object)) map[string]int {
	t.Helper()
	responses := make([]client.Response, n)
	var senders errgroup.Group
	for i := range n {
		d, event := nth(i)
		body := asJSON(t, event)
		senders.Go(func() (err error) {
			responses[i], err = d.sender.Send(t.Context(), []byte(body), nil)
			return err
		})
	}
	require.NoError(t, senders.Wait())
	labels := map[string]int{}
	for _, r := range responses {
		labels[answerOf(t, r).Label()]++
	}
	return labels
}

func countOutcomes(rows []models.Decision) map[models.Outcome]int {
	counts := map[models.Outcome]int{}
	for _, d := range rows {
		counts[d.Outcome]++
	}
	return counts
}

func unfinished(d models.Decision) bool {
	return !d.Outcome.Answerable() || d.Outcome == models.Queued || d.InFlight()
}

// awaitIdle returns the team's decisions once none is unfinished and every run has ended. It gives up only when nothing moves.
func (a *app) awaitIdle() []models.Decision {
	a.t.Helper()
	for {
		rows := a.decisions("")
		last := len(rows) - 1
		for last >= 0 && !unfinished(rows[last]) {
			last--
		}
		if last < 0 {
			return rows
		}
		// Asking for one decision would refresh its run, and so hide a reconciler that does not. A list does not.
		first := slices.IndexFunc(rows, unfinished)
		next := rows[min(first+50, last)]
		eventually(a.t, "event "+next.EventID+" to be finished", func() bool {
			return !slices.ContainsFunc(a.decisions("endpointId="+next.EndpointID+"&eventId="+next.EventID), unfinished)
		})
	}
}

// requireRuns checks how many runs Temporal itself lists on the team's queue.
func (a *app) requireRuns(want int) {
	a.t.Helper()
	var listed int
	eventually(a.t, "Temporal to list the runs", func() bool {
		listed = a.countWorkflows("TaskQueue = '" + teamQueue + "'")
		return listed >= want
	})
	require.Equal(a.t, want, listed)
}

func (a *app) countWorkflows(query string) int {
	a.t.Helper()
	reply, err := a.temporal.CountWorkflow(a.t.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	require.NoError(a.t, err)
	return int(reply.GetCount())
}

// span is a run's life by Temporal's own clock.
type span struct {
	event      string
	start, end time.Time
}

// spans returns the rows' runs, which must be over, in the order they started.
func (a *app) spans(rows []models.Decision) (spans []span) {
	a.t.Helper()
	for _, d := range rows {
		if d.Outcome != models.Started {
			continue
		}
		reply, err := a.temporal.DescribeWorkflowExecution(a.t.Context(), d.WorkflowID, "")
		require.NoError(a.t, err)
		info := reply.GetWorkflowExecutionInfo()
		require.NotNil(a.t, info.GetCloseTime(), "the run of %s is open", d.EventID)
		spans = append(spans, span{d.EventID, info.GetStartTime().AsTime(), info.GetCloseTime().AsTime()})
	}
	slices.SortFunc(spans, func(x, y span) int { return x.start.Compare(y.start) })
	return spans
}

func mostAtOnce(spans []span) (most int) {
	for i, s := range spans {
		open := 1
		for _, earlier := range spans[:i] {
			if earlier.end.After(s.start) {
				open++
			}
		}
		most = max(most, open)
	}
	return most
}
