package metrics

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
	"sluice/signature"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

func setup(t *testing.T, db testdb.Target) (*Metrics, *store.Store) {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: db.URL, Dir: db.Dir})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return New(s, func() bool { return true }), s
}

func get(t *testing.T, m *Metrics, path string) *httptest.ResponseRecorder {
	t.Helper()
	response := httptest.NewRecorder()
	m.Handler().ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	return response
}

func scrape(t *testing.T, m *Metrics) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for _, line := range regexp.MustCompile(`(?m)^(sluice_\S+) (\S+)$`).FindAllStringSubmatch(get(t, m, "/metrics").Body.String(), -1) {
		value, err := strconv.ParseFloat(line[2], 64)
		require.NoError(t, err)
		series[line[1]] = value
	}
	return series
}

func TestCounters(t *testing.T) {
	m, _ := setup(t, testdb.SQLite(t))
	m.Call(CallOK, 2*time.Millisecond)
	m.Call(models.CodeTooLarge, time.Minute)
	m.Answer("duplicate")
	m.Refusal(signature.Stale)
	m.Listener().Decided(models.Decision{Outcome: models.SuppressedCooldown})
	m.Listener().Decided(models.Decision{Outcome: models.Queued})
	m.Listener().RunEnded(models.Decision{Run: models.Run{RunStatus: models.StatusFailed}})

	series := scrape(t, m)
	require.Subset(t, series, map[string]float64{
		`sluice_calls_total{code="OK"}`:                         1,
		`sluice_calls_total{code="PAYLOAD_TOO_LARGE"}`:          1,
		`sluice_call_duration_seconds_bucket{le="0.005"}`:       1,
		`sluice_answers_total{answer="duplicate"}`:              1,
		`sluice_refusals_total{reason="stale"}`:                 1,
		`sluice_decisions_total{outcome="SUPPRESSED_COOLDOWN"}`: 1,
		`sluice_decisions_total{outcome="FAILED_TO_START"}`:     0,
		`sluice_runs_ended_total{status="FAILED"}`:              1,
	})
	require.NotContains(t, series, `sluice_decisions_total{outcome="QUEUED"}`)
}

func TestGaugesKeepWaitingEventsApartFromLateOnes(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		m, s := setup(t, db)
		ctx, now := t.Context(), models.Now()
		hoursAgo := func(n int) *time.Time { return new(now.Add(-time.Duration(n) * time.Hour)) }
		add := func(arrived *time.Time, outcome models.Outcome, due, started *time.Time) string {
			d := models.Decision{Row: models.NewRow(*arrived), DueAt: arrived}
			d.TicketID = d.ID
			_, err := s.InsertPending(ctx, []models.Decision{d})
			require.NoError(t, err)
			d.Outcome, d.DueAt, d.StartedAt = outcome, due, started
			require.NoError(t, s.SaveVerdict(ctx, d, models.Pending))
			return d.ID
		}
		expect := func(unfinished, hours float64) {
			t.Helper()
			series := scrape(t, m)
			require.Subset(t, series, map[string]float64{"sluice_unfinished_decisions": unfinished})
			require.InDelta(t, hours, series["sluice_oldest_unfinished_seconds"]/3600, 0.2)
		}

		add(hoursAgo(50), models.Queued, nil, nil)
		add(hoursAgo(50), models.Queued, hoursAgo(-1), nil)
		run := add(hoursAgo(50), models.Starting, &now, hoursAgo(50))
		require.NoError(t, s.MarkStarted(ctx, run, now))
		require.NoError(t, s.SaveRunStatus(ctx, run, models.StatusNoWorker))
		expect(0, 0)
		add(hoursAgo(50), models.Starting, hoursAgo(1), hoursAgo(1))
		expect(1, 1)
		add(hoursAgo(50), models.Queued, hoursAgo(2), nil)
		expect(2, 2)
		add(hoursAgo(3), models.Pending, hoursAgo(-1), nil)
		expect(3, 3)
		require.Subset(t, scrape(t, m), map[string]float64{"sluice_queued_decisions": 3, "sluice_runs_without_worker": 1, "sluice_database_up": 1})
	})
}

func TestWithoutTheDatabaseItsGaugesAreLeftOut(t *testing.T) {
	m, s := setup(t, testdb.SQLite(t))
	require.NoError(t, s.Close())
	series := scrape(t, m)
	require.Subset(t, series, map[string]float64{"sluice_database_up": 0, "sluice_temporal_up": 1})
	require.NotContains(t, series, "sluice_oldest_unfinished_seconds")
}

func TestProfilesLeaveOutTheCommandLine(t *testing.T) {
	m, _ := setup(t, testdb.SQLite(t))
	require.Equal(t, http.StatusOK, get(t, m, "/debug/pprof/heap").Code)
	require.Equal(t, http.StatusNotFound, get(t, m, "/debug/pprof/cmdline").Code)
}

// An alert on a series that does not exist never fires, and promtool cannot know.
func TestTheExampleAlertsNameRealMetrics(t *testing.T) {
	m, _ := setup(t, testdb.SQLite(t))
	rules, err := os.ReadFile("../../examples/alerts.yml")
	require.NoError(t, err)
	names := regexp.MustCompile(`sluice_\w+`).FindAllString(string(rules), -1)
	require.NotEmpty(t, names)
	page := get(t, m, "/metrics").Body.String()
	for _, name := range names {
		require.Contains(t, page, "# TYPE "+name+" ")
	}
}
