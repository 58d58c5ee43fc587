package store

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/testdb"
	"sluice/models"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func TestFiltersAgreeWithAPlainLoop(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		s, err := Open(t.Context(), Config{URL: db.URL, Dir: db.Dir})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, s.Close()) })
		r, start := rand.New(rand.NewPCG(1, 2)), models.Now()
		minute := func(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

		rows := make([]models.Decision, 200)
		for i := range rows {
			d := &rows[i]
			// Several rows share each time, so that the order has ties to break.
			d.Row, d.TicketID = models.NewRow(minute(i/5)), fmt.Sprint(i)
			d.TeamID, d.EndpointID, d.AutomationID = oneOf(r, "t", "t", "u"), oneOf(r, "e", "f"), oneOf(r, "a", "b")
			d.EventID, d.SubjectKey = oneOf(r, "1", "2", "3"), oneOf(r, "x", "y", "z")
			if d.Outcome = oneOf(r, models.Started, models.Started, models.Queued, models.FailedToStart); d.Outcome == models.Started {
				d.RunStatus = oneOf(r, models.StatusCompleted, models.StatusFailed)
			}
			d.RetriedAt = oneOf(r, nil, nil, &start)
			require.NoError(t, insert(t.Context(), s, d))
		}

		for range 150 {
			f := DecisionFilter{
				TeamID: "t", EndpointID: oneOf(r, "", "", "e"), AutomationID: oneOf(r, "", "", "a"), Live: oneOf(r, false, true),
				Outcomes:  oneOf(r, nil, nil, []models.Outcome{models.Queued}, []models.Outcome{models.Started, models.FailedToStart}),
				RunStatus: oneOf(r, "", "", "", models.StatusCompleted, models.StatusFailed),
				EventIDs:  oneOf(r, nil, nil, nil, []string{"1", "2", "1"}), Subjects: oneOf(r, nil, nil, []string{"x", "y"}),
				Since: oneOf(r, time.Time{}, minute(10)), Until: oneOf(r, time.Time{}, minute(30)),
			}
			var want, got []string
			counts := map[models.Outcome]int64{}
			for _, d := range rows {
				if matches(f, d) {
					want = append(want, d.ID)
					counts[d.Outcome]++
				}
			}
			paging := Paging{Limit: 17, OldestFirst: oneOf(r, false, true)}
			for more := true; more; more = paging.Cursor != "" {
				page, err := s.Decisions(t.Context(), f, paging)
				require.NoError(t, err)
				for _, d := range page.Items {
					got = append(got, d.ID)
				}
				paging.Cursor = page.NextCursor
			}
			if !paging.OldestFirst {
				slices.Reverse(got)
			}
			require.Equal(t, want, got, "%+v", f)
			counted, err := s.CountDecisions(t.Context(), f)
			require.NoError(t, err)
			require.Equal(t, counts, counted, "%+v", f)
		}
	})
}

func matches(f DecisionFilter, d models.Decision) bool {
	return d.TeamID == f.TeamID &&
		(f.EndpointID == "" || d.EndpointID == f.EndpointID) &&
		(f.AutomationID == "" || d.AutomationID == f.AutomationID) &&
		(f.RunStatus == "" || d.RunStatus == f.RunStatus) &&
		(f.Outcomes == nil || slices.Contains(f.Outcomes, d.Outcome)) &&
		(f.EventIDs == nil || slices.Contains(f.EventIDs, d.EventID)) &&
		(f.Subjects == nil || slices.Contains(f.Subjects, d.SubjectKey)) &&
		!d.CreatedAt.Before(f.Since) && (f.Until.IsZero() || d.CreatedAt.Before(f.Until)) &&
		(!f.Live || d.RetriedAt == nil)
}
