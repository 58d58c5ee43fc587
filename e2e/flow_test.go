package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/server"
	"sluice/internal/testdb"
	"sluice/models"
)

func pushEvent(i int) object { return with(numbered(strconv.Itoa(i)), object{"scope": "acme/shop"}) }

func eventsOf(spans []span) (ids []string) {
	for _, s := range spans {
		ids = append(ids, s.event)
	}
	return ids
}

func TestDeploysNeverOverlap(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		for mode, want := range map[string][]string{
			"latest": {"0", "9"},
			"queue":  {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"},
		} {
			d := a.starting(holdWorkflow, object{"whileRunning": mode}, nil)
			pushes := []models.Decision{d.decide(pushEvent(0), models.Started)}
			for i := 1; i < 10; i++ {
				pushes = append(pushes, d.decide(pushEvent(i), models.Queued))
			}
			require.True(t, d.post(pushEvent(9)).Duplicate, "a waiting event is decided")
			for i, push := range pushes {
				if slices.Contains(want, push.EventID) {
					a.finish(a.awaitOutcome(push.ID, models.Started), "")
				} else {
					require.Equal(t, &pushes[i+1].ID, a.awaitOutcome(push.ID, models.SuppressedSuperseded).BlockedBy)
				}
			}
			a.awaitIdle()
			spans := a.spans(d.rows())
			require.Equal(t, want, eventsOf(spans), mode)
			require.Equal(t, 1, mostAtOnce(spans), mode)
		}
	})
}

func TestTheLastOfRacingPushesAlwaysRuns(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(quickWorkflow, object{"whileRunning": "latest"}, nil)
		postAtOnce(t, 10, func(i int) (door, object) { return d, pushEvent(i) })
		rows := a.awaitIdle()
		spans := a.spans(rows)
		require.Equal(t, rows[9].EventID, spans[len(spans)-1].event)
		require.Equal(t, 1, mostAtOnce(spans))
	})
}

func TestReplaceCancelsTheRunAndWaitsForItsEnd(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(cleanUpWorkflow, object{"whileRunning": "replace"}, nil)
		first := d.decide(pushEvent(1), models.Started)
		second := d.decide(pushEvent(2), models.Queued)
		a.awaitCancelRequest(first)
		third := d.decide(pushEvent(3), models.Queued)
		a.awaitOutcome(second.ID, models.SuppressedSuperseded)

		a.finish(first, "")
		a.finish(a.awaitOutcome(third.ID, models.Started), "")
		rows := a.awaitIdle()
		require.Equal(t, []models.RunStatus{models.StatusCancelled, models.StatusCompleted}, []models.RunStatus{rows[0].RunStatus, rows[2].RunStatus})
		require.Equal(t, 1, mostAtOnce(a.spans(rows)))
	})
}

func TestARunThatOutstaysItsCancellationIsTerminated(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(cleanUpWorkflow, object{"whileRunning": "replace"}, nil)
		stubborn := d.decide(pushEvent(1), models.Started)
		// This is the order of a replacement whose five minutes are over.
		require.NoError(t, a.cfg.Store.OrderCancel(t.Context(), stubborn.ID, models.Now(), new(models.Now())))
		d.post(pushEvent(2))
		a.awaitOutcome(d.rows()[1].ID, models.Started)
		events := a.history(stubborn.WorkflowID)
		require.NotNil(t, events[len(events)-1].GetWorkflowExecutionTerminatedEventAttributes())
	})
}

func (a *app) awaitCancelRequest(d models.Decision) {
	a.t.Helper()
	eventually(a.t, "the run to be asked to cancel", func() bool {
		for _, event := range a.history(d.WorkflowID) {
			if event.GetWorkflowExecutionCancelRequestedEventAttributes() != nil {
				return true
			}
		}
		return false
	})
}

// incidents is an Alertmanager endpoint where a firing alert starts the workflow and its resolution cancels it.
func (a *app) incidents(workflowType string, automation object) door {
	a.t.Helper()
	d := a.endpoint(object{"preset": "alertmanager"})
	d.automate(object{"eventTypes": []string{"firing"}}, with(object{"templateId": a.workflowTemplate(workflowType)}, automation))
	d.automate(object{"eventTypes": []string{"resolved"}}, object{"name": "Resolve", "action": "cancel"})
	return d
}

func alertItem(status, fingerprint, startsAt string) object {
	return object{"status": status, "fingerprint": fingerprint, "startsAt": startsAt}
}

// alert sends one alert that must get the outcome, and returns its decision.
func (d door) alert(item object, outcome models.Outcome) models.Decision {
	d.a.t.Helper()
	answer := d.post(object{"alerts": []object{item}}).Events[0]
	require.Equal(d.a.t, outcome, answer.Outcome)
	return d.a.decisions("endpointId=" + d.ID + "&eventId=" + answer.EventID)[0]
}

