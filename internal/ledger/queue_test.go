package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/models"
)

func TestAnEventIsNotSuppressedBeforeItsTurn(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(a *models.AutomationSpec) { a.CooldownMinutes, a.OnLimit = 1, models.LimitQueue })
		w.finish(w.post("alert", "a", "x").ID)
		second, third := w.post("alert", "b", "x"), w.post("alert", "c", "x")
		w.advance(time.Minute)
		w.reconcile()
		require.Equal(t, models.Started, w.get(second.ID).Outcome)
		require.Equal(t, models.Queued, w.get(third.ID).Outcome, "the second's run may be over when the cooldown is")
		w.advance(time.Minute)
		w.finish(second.ID)
		require.Equal(t, models.Started, w.get(third.ID).Outcome)
	})
}

func TestReplaceCancelsOnlyForAnEventThatCanStart(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("push", func(a *models.AutomationSpec) {
			a.WhileRunning, a.MaxConcurrentRuns, a.CooldownMinutes, a.OnLimit = models.WhileReplace, new(1), 1, models.LimitQueue
		})
		first, second := w.post("push", "a", "x"), w.post("push", "b", "x")
		require.False(t, w.get(first.ID).CancelDue, "the cooldown still holds the second")
		w.advance(time.Minute)
		w.work(second.ID)
		replaced := w.get(first.ID)
		require.True(t, replaced.CancelDue)
		require.WithinDuration(t, w.now().Add(replaceGrace), *replaced.TerminateAt, time.Second)
		w.reconcile()
		require.Equal(t, models.StatusCancelled, w.get(first.ID).RunStatus)
		require.Equal(t, models.Started, w.get(second.ID).Outcome)
	})
}

func TestAnEventThatCannotStartDisplacesNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("push", func(a *models.AutomationSpec) { a.WhileRunning = models.WhileLatest })
		w.post("push", "a", "x")
		waiting := w.post("push", "b", "x")
		w.template.Active = false
		w.change(func(tx *store.Store) { require.NoError(t, tx.UpdateTemplate(w.ctx, &w.template)) })
		require.Equal(t, models.FailedToStart, w.post("push", "c", "x").Outcome)
		require.Equal(t, models.Queued, w.get(waiting.ID).Outcome)
	})
}

func TestAnOlderEventTakenAgainDoesNotDisplaceANewerOne(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("push", func(a *models.AutomationSpec) { a.WhileRunning = models.WhileLatest })
		w.post("push", "a", "x")
		older, newer := w.post("push", "b", "x"), w.post("push", "c", "x")
		requireBlocked(t, w.get(older.ID), models.SuppressedSuperseded, newer)
		again, err := w.Retry(w.ctx, w.get(older.ID), allow)
		require.NoError(t, err)
		requireBlocked(t, w.work(again.ID), models.SuppressedSuperseded, newer)
	})
}

func TestRaisingALimitReleasesItsLine(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		a := w.automate("alert", func(a *models.AutomationSpec) { a.MaxConcurrentRuns = new(1) })
		var ids []string
		for _, key := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
			ids = append(ids, w.post("alert", key, key).ID)
		}
		a.MaxConcurrentRuns = new(7)
		w.change(func(tx *store.Store) {
			require.NoError(t, tx.UpdateAutomation(w.ctx, &a))
			require.NoError(t, tx.WakeAutomation(w.ctx, a.ID))
		})
		w.reconcile()
		require.Equal(t, models.Started, w.get(ids[6]).Outcome)
		require.Equal(t, models.Queued, w.get(ids[7]).Outcome)
	})
}

func TestABacklogHoldsUpNoOtherEndpoint(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(*models.AutomationSpec) {})
		first, second := w.admit("alert", "a", "x"), w.admit("alert", "b", "x")
		w.admit("alert", "c", "x")
		w.endpoint = w.newEndpoint()
		w.automate("alert", func(*models.AutomationSpec) {})
		other := w.admit("alert", "d", "x")

		due, err := w.store.Due(w.ctx, w.now(), 2)
		require.NoError(t, err)
		require.Len(t, due, 3)
		require.Equal(t, []string{other, first, second}, []string{due[0].ID, due[1].ID, due[2].ID})
	})
}

func TestCancelReachesAnEventWhereverItIs(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("firing", func(a *models.AutomationSpec) { a.WhileRunning = models.WhileQueue })
		w.automate("resolved", func(a *models.AutomationSpec) { a.Action = models.ActionCancel })
		require.Equal(t, models.SuppressedNoRun, w.post("resolved", "none", "x").Outcome)

		running, waiting := w.post("firing", "a", "x"), w.post("firing", "b", "x")
		pending := w.admit("firing", "c", "y")
		for _, event := range []struct{ id, subject string }{{pending, "c"}, {waiting.ID, "b"}} {
			cancel := w.post("resolved", event.subject, "x")
			require.Equal(t, models.RunCancelled, cancel.Outcome)
			requireBlocked(t, w.get(event.id), models.SuppressedResolved, cancel)
		}
		require.Equal(t, running.WorkflowID, w.post("resolved", "a", "x").WorkflowID)
		w.reconcile()
		require.Equal(t, models.StatusCancelled, w.get(running.ID).RunStatus)
	})
}

func TestASignalWaitsForAWaitingRun(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("opened", func(a *models.AutomationSpec) { a.WhileRunning = models.WhileQueue })
		w.automate("comment", func(a *models.AutomationSpec) { a.Action, a.SignalName = models.ActionSignal, "comment" })
		running, waiting := w.post("opened", "a", "x"), w.post("opened", "b", "x")
		signal := w.post("comment", "b", "x")
		requireBlocked(t, signal, models.Queued, waiting)
		w.finish(running.ID)
		signal = w.get(signal.ID)
		require.Equal(t, models.RunSignalled, signal.Outcome)
		require.Equal(t, w.get(waiting.ID).WorkflowID, signal.WorkflowID)
	})
}
