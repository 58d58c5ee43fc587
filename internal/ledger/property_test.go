package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/rules"
	"sluice/internal/store"
	"sluice/models"
)

const (
	interleavings = 60
	movesEach     = 50
)

// TestRandomInterleavings plays seeded sequences of everything that can happen to a ledger, and then
// audits the rows with plain loops that share nothing with the guards.
func TestRandomInterleavings(t *testing.T) {
	eachWorld(t, func(t *testing.T, first *world) {
		reached := map[models.Outcome]bool{}
		for seed := range uint64(interleavings) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				g := newGame(newWorld(t.Context(), t, first.store), seed)
				for range movesEach {
					g.move()
				}
				g.drain()
				g.audit(t)
				for _, d := range g.rows() {
					reached[d.Outcome] = true
				}
			})
		}
		for _, outcome := range models.Outcomes() {
			if outcome.Answerable() && outcome != models.Queued && outcome != models.SuppressedPrecondition {
				require.True(t, reached[outcome], "no sequence reached %s", outcome)
			}
		}
	})
}

type game struct {
	*world
	rand        *rand.Rand
	automations map[string]models.Automation
}

func pick[T any](g *game, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

func newGame(w *world, seed uint64) *game {
	g := &game{world: w, rand: rand.New(rand.NewPCG(seed, 1)), automations: map[string]models.Automation{}}
	g.price(pick(g, nil, nil, new(int64(35))), 10)
	for _, eventType := range []string{"one", "two"} {
		a := g.automate(eventType, func(a *models.AutomationSpec) {
			a.WhileRunning = pick(g, models.WhileSuppress, models.WhileAllow, models.WhileQueue, models.WhileLatest, models.WhileReplace)
			a.OnLimit = pick(g, models.LimitSuppress, models.LimitQueue)
			a.CooldownMinutes = pick(g, 0, 0, 10)
			a.SameSubjectMinutes = pick(g, nil, new(0), new(0), new(30))
			a.MaxRunsPerDay = pick(g, nil, nil, new(3))
			a.MaxConcurrentRuns = pick(g, nil, new(1), new(2))
			a.ScopePointer = pick(g, nil, nil, models.Pointers{"/scope"})
		})
		g.automations[a.ID] = a
	}
	g.automate("cancel", func(a *models.AutomationSpec) { a.Action = models.ActionCancel })
	g.automate("signal", func(a *models.AutomationSpec) { a.Action, a.SignalName = models.ActionSignal, "note" })
	return g
}

func (g *game) move() {
	rows := g.rows()
	if len(rows) == 0 || g.rand.IntN(5) < 2 {
		id := g.admit(pick(g, "one", "one", "one", "two", "two", "two", "cancel", "signal"), fmt.Sprint(g.rand.IntN(8)), pick(g, "x", "y", "z"))
		if g.rand.IntN(2) == 0 {
			g.work(id)
		}
		return
	}
	switch d := pick(g, rows...); g.rand.IntN(8) {
	case 0:
		g.advance(pick(g, time.Second, 6*time.Minute, 40*time.Minute, 13*time.Hour))
	case 1:
		g.reconcile()
	case 2:
		g.redeliver(d)
	case 3:
		g.refuse(d)
	case 4:
		g.takeAgain(d)
	default:
		if open := slices.DeleteFunc(rows, func(d models.Decision) bool { return d.RunStatus != models.StatusRunning }); len(open) > 0 {
			g.end(pick(g, open...).ID, pick(g, models.StatusCompleted, models.StatusFailed), pick(g, nil, new(int64(3))))
		}
	}
}

func (g *game) redeliver(d models.Decision) {
	again := g.row(d.EndpointID, d.Facts.Type, d.EventID, d.SubjectKey, d.Facts.Scope)
	standings, err := g.Admit([]models.Decision{again})
	require.NoError(g.t, err)
	require.NotEqual(g.t, again.ID, standings[0].ID)
	if standings[0].Open() {
		_, err = g.Readmit(g.ctx, standings[0], again)
		require.NoError(g.t, err)
	}
}

func (g *game) refuse(d models.Decision) {
	d, err := g.Decide(g.ctx, d.ID)
	require.NoError(g.t, err)
	if d.Outcome == models.Starting {
		require.NoError(g.t, g.Failed(g.ctx, d, "Refused.", true))
	}
}

func (g *game) takeAgain(d models.Decision) {
	var err error
	switch {
	case d.RetriedAt != nil:
	case d.Outcome.Retryable():
		_, err = g.Retry(g.ctx, d, allow)
	case d.RunStatus.EndedBadly():
		_, err = g.Rerun(g.ctx, d, nil, allow)
	case d.Outcome == models.Queued || d.InFlight():
		err = g.OrderCancel(g.ctx, d, allow)
	}
	require.NoError(g.t, err)
}

// drain ends every run and lets every limit lift. It never wakes a row itself, so one that missed its wake stays behind.
func (g *game) drain() {
	for round := 0; ; round++ {
		g.reconcile()
		unfinished := slices.DeleteFunc(g.rows(), func(d models.Decision) bool { return d.Outcome != models.Queued && !d.InFlight() })
		if len(unfinished) == 0 {
			return
		}
		require.Less(g.t, round, 3*movesEach, "stuck: %+v", unfinished[0])
		next := g.now().AddDate(0, 1, 1)
		for _, d := range unfinished {
			if d.InFlight() {
				g.end(d.ID, models.StatusCompleted, nil)
				next = g.now().Add(time.Minute)
			}
		}
		g.advance(next.Sub(g.now()))
	}
}

func (g *game) audit(t *testing.T) {
	runs := slices.DeleteFunc(g.rows(), func(d models.Decision) bool { return d.Outcome != models.Started })
	slices.SortStableFunc(runs, func(a, b models.Decision) int { return a.StartedAt.Compare(*b.StartedAt) })
	spent := map[string]int64{}
	for i, run := range runs {
		a, at := g.automations[run.AutomationID], *run.StartedAt
		open, today := 0, 0
		for _, earlier := range runs[:i] {
			since, running := at.Sub(*earlier.StartedAt), earlier.EndedAt.After(at)
			require.NotEqual(t, earlier.WorkflowID, run.WorkflowID)
			if window := a.SameSubjectMinutes; earlier.SubjectKey == run.SubjectKey && run.Attempt == 1 {
				require.True(t, window != nil && since >= time.Duration(*window)*time.Minute, "same subject")
			}
			if earlier.ScopeKey == run.ScopeKey {
				require.True(t, run.Attempt > 1 || since >= time.Duration(a.CooldownMinutes)*time.Minute, "cooldown")
				require.True(t, !running || a.WhileRunning == models.WhileAllow || !a.WhileRunning.Waits() && since >= rules.InFlightWindow, "overlap")
				require.True(t, earlier.AutomationID != a.ID || earlier.Seq < run.Seq, "order")
			}
			if earlier.AutomationID == a.ID && running {
				open++
			}
			if earlier.AutomationID == a.ID && since < 24*time.Hour {
				today++
			}
		}
		require.True(t, a.MaxConcurrentRuns == nil || open < *a.MaxConcurrentRuns, "concurrency")
		require.True(t, a.MaxRunsPerDay == nil || today < *a.MaxRunsPerDay, "daily cap")
		spent[models.Month(at)] += run.CostCents
	}
	for month, cents := range spent {
		charged, err := g.store.Spent(g.ctx, g.org.ID, month)
		require.NoError(t, err)
		require.Equal(t, cents, charged)
		require.True(t, g.org.MonthlyBudgetCents == nil || cents <= *g.org.MonthlyBudgetCents, "budget")
	}
	counts, err := g.store.CountDecisions(g.ctx, store.DecisionFilter{TeamID: g.team.ID})
	require.NoError(t, err)
	require.Zero(t, counts[models.Pending]+counts[models.Starting]+counts[models.Queued])
}
