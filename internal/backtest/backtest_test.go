package backtest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/backtest"
	"sluice/internal/rules"
	"sluice/models"
)

func TestReplay(t *testing.T) {
	type changes = map[int]models.Outcome
	const inFlight = models.SuppressedInFlight
	older := func(settings string) func(*backtest.Setup) {
		return func(s *backtest.Setup) {
			other := ruleOf(t, "other", settings)
			s.Rules, s.Saved["other"] = append([]*rules.Rule{other}, s.Rules...), &other.AutomationSpec
		}
	}
	younger := func(s *backtest.Setup) {
		other := ruleOf(t, "other", "")
		s.Rules, s.Saved["other"] = append(s.Rules, other), &other.AutomationSpec
	}
	capped := func(cents int64) func(*backtest.Setup) {
		return func(s *backtest.Setup) { s.Budgets = []rules.Budget{{OrganizationID: "org", CapCents: cents}} }
	}
	again := func(attempt int) func(*models.Decision) {
		return func(d *models.Decision) { d.TicketID, d.FirstSeq, d.Attempt = "000001", new(int64(2)), attempt }
	}
	onLevel := func(level string) string {
		return `"filters":{"match":[{"pointer":"/level","op":"eq","value":"` + level + `"}]}`
	}
	for _, c := range []struct {
		name, draft string
		setup       func(*backtest.Setup)
		rows        []row
		want        changes
	}{
		{
			name: "an unchanged draft changes nothing", want: changes{},
			rows: []row{{subject: "a", lasted: 5}, {at: 1, was: inFlight}, {at: 6, subject: "a", was: models.SuppressedSameSubject}, {at: 7}},
		},
		{
			name: "a cooldown counts from replayed runs only", draft: `"cooldownMinutes":10`,
			rows: []row{{}, {at: 6}, {at: 12}, {at: 13, scope: "b"}}, want: changes{1: models.SuppressedCooldown},
		},
		{
			name: "the daily cap rolls", draft: `"maxRunsPerDay":2`,
			rows: []row{{}, {at: 1}, {at: 2}, {at: 1440}}, want: changes{2: models.SuppressedDailyCap},
		},
		{
			name: "runs from before since count", draft: `"cooldownMinutes":10`,
			rows: []row{{at: -9000, subject: "a"}, {at: -5}, {at: 1}, {at: 20, subject: "a"}},
			want: changes{2: models.SuppressedCooldown, 3: models.SuppressedSameSubject},
		},
		{
			name: "another automation's runs count, from when they started", setup: older(`"filters":{"eventTypes":["other"]}`),
			rows: []row{{by: "other", eventType: "other", subject: "a", waited: 5, lasted: 5}, {at: 1}, {at: 2, subject: "a"}, {at: 6}, {at: 10}},
			want: changes{2: models.SuppressedSameSubject, 3: inFlight},
		},
		{
			name: "a queue drains in order", draft: `"whileRunning":"queue"`,
			rows: []row{{lasted: 10}, {at: 1, was: inFlight}, {at: 2, was: inFlight}, {at: 25, lasted: -1}, {at: 26}},
			want: changes{1: models.Started, 2: models.Started, 4: models.Queued},
		},
		{
			name: "latest keeps the last", draft: `"whileRunning":"latest"`,
			rows: []row{{lasted: 10}, {at: 1, was: inFlight}, {at: 2, was: inFlight}},
			want: changes{1: models.SuppressedSuperseded, 2: models.Started},
		},
		{
			name: "replace cancels the open run", draft: `"whileRunning":"replace"`,
			rows: []row{{lasted: -1}, {at: 1, was: inFlight}}, want: changes{1: models.Started},
		},
		{
			name: "concurrency holds across scopes", draft: `"maxConcurrentRuns":1`,
			rows: []row{{scope: "a", lasted: 5}, {at: 1, scope: "b", lasted: -1}, {at: 2, scope: "c"}}, want: changes{2: models.Queued},
		},
		{
			name: "onLimit waits for the cooldown, and a cancel ends the wait", draft: `"cooldownMinutes":10,"onLimit":"queue"`,
			rows: []row{{}, {at: 1}, {at: 2, subject: "a"}, {at: 15, subject: "a", by: "other", eventType: "resolved", was: models.SuppressedNoRun}},
			want: changes{2: models.SuppressedResolved},
		},
		{name: "the budget runs out", setup: capped(25), rows: []row{{}, {at: 1}, {at: 2}}, want: changes{2: models.SuppressedBudget}},
		{name: "a budget that others spent stays spent", setup: capped(1000), rows: []row{{}, {at: 1, was: models.SuppressedBudget}}, want: changes{}},
		{
			name: "a mapped value can be judged", draft: onLevel("low"),
			rows: []row{{level: "low"}, {at: 1, level: "high"}, {at: 2}}, want: changes{1: backtest.Ignored, 2: backtest.Unknown},
		},
		{
			name: "a refused payload", draft: `"filters":{"fields":{"level":"/level"}}`,
			rows: []row{{level: "high", lasted: 9}, {at: 1, level: "low", was: inFlight}}, want: changes{0: models.FailedToStart, 1: models.Started},
		},
		{
			name: "an own scope needs its values", draft: `"scopePointer":"/level"`,
			rows: []row{{level: "a", lasted: 9}, {at: 1, level: "b", was: inFlight}, {at: 2, level: "a", was: inFlight}, {at: 3}},
			want: changes{1: models.Started, 3: backtest.Unknown},
		},
		{name: "an older automation shadows", setup: older(""), rows: []row{{by: "other"}, {at: 1}}, want: changes{1: backtest.Shadowed}},
		{name: "a younger one loses its event", setup: younger, rows: []row{{by: "other"}}, want: changes{0: models.Started}},
		{name: "a younger one gains it", draft: onLevel("low"), setup: younger, rows: []row{{level: "high"}}, want: changes{0: backtest.Shadowed}},
		{
			name: "an event decided again runs once", draft: `"whileRunning":"allow","sameSubjectMinutes":0,"maxRunsPerDay":2`,
			rows: []row{{lasted: 5}, {at: 1, was: inFlight}, {at: 9, change: again(1)}, {at: 20, change: again(2)}}, want: changes{1: models.Started},
		},
		{
			name: "a draft that cancels", draft: `"action":"cancel","filters":{"eventTypes":["resolved"]}`,
			rows: []row{
				{by: "other", subject: "a", lasted: 9},
				{at: 1, subject: "a", eventType: "resolved", was: models.RunSignalled},
				{at: 2, subject: "a", eventType: "resolved", was: models.RunSignalled},
			},
			want: changes{1: models.RunCancelled, 2: models.SuppressedNoRun},
		},
		{
			name: "the repository's switch", setup: func(s *backtest.Setup) { s.RepositoryOff = true },
			rows: []row{{}}, want: changes{0: models.SuppressedPrecondition},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			setup := setupOf(t, c.draft)
			if c.setup != nil {
				c.setup(&setup)
			}
			require.Equal(t, c.want, changesOf(t, run(t, setup, decisionsOf(c.rows))))
		})
	}
}

