package tally

import (
	"context"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

var (
	source = Source{TeamID: "team", EndpointID: "endpoint"}
	noon   = time.Date(2027, time.January, 2, 12, 0, 0, 0, time.UTC)
)

func eachStore(t *testing.T, test func(t *testing.T, s *store.Store)) {
	t.Helper()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		s, err := store.Open(t.Context(), store.Config{URL: db.URL, Dir: db.Dir})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, s.Close()) })
		test(t, s)
	})
}

// stored returns one hour's counts by label.
func stored(t *testing.T, s *store.Store, hour time.Time) map[string]int64 {
	t.Helper()
	rows, err := s.Activity(t.Context(), source.TeamID, source.EndpointID, hour, hour.Add(time.Minute))
	require.NoError(t, err)
	counts := map[string]int64{}
	for _, row := range rows {
		counts[row.Label] += row.Count
	}
	return counts
}

func TestCountsAddUpByTheHourAndSurviveAFailedFlush(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		tally := New(s)
		add := func(after time.Duration) { tally.Add(source, noon.Add(after), models.ActivityAnswer, "duplicate", "") }
		add(0)
		require.NoError(t, tally.Flush(t.Context()))
		add(time.Minute)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		require.Error(t, tally.Flush(cancelled))
		add(59 * time.Minute)
		add(time.Hour)
		require.NoError(t, tally.Flush(t.Context()))

		require.Equal(t, map[string]int64{"duplicate": 3}, stored(t, s, noon))
		require.Equal(t, map[string]int64{"duplicate": 1}, stored(t, s, noon.Add(time.Hour)))
	})
}

func TestTheLimitOnTypesHoldsAcrossProcesses(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		for _, types := range [][2]int{{0, 30}, {20, 70}, {100, 300}} {
			tally := New(s)
			for n := types[0]; n < types[1]; n++ {
				tally.Add(source, noon, models.ActivityIgnored, strconv.Itoa(n), "a filter")
			}
			require.LessOrEqual(t, len(tally.counts), MaxIgnoredTypes+1)
			require.NoError(t, tally.Flush(t.Context()))
		}
		counts := stored(t, s, noon)
		require.Len(t, counts, MaxIgnoredTypes+1)
		require.Equal(t, []int64{1, 2, 220}, []int64{counts["0"], counts["20"], counts[OtherTypes]})
	})
}
