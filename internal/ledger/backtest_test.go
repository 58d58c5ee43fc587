package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/backtest"
	"sluice/internal/testdb"
	"sluice/models"
)

// The backtest keeps its lines and wakes its events in memory. This holds it to the ledger's ways.
func TestBacktestOfAnUnchangedAutomationChangesNothing(t *testing.T) {
	t.Parallel()
	s := openStore(t, testdb.SQLite(t))
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t.Context(), t, s)
		since := w.now()
		saved := w.automate("go", func(a *models.AutomationSpec) {
			a.WhileRunning = rapid.SampledFrom([]models.WhileRunning{
				models.WhileSuppress, models.WhileAllow, models.WhileQueue, models.WhileLatest, models.WhileReplace,
			}).Draw(t, "whileRunning")
			a.OnLimit = rapid.SampledFrom([]models.OnLimit{models.LimitSuppress, models.LimitQueue}).Draw(t, "onLimit")
			a.CooldownMinutes = rapid.SampledFrom([]int{0, 3}).Draw(t, "cooldown")
			a.MaxConcurrentRuns = rapid.Ptr(rapid.IntRange(1, 2), true).Draw(t, "concurrent")
			a.MaxRunsPerDay = rapid.Ptr(rapid.IntRange(2, 5), true).Draw(t, "daily")
			a.SameSubjectMinutes = rapid.Ptr(rapid.IntRange(0, 2), true).Draw(t, "sameSubject")
		})
		w.automate("stop", func(a *models.AutomationSpec) { a.Action = models.ActionCancel })

		for range 12 {
			// Just over a minute, so that what lifts on the minute is seen to before the next step.
			w.advance(time.Minute + 10*time.Millisecond)
			w.reconcile()
			subject := rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}).Draw(t, "subject")
			switch step := rapid.SampledFrom([]string{"go", "go", "go", "end", "end", "stop"}).Draw(t, "step"); step {
			case "end":
				for _, d := range w.rows() {
					if d.InFlight() {
						w.end(d.ID, models.StatusCompleted, nil)
						require.NoError(t, w.Refresh(w.ctx, []models.Decision{w.get(d.ID)}))
						break
					}
				}
			default:
				w.post(step, subject, rapid.SampledFrom([]string{"x", "y"}).Draw(t, "scope"))
			}
			w.reconcile()
		}

		route, err := w.catalog.Route(w.ctx, w.endpoint.ID)
		require.NoError(t, err)
		now := w.now()
		result, err := backtest.Run(backtest.Setup{
			Launch: route.Launch(route.Entries[saved.ID], models.Decision{}), Rules: route.Rules, Since: since, Now: now,
		}, s.Replayable(w.ctx, w.endpoint, since, now))
		require.NoError(t, err)
		require.Equal(t, len(w.rows()), result.Decisions)
		require.Empty(t, result.Changes)
	})
}
