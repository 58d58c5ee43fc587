package dashboard

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/models"
)

func TestADecisionSaysWhatBlockedItAndUntilWhen(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		e := w.endpoint("Monitoring")
		w.automation(e, strings.Replace(onEveryEvent, "{", `{"cooldownMinutes": 30,`, 1))
		first := w.decide(e, object{"type": "alert", "id": "1", "subject": "disk full on db-1"})
		second := w.decide(e, object{"type": "alert", "id": "2", "subject": "disk full on db-2"})

		page := w.admin.get(models.DecisionPath(w.team.ID, second.ID))
		require.Contains(t, page.text("outcome"), "within the cooldown of 30 minutes")
		require.Contains(t, page.text("outcome"), "disk full on db-1")
		require.Contains(t, page.text("outcome"), second.LiftsAt.UTC().Format("15:04:05 UTC"))
		require.Contains(t, page.Body.String(), models.DecisionPath(w.team.ID, first.ID))

		for query, wanted := range map[string]string{
			"outcome=STARTED": "db-1", "subject=disk+full+on+db-2": "db-2", "eventId=1&hours=24": "db-1", "runStatus=RUNNING": "db-1",
			"until=2001-01-01T00:00": "No decision matches",
		} {
			found := w.admin.get(w.at("/decisions?" + query)).text("live")
			require.Contains(t, found, wanted, query)
			require.LessOrEqual(t, strings.Count(found, "disk full"), 1, query)
		}
	})
}

func TestTheOverviewSaysWhyNothingRan(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		e := w.endpoint("Monitoring")
		w.automation(e, strings.Replace(onEveryEvent, "*", "alert", 1))
		_, err := w.send(e, "not the endpoint's secret", object{"type": "alert"})
		require.Error(t, err)
		_, err = w.send(e, e.Secret, object{"id": "untyped"})
		require.Error(t, err)
		_, err = w.send(e, e.Secret, object{"type": "heartbeat"})
		require.NoError(t, err)

		for _, text := range []string{w.admin.get(w.at("")).text("obstacles"), w.admin.get(w.at("/endpoints/" + e.ID)).text("activity")} {
			for _, cause := range []string{"Wrong signature", "No event type", "heartbeat", "Every event: eventTypes"} {
				require.Contains(t, text, cause)
			}
		}
		require.NotContains(t, w.admin.get(teamPath(w.newTeam("Payments").ID)).text("main"), "heartbeat")
	})
}

func TestABulkRetryTakesWhatItPreviewed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		e := w.endpoint("Monitoring")
		w.automation(e, onEveryEvent)
		const suppressed = bulkBatch + 2
		for i := range suppressed + 1 {
			w.decide(e, object{"type": "alert", "id": strconv.Itoa(i)})
		}
		require.Contains(t, w.admin.get(w.at("/decisions")).text("live"), "Older")

		preview := w.admin.get(w.at("/decisions/retry?outcome=SUPPRESSED_IN_FLIGHT"))
		require.Contains(t, preview.text("bulk"), "102 events would be decided again")
		late := w.decide(e, object{"type": "alert", "id": "late"})

		page := preview.submit("bulk").is(http.StatusOK)
		require.Contains(t, page.text("bulk"), "100 decided again, 0 skipped, 2 to go.")
		require.Contains(t, page.submit("bulk").text("bulk"), "102 decided again, 0 skipped.")
		late, err := w.store.Decision(t.Context(), late.ID)
		require.NoError(t, err)
		require.Nil(t, late.RetriedAt)
	})
}

func TestEveryOutcomeAndStatusHasWords(t *testing.T) {
	for _, o := range models.Outcomes() {
		require.Contains(t, outcomes, o)
	}
	for _, s := range models.RunStatuses() {
		require.Contains(t, statuses, s)
	}
}

func TestAChartStacksItsCounts(t *testing.T) {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	c := newChart(manage.Period{Since: start, Until: start.Add(4 * time.Hour)}, outcomeSeries, []tick{
		{start, good, 1}, {start.Add(3 * time.Hour), good, 10}, {start.Add(3 * time.Hour), bad, 30}, {start.Add(4 * time.Hour), good, 99},
	}, nil)
	require.Equal(t, int64(40), c.Top)
	require.Equal(t, int64(11), c.Series[0].Total)
	require.Len(t, c.Bars, 2)
	require.Equal(t, []block{{75, 25, good}, {0, 75, bad}}, c.Bars[1].Blocks)
	require.Equal(t, []string{"00:00", "01:00", "02:00", "03:00", "04:00 UTC"}, c.Ticks)
}