func TestChangesAreCountedInFullAndListedInPart(t *testing.T) {
	result := run(t, setupOf(t, `"maxRunsPerDay":1`), decisionsOf(make([]row, 500)))
	require.Equal(t, map[models.Outcome]int{models.Started: 1, models.SuppressedDailyCap: 499}, result.Outcomes)
	require.Equal(t, 499, result.Changed)
	require.Len(t, result.Changes, backtest.MaxChanges)
}

func TestAReadErrorIsReturned(t *testing.T) {
	broken := errors.New("the database went away")
	_, err := backtest.Run(setupOf(t, ""), func(yield func(models.Decision, error) bool) { yield(models.Decision{}, broken) })
	require.ErrorIs(t, err, broken)
}

func TestEveryEventEndsOnceRunsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		draft := fmt.Sprintf(`"whileRunning":%q,"onLimit":%q,"cooldownMinutes":%s,"maxRunsPerDay":%s,"maxConcurrentRuns":%s,"sameSubjectMinutes":%s`,
			pick("suppress", "allow", "queue", "latest", "replace"), pick("suppress", "queue"),
			pick("0", "4"), pick("null", "3"), pick("null", "1", "2"), pick("null", "0", "3"))
		rows, alerts := make([]row, rapid.IntRange(1, 40).Draw(t, "rows")), 0
		for i := range rows {
			rows[i] = row{at: i, subject: pick("", "", "a", "b"), scope: pick("x", "y", "z"), lasted: rapid.IntRange(0, 9).Draw(t, "lasted")}
			switch pick("mine", "mine", "mine", "other", "resolved") {
			case "other":
				rows[i].by, rows[i].eventType, rows[i].waited = "other", "other", rapid.IntRange(0, 3).Draw(t, "waited")
			case "resolved":
				rows[i].by, rows[i].eventType, rows[i].was = "other", "resolved", models.RunCancelled
			default:
				alerts++
			}
		}
		result := run(t, setupOf(t, draft), decisionsOf(rows))
		require.NotContains(t, result.Outcomes, models.Queued)
		for _, count := range result.Outcomes {
			alerts -= count
		}
		require.Zero(t, alerts)
	})
}

// Runs take longer than events take to arrive, so the lines grow with the rows.
func BenchmarkRun(b *testing.B) {
	for _, count := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			rows := make([]row, count)
			for i := range rows {
				rows[i] = row{at: i / 100, scope: fmt.Sprint(i % 50), lasted: 3}
			}
			setup, decisions := setupOf(b, `"whileRunning":"queue","maxConcurrentRuns":10`), decisionsOf(rows)
			for b.Loop() {
				require.Equal(b, count, run(b, setup, decisions).Outcomes[models.Started])
			}
		})
	}
}
