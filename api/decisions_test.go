package api

import (
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/store"
	"sluice/models"
)

func (tm team) decisionPath(id string) string { return tm.path + "/decisions/" + id }

func TestEachFilterNarrowsTheHistory(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		w.newTeam().decided("a", models.SuppressedCooldown)
		plain, odd, run := tm.decided("a", models.SuppressedCooldown), tm.decided("ünusual id", models.FailedToStart), tm.run(models.StatusFailed)
		shown := tm.member.get(tm.decisionPath(odd)).ok()

		for query, want := range map[string][]string{
			"": {run, odd, plain}, "endpointId=" + tm.endpoint: {run, odd, plain}, "endpointId=none": {}, "automationId=none": {},
			"outcome=SUPPRESSED_COOLDOWN": {plain}, "outcome=STARTED,FAILED_TO_START": {run, odd}, "runStatus=FAILED": {run},
			"eventId=a": {plain}, "eventId=" + url.QueryEscape("ünusual id"): {odd}, "eventId=" + shown.text("eventId"): {odd},
			"subject=about+a": {plain}, "since=" + shown.text("createdAt"): {run, odd}, "until=" + shown.text("createdAt"): {plain},
		} {
			require.Equal(t, want, tm.member.get(tm.path+"/decisions?"+query).column("id"), query)
		}
		require.Contains(t, tm.member.get(tm.decisionPath(run)).text("temporalUrl"), "https://temporal.example.com/")
	})
}

func TestADecisionShowsNullForWhatItLacks(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		shown := decode[object](tm.member.get(tm.decisionPath(tm.decided("a", models.SuppressedCooldown))).ok())
		require.Subset(t, shown, object{"workflowId": nil, "runStatus": nil, "temporalUrl": nil, "liftsAt": nil, "retriedAt": nil})
		require.Subset(t, shown["facts"], object{"time": nil})
	})
}

func TestDecideAgainTakesAnEventOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.lead.post(tm.decisionPath(tm.run(models.StatusRunning))+"/retry", nil).fails(http.StatusConflict, models.CodeConflict)
		old := tm.decided("a", models.SuppressedBudget)
		retry := tm.decisionPath(old) + "/retry"

		w.admin.patch("/organizations/"+tm.org, object{"monthlyBudgetCents": 0}).ok()
		tm.lead.post(retry, nil).fails(http.StatusConflict, models.CodeBudgetExceeded)
		w.admin.patch("/organizations/"+tm.org, object{"monthlyBudgetCents": nil}).ok()
		tm.lead.patch(tm.automationPath(), object{"targetConnectionId": tm.connection}).ok()
		for path, field := range map[string]string{tm.automationPath(): "enabled", tm.endpointPath(): "enabled", tm.connectionPath(): "active"} {
			tm.lead.patch(path, object{field: false}).ok()
			tm.lead.post(retry, nil).is(http.StatusConflict)
			tm.lead.patch(path, object{field: true}).ok()
		}
		tm.lead.get(tm.decisionPath(old)).has(`{"retriedAt": null}`)

		statuses := make([]int, 8)
		var racing sync.WaitGroup
		for i := range statuses {
			racing.Go(func() { statuses[i] = tm.lead.post(retry, nil).status })
		}
		racing.Wait()
		require.Equal(t, map[int]int{200: 1, 409: 7}, tallyOf(statuses))
		require.Equal(t, []string{"PENDING", "SUPPRESSED_BUDGET"}, tm.lead.get(tm.path+"/decisions?eventId=a").column("outcome"))
		require.NotEmpty(t, tm.lead.get(tm.decisionPath(old)).text("retriedAt"))
		require.Equal(t, []string{old}, tm.lead.get(tm.path+"/audit?entity=Decision").column("entityId"))
	})
}

