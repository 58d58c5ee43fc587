package dashboard

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/testdb"
	"sluice/models"
)

// BenchmarkPages times the heaviest pages of a team with 1,000 endpoints, 100 automations on one of
// them, and a month of hourly counts for 20 of them. A large ledger is for make bench to time.
func BenchmarkPages(b *testing.B) {
	for name, open := range map[string]func(testing.TB) testdb.Target{"sqlite": testdb.SQLite, "postgres": testdb.Postgres} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, open(b))
			d := w.crowd()
			for _, page := range []option{
				{"", "overview"},
				{"/decisions", "history"},
				{"/decisions?hours=720", "history of a month"},
				{"/decisions/" + d.ID, "decision"},
				{"/endpoints", "endpoints"},
				{"/endpoints/" + d.EndpointID, "endpoint"},
				{"/automations", "automations"},
				{"/automations/" + d.AutomationID, "automation"},
				{"/audit", "audit"},
			} {
				b.Run(page.Label, func(b *testing.B) {
					for b.Loop() {
						require.Equal(b, http.StatusOK, w.admin.get(w.at(page.Value)).Code)
					}
				})
			}
		})
	}
}

// crowd fills the team, and returns one of its decisions.
func (w *world) crowd() models.Decision {
	var e manage.Endpoint
	var counts []models.ActivityCount
	for i := range 1000 {
		e = w.endpoint("Endpoint " + strconv.Itoa(i))
		for hour := 0; i >= 980 && hour < 720; hour++ {
			for _, kind := range []models.ActivityKind{models.ActivityAnswer, models.ActivityOutcome} {
				for _, outcome := range []models.Outcome{models.Started, models.SuppressedCooldown} {
					counts = append(counts, models.ActivityCount{
						TeamID: w.team.ID, EndpointID: e.ID, Hour: lastHours(hour + 1).Since, Kind: kind, Label: string(outcome), Count: 35,
					})
				}
			}
		}
	}
	require.NoError(w.t, w.store.AddActivity(w.t.Context(), counts))
	for range 100 {
		w.automation(e, onEveryEvent)
	}
	for i := range 50 {
		w.decide(e, object{"type": "alert", "id": strconv.Itoa(i)})
	}
	return w.decide(e, object{"type": "alert"})
}