func TestAResolutionEndsItsIncident(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.incidents(cleanUpWorkflow, nil)
		d.alert(alertItem("resolved", "unknown", "0"), models.SuppressedNoRun)

		first := d.alert(alertItem("firing", "db-1", "1"), models.Started)
		d.alert(alertItem("resolved", "db-1", "1"), models.RunCancelled)
		a.awaitCancelRequest(first)

		// While the first run cleans up, the alert fires, resolves while it waits, and fires again.
		second := d.alert(alertItem("firing", "db-1", "2"), models.Queued)
		resolution := d.alert(alertItem("resolved", "db-1", "2"), models.RunCancelled)
		require.Equal(t, &resolution.ID, a.awaitOutcome(second.ID, models.SuppressedResolved).BlockedBy)
		third := d.alert(alertItem("firing", "db-1", "3"), models.Queued)
		a.finish(first, "")
		a.finish(a.awaitOutcome(third.ID, models.Started), "")
		a.awaitStatus(first.ID, models.StatusCancelled)
		a.awaitStatus(third.ID, models.StatusCompleted)
	})
}

func TestAlertsThatResolveAtOnceLeaveNoRunOpen(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.incidents(holdWorkflow, nil)
		d.post(object{"alerts": []object{alertItem("firing", "together", "1"), alertItem("resolved", "together", "1")}})
		a.patch(d.path(""), object{"answerWithinMs": 0})
		for i := range 10 {
			for _, status := range []string{"firing", "resolved"} {
				d.post(object{"alerts": []object{alertItem(status, strconv.Itoa(i), "1")}})
			}
		}
		rows := a.awaitIdle()
		require.Len(t, rows, 22)
		for i := 0; i < len(rows); i += 2 {
			require.True(t, rows[i].Outcome == models.SuppressedResolved || rows[i].RunStatus == models.StatusCancelled, "%+v", rows[i])
			require.Equal(t, models.RunCancelled, rows[i+1].Outcome)
		}
	})
}

func TestSignalsArriveOnceAndInOrder(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.endpoint(nil)
		d.automate(object{"eventTypes": []string{"open"}}, object{"templateId": a.workflowTemplate(holdWorkflow)})
		d.automate(object{"fields": object{"n": "/n"}}, object{"name": "Note", "action": "signal", "signalName": noteSignal})
		note := func(n int) object {
			return object{"type": "note", "id": fmt.Sprint("note-", n), "subject": "ticket", "n": n}
		}

		d.decide(note(-1), models.SuppressedNoRun)
		run := d.decide(object{"type": "open", "subject": "ticket"}, models.Started)
		require.Equal(t, run.WorkflowID, d.decide(note(0), models.RunSignalled).WorkflowID)
		a.patch(d.path(""), object{"answerWithinMs": 0})
		want := []object{{"n": 0}}
		for n := 1; n <= 20; n++ {
			if n == 10 {
				a.restart(withoutTemporal(t))
			}
			d.post(note(n))
			d.post(note(n - 1))
			want = append(want, object{"n": n})
		}
		a.restart()
		eventually(t, "every signal", func() bool { return len(a.decisions("outcome=RUN_SIGNALLED")) == len(want) })
		a.finish(run, "")

		var got []object
		require.NoError(t, a.temporal.GetWorkflow(t.Context(), run.WorkflowID, "").Get(t.Context(), &got))
		require.JSONEq(t, asJSON(t, want), asJSON(t, got))
	})
}

// It runs beside no other test, which it would starve of the shared Temporal server.
func TestAStormRunsWholeAndTenAtATime(t *testing.T) {
	const alerts, limit = 800, 10
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		a := newApp(t, db)
		d := a.incidents(quickWorkflow, object{"maxConcurrentRuns": limit})
		a.patch(d.path(""), object{"answerWithinMs": 0})
		var items []object
		for i := range alerts {
			items = append(items, alertItem("firing", strconv.Itoa(i), "1"))
		}
		require.Len(t, d.post(object{"alerts": items}).Events, alerts)

		// With no worker yet, the first runs stay open and the limit is certain to be met.
		rows := d.rows()
		for i := 49; i < alerts; i += 50 {
			a.awaitOutcome(rows[i].ID, models.Queued)
		}
		a.requireRuns(limit)
		startTeamWorker(t, a.temporal)
		spans := a.spans(a.awaitIdle())
		require.Len(t, spans, alerts)
		require.Equal(t, limit, mostAtOnce(spans))
		a.requireRuns(alerts)
	})
}

func TestAWaitingEventSurvivesARestartOrIsCancelled(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(holdWorkflow, object{"whileRunning": "queue"}, nil)
		running, dropped, kept := d.decide(pushEvent(1), models.Started), d.decide(pushEvent(2), models.Queued), d.decide(pushEvent(3), models.Queued)
		cancel := func(d models.Decision) string { return a.team("/decisions/" + d.ID + "/run/cancel") }
		require.Equal(t, models.SuppressedResolved, call[models.Decision](a, http.MethodPost, cancel(dropped), nil).Outcome)

		// The order is on disk, so a process that can deliver it later does.
		a.restart(func(c *server.Config) { c.Roles = server.Roles{Admin: true} })
		call[models.Decision](a, http.MethodPost, cancel(running), nil)
		a.restart()
		a.awaitOutcome(kept.ID, models.Started)
		a.awaitStatus(running.ID, models.StatusCancelled)
		require.Equal(t, models.CodeConflict, a.refusal(http.MethodPost, cancel(running), nil).Code)
	})
}
