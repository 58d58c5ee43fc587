package ledger

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/models"
)

func requireBlocked(t *testing.T, d models.Decision, outcome models.Outcome, by models.Decision) {
	t.Helper()
	require.Equal(t, outcome, d.Outcome, d.Reason)
	require.Equal(t, &by.ID, d.BlockedBy)
	require.NotEmpty(t, d.Reason)
}

func TestGuardsInOrderOfPrecedence(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(a *models.AutomationSpec) { a.CooldownMinutes, a.MaxRunsPerDay = 10, new(1) })
		w.price(new(int64(10)), 5)
		first := w.post("alert", "a", "db")
		require.Equal(t, models.Started, first.Outcome)

		requireBlocked(t, w.post("alert", "a", "db"), models.SuppressedSameSubject, first)
		cooling := w.post("alert", "b", "db")
		requireBlocked(t, cooling, models.SuppressedCooldown, first)
		require.WithinDuration(t, first.StartedAt.Add(10*time.Minute), *cooling.LiftsAt, 0)
		w.advance(11 * time.Minute)
		requireBlocked(t, w.post("alert", "b", "db"), models.SuppressedInFlight, first)
		// The ledger has not been told of the end, and must ask.
		w.end(first.ID, models.StatusCompleted, nil)
		requireBlocked(t, w.post("alert", "b", "db"), models.SuppressedDailyCap, first)
		w.advance(24 * time.Hour)
		require.Equal(t, models.Started, w.post("alert", "b", "db").Outcome)
		require.Equal(t, models.SuppressedBudget, w.post("alert", "a", "db").Outcome)
		require.EqualValues(t, 10, w.spent())
	})
}

func TestAnOpenRunSuppressesForADayButHoldsAQueueForGood(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("drop", func(*models.AutomationSpec) {})
		w.automate("wait", func(a *models.AutomationSpec) { a.WhileRunning = models.WhileQueue })
		w.post("drop", "a", "x")
		w.advance(25 * time.Hour)
		require.Equal(t, models.Queued, w.post("wait", "b", "x").Outcome)
		require.Equal(t, models.Started, w.post("drop", "c", "x").Outcome)
	})
}

func TestSameSubjectWindow(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("hourly", func(a *models.AutomationSpec) { a.SameSubjectMinutes, a.WhileRunning = new(60), models.WhileAllow })
		w.automate("always", func(a *models.AutomationSpec) { a.SameSubjectMinutes, a.WhileRunning = new(0), models.WhileAllow })
		first := w.post("hourly", "a", "x")
		requireBlocked(t, w.post("hourly", "a", "x"), models.SuppressedSameSubject, first)
		w.advance(61 * time.Minute)
		require.Equal(t, models.Started, w.post("hourly", "a", "x").Outcome)
		require.Equal(t, models.Started, w.post("always", "a", "x").Outcome)
	})
}

func TestAnOwnScopeCountsOnlyItsAutomation(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("shared", func(*models.AutomationSpec) {})
		w.automate("own", func(a *models.AutomationSpec) { a.ScopePointer = models.Pointers{"/scope"} })
		w.post("shared", "a", "x")
		own := w.post("own", "b", "x")
		require.Equal(t, models.Started, own.Outcome)
		requireBlocked(t, w.post("own", "c", "x"), models.SuppressedInFlight, own)
	})
}

func TestARefusedStartCountsForNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(a *models.AutomationSpec) {
			a.CooldownMinutes, a.OnLimit, a.WhileRunning = 60, models.LimitQueue, models.WhileAllow
		})
		w.price(new(int64(5)), 5)
		starting, err := w.Decide(w.ctx, w.admit("alert", "a", "x"))
		require.NoError(t, err)
		waiting := w.post("alert", "b", "x")
		require.Equal(t, models.Queued, waiting.Outcome)

		require.NoError(t, w.Failed(w.ctx, starting, "No such namespace.", true))
		require.NoError(t, w.Failed(w.ctx, starting, "No such namespace.", true), "an activity can run twice")
		require.Zero(t, w.spent())
		w.reconcile()
		require.Equal(t, models.Started, w.get(waiting.ID).Outcome)
	})
}

func TestAReportedCostReplacesTheChargeAndFreesBudget(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.automate("alert", func(a *models.AutomationSpec) { a.OnLimit = models.LimitQueue })
		w.price(new(int64(100)), 60)
		first, second := w.post("alert", "a", "x"), w.post("alert", "b", "y")
		require.Equal(t, models.Queued, second.Outcome)
		w.end(first.ID, models.StatusCompleted, new(int64(7)))
		w.finish(first.ID)
		require.Equal(t, models.Started, w.get(second.ID).Outcome)
		require.EqualValues(t, 67, w.spent())
	})
}

func TestABudgetHoldsAcrossEndpoints(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.price(new(int64(100)), 10)
		var rows []models.Decision
		for range 8 {
			endpoint := w.newEndpoint()
			w.automate("alert", func(a *models.AutomationSpec) { a.Filters.EndpointID = endpoint.ID })
			for i := range 5 {
				key := fmt.Sprint(i)
				rows = append(rows, w.row(endpoint.ID, "alert", key, key, key))
			}
		}
		errs := make([]error, len(rows))
		var racers sync.WaitGroup
		for i := range rows {
			racers.Go(func() {
				if _, errs[i] = w.Admit(rows[i : i+1]); errs[i] == nil {
					_, errs[i] = w.Decide(w.ctx, rows[i].ID)
				}
			})
		}
		racers.Wait()
		require.Equal(t, make([]error, len(rows)), errs)
		counts, err := w.store.CountDecisions(w.ctx, store.DecisionFilter{TeamID: w.team.ID})
		require.NoError(t, err)
		require.Equal(t, map[models.Outcome]int64{models.Starting: 10, models.SuppressedBudget: 30}, counts)
		require.EqualValues(t, 100, w.spent())
	})
}

func TestAChangeSinceArrivalSuppresses(t *testing.T) {
	changes := map[string]func(w *world, tx *store.Store, a *models.Automation) error{
		"automation off": func(w *world, tx *store.Store, a *models.Automation) error {
			a.Enabled = false
			return tx.UpdateAutomation(w.ctx, a)
		},
		"automation gone": func(w *world, tx *store.Store, a *models.Automation) error { return tx.DeleteAutomation(w.ctx, a.ID) },
		"other types": func(w *world, tx *store.Store, a *models.Automation) error {
			a.Filters.EventTypes = []string{"other"}
			return tx.UpdateAutomation(w.ctx, a)
		},
		"endpoint off": func(w *world, tx *store.Store, _ *models.Automation) error {
			w.endpoint.Enabled = false
			return tx.UpdateEndpoint(w.ctx, &w.endpoint)
		},
		"team inactive": func(w *world, tx *store.Store, _ *models.Automation) error {
			w.team.Active = false
			return tx.UpdateTeam(w.ctx, &w.team)
		},
		"switch off": func(w *world, tx *store.Store, _ *models.Automation) error {
			w.team.InboundEventsEnabled = new(false)
			return tx.UpdateTeam(w.ctx, &w.team)
		},
	}
	eachWorld(t, func(t *testing.T, first *world) {
		for name, change := range changes {
			w := newWorld(t.Context(), t, first.store)
			a := w.automate("alert", func(*models.AutomationSpec) {})
			id := w.admit("alert", "a", "x")
			// The catalog is not told, as on another replica.
			require.NoError(t, w.store.Change(w.ctx, func(tx *store.Store) error { return change(w, tx, &a) }))
			require.Equal(t, models.SuppressedPrecondition, w.work(id).Outcome, name)
		}
	})
}
