package ledger

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/models"
)

func TestRacingRetriesAndRedeliveriesTakeAnEventOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(*models.AutomationSpec) {})
		id := w.admit("alert", "a", "x")
		require.NoError(t, w.Expire(w.ctx, w.advance(PendingLimit-time.Minute)))
		require.Equal(t, models.Pending, w.get(id).Outcome)
		require.NoError(t, w.Expire(w.ctx, w.advance(2*time.Minute)))
		failed := w.get(id)
		require.Equal(t, models.FailedToStart, failed.Outcome)

		errs := make([]error, 16)
		var racers sync.WaitGroup
		for i := range errs {
			redelivery := w.row(w.endpoint.ID, "alert", failed.EventID, "a", "x")
			racers.Go(func() {
				if i%2 == 0 {
					_, errs[i] = w.Readmit(w.ctx, failed.Standing(), redelivery)
				} else if _, err := w.Retry(w.ctx, failed, allow); models.CodeOf(err) != models.CodeConflict {
					errs[i] = err
				}
			})
		}
		racers.Wait()
		require.NoError(t, errors.Join(errs...))
		rows := w.rows()
		require.Len(t, rows, 2)
		require.NotNil(t, rows[0].RetriedAt)
		require.Equal(t, rows[0].Arrival(), rows[1].Arrival())
	})
}

func TestRetryAllKeepsOrderAndPassesOverWhatItCannotTake(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(*models.AutomationSpec) {})
		for range 2*rowsPerTurn + 2 {
			w.post("alert", "a", "x")
		}
		rows := w.rows()
		started, taken, denied := rows[0], rows[1], rows[rowsPerTurn]
		require.Equal(t, models.Started, started.Outcome)
		_, err := w.Retry(w.ctx, taken, allow)
		require.NoError(t, err)

		refusals, err := w.RetryAll(w.ctx, rows, func(_ *store.Store, d, _ models.Decision) error {
			if d.ID == denied.ID {
				return models.Errorf(models.CodeForbidden, "denied")
			}
			return nil
		})
		require.NoError(t, err)
		require.Len(t, refusals, 3)
		require.Contains(t, refusals[0].Message, "this one is STARTED")
		require.Equal(t, errTaken, refusals[1])
		require.Equal(t, "denied", refusals[2].Message)
		var want, got []string
		for _, d := range rows[1:] {
			if d.ID != denied.ID {
				want = append(want, d.EventID)
			}
		}
		for _, d := range w.rows()[len(rows):] {
			got = append(got, d.EventID)
		}
		require.Equal(t, want, got)
	})
}

func TestRerun(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(a *models.AutomationSpec) { a.CooldownMinutes = 60 })
		run := w.post("alert", "a", "x")
		firstID := run.WorkflowID
		_, err := w.Rerun(w.ctx, run, nil, allow)
		require.Equal(t, models.CodeConflict, models.CodeOf(err), "the run is open")

		for attempt := 2; attempt <= 3; attempt++ {
			w.end(run.ID, models.StatusFailed, nil)
			w.finish(run.ID)
			denied := errors.New("denied")
			_, err = w.Rerun(w.ctx, w.get(run.ID), nil, func(*store.Store, models.Decision, models.Decision) error { return denied })
			require.ErrorIs(t, err, denied)
			next, err := w.Rerun(w.ctx, w.get(run.ID), nil, allow)
			require.NoError(t, err)
			run = w.work(next.ID)
			require.Equal(t, fmt.Sprintf("%s-%d", firstID, attempt), run.WorkflowID)
		}
	})
}

func TestPruneKeepsWhatDedupeNeeds(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(a *models.AutomationSpec) { a.MaxRunsPerDay = new(1) })
		run := w.post("alert", "a", "x")
		w.end(run.ID, models.StatusFailed, nil)
		w.finish(run.ID)
		rerun, err := w.Rerun(w.ctx, w.get(run.ID), nil, allow)
		require.NoError(t, err)
		require.Equal(t, models.SuppressedDailyCap, w.work(rerun.ID).Outcome)
		w.post("alert", "a", "x")
		cutoff := w.advance(time.Hour)
		recent := w.post("alert", "a", "x")

		pruned, err := w.Prune(w.ctx, cutoff, func(int) {})
		require.NoError(t, err)
		require.Equal(t, 1, pruned)
		var kept []string
		for _, d := range w.rows() {
			kept = append(kept, d.ID)
		}
		require.Equal(t, []string{run.ID, rerun.ID, recent.ID}, kept)
	})
}