func TestABulkRetryGoesOldestFirstAndEnds(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		bulk := tm.path + "/decisions/retry"
		for _, id := range []string{"a", "b", "c", "d"} {
			tm.decided(id, models.SuppressedCooldown)
		}
		tm.decided("superseded", models.SuppressedSuperseded)
		tm.decided("resolved", models.SuppressedResolved)
		tm.run(models.StatusFailed)
		orphan := tm
		orphan.automation = tm.template
		orphan.decided("its automation is gone", models.FailedToStart)

		tm.lead.post(bulk, object{"dryRun": true}).ok().
			has(`{"matched": 5, "retried": 0, "remaining": 5, "byOutcome": {"SUPPRESSED_COOLDOWN": 4, "FAILED_TO_START": 1}}`)
		tm.lead.post(bulk, object{"outcome": "SUPPRESSED_SUPERSEDED"}).ok().has(`{"matched": 0, "retried": 0}`)
		tm.lead.post(bulk, object{"cursor": "nonsense"}).invalid("cursor")

		first := tm.lead.post(bulk, object{"limit": 2}).ok().has(`{"matched": 5, "retried": 2, "remaining": 3}`)
		pending := tm.lead.get(tm.path + "/decisions?outcome=PENDING")
		require.Equal(t, []string{"b", "a"}, pending.column("eventId"))

		// The new rows are suppressed again before the next call, which must not take them.
		for _, id := range pending.column("id") {
			require.NoError(t, w.store.SaveVerdict(t.Context(), models.Decision{Row: models.Row{ID: id}, Outcome: models.SuppressedCooldown}, models.Pending))
		}
		last := tm.lead.post(bulk, object{"cursor": first.text("nextCursor")}).ok().
			has(`{"matched": 3, "retried": 2, "skipped": 1, "remaining": 0, "nextCursor": null}`)
		require.Len(t, decode[manage.BulkProgress](last).SkippedBecause, 1)
		require.Equal(t, []string{"d", "c"}, tm.lead.get(tm.path+"/decisions?outcome=PENDING").column("eventId"))
	})
}

func TestOrdersNeedARunInTheRightState(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		completed := tm.decisionPath(tm.run(models.StatusCompleted))
		for _, order := range []string{"cancel", "approve", "reject", "rerun"} {
			tm.lead.post(completed+"/run/"+order, nil).fails(http.StatusConflict, models.CodeConflict)
		}
		require.Empty(t, tm.lead.get(tm.path+"/audit?entity=Decision").column("id"))

		waiting := tm.decisionPath(tm.run(models.StatusAwaitingApproval))
		approval := decode[models.Decision](tm.lead.post(waiting+"/run/approve", nil).ok().has(`{"runStatus": "RUNNING"}`)).Approvals[0]
		require.Equal(t, []any{models.Approved, tm.lead.id}, []any{approval.Verdict, approval.DecidedBy})
		tm.lead.post(waiting+"/run/reject", nil).is(http.StatusConflict)

		running := tm.run(models.StatusRunning)
		tm.lead.post(tm.decisionPath(running)+"/run/cancel", nil).ok()
		stored, err := w.store.Decision(t.Context(), running)
		require.NoError(t, err)
		require.True(t, stored.CancelDue)

		rerun := tm.decisionPath(tm.run(models.StatusTimedOut)) + "/run/rerun"
		for _, refused := range []object{{"level": "medium"}, {"description": "forged"}, {"repo": tm.connection}} {
			tm.lead.post(rerun, object{"inputs": refused}).invalid("inputs")
		}
		tm.lead.post(rerun, object{"inputs": object{"level": "high"}}).ok().has(`{"attempt": 2, "outcome": "PENDING"}`)
		require.Equal(t, []string{"rerun", "cancel", "approve"}, tm.lead.get(tm.path+"/audit?entity=Decision").column("action"))
	})
}

func TestOutcomeCountsSumATeamsEndpoints(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, hour := w.newTeam(), w.now().Truncate(time.Hour).Add(-time.Hour)
		count := func(teamID, endpointID string, kind models.ActivityKind, n int64) models.ActivityCount {
			return models.ActivityCount{TeamID: teamID, EndpointID: endpointID, Hour: hour, Kind: kind, Label: "STARTED", Count: n}
		}
		require.NoError(t, w.store.AddActivity(t.Context(), []models.ActivityCount{
			count(tm.id, "a", models.ActivityOutcome, 1), count(tm.id, "b", models.ActivityOutcome, 2),
			count(tm.id, "a", models.ActivityAnswer, 4), count("another", "c", models.ActivityOutcome, 8),
		}))
		actor, err := w.deps.Manage.Authenticate(t.Context(), tm.member.token)
		require.NoError(t, err)
		for endpointID, want := range map[string]int64{"": 3, "b": 2} {
			got, err := w.deps.Manage.OutcomeCounts(t.Context(), actor, tm.id, endpointID, manage.Period{})
			require.NoError(t, err)
			require.Equal(t, []store.OutcomeCount{{Hour: hour, Outcome: models.Started, Count: want}}, got)
		}
	})
}
