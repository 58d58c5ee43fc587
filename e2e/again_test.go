package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	sdk "go.temporal.io/sdk/client"

	"sluice/internal/manage"
	"sluice/internal/server"
	"sluice/models"
	"sluice/workflows"
)

func (a *app) decisionPath(d models.Decision, rest string) string {
	return a.team("/decisions/" + d.ID + rest)
}

// retry is Decide again. The new decision may still be pending.
func (a *app) retry(d models.Decision) models.Decision {
	a.t.Helper()
	return call[models.Decision](a, http.MethodPost, a.decisionPath(d, "/retry"), nil)
}

func TestGuardsExplainThemselvesAndDecideAgainPassesThem(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(holdWorkflow, nil, object{"cooldownMinutes": 5, "maxRunsPerDay": 1})
		run := d.decide(pushEvent(1), models.Started)
		automation := a.team("/automations/" + run.AutomationID)
		event := with(pushEvent(2), object{"msg": "as recorded"})
		stopped := d.decide(event, models.SuppressedCooldown)
		require.Equal(t, run.StartedAt.Add(5*time.Minute), *stopped.LiftsAt)

		for _, step := range []struct {
			lift    func()
			outcome models.Outcome
		}{
			{func() { a.patch(automation, object{"cooldownMinutes": 0}) }, models.SuppressedInFlight},
			{func() { a.finish(run, ""); a.awaitIdle() }, models.SuppressedDailyCap},
			{func() { a.patch(automation, object{"maxRunsPerDay": nil}) }, models.Started},
		} {
			require.Equal(t, &run.ID, stopped.BlockedBy)
			require.NotEmpty(t, stopped.Reason)
			step.lift()
			old := stopped
			stopped = a.awaitOutcome(a.retry(old).ID, step.outcome)
			require.NotNil(t, a.decision(old.ID).RetriedAt)
			require.Equal(t, models.CodeConflict, a.refusal(http.MethodPost, a.decisionPath(old, "/retry"), nil).Code)
			require.True(t, d.post(event).Duplicate)
		}
		require.Contains(t, a.runInput(stopped), `"msg":"as recorded"`)
		require.Equal(t, models.CodeConflict, a.refusal(http.MethodPost, a.decisionPath(stopped, "/retry"), nil).Code)

		blocked := d.decide(pushEvent(3), models.SuppressedInFlight)
		a.patch(d.path(""), object{"enabled": false})
		require.Equal(t, models.CodeEndpointDisabled, a.refusal(http.MethodPost, a.decisionPath(blocked, "/retry"), nil).Code)
		a.requireRuns(2)
	})
}

func TestBacktestPredictsWhatABulkRetryThenDoes(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(quickWorkflow, object{"whileRunning": "allow"}, object{"maxRunsPerDay": 1})
		automation := d.decide(numbered("0"), models.Started).AutomationID
		for i := 1; i <= 7; i++ {
			d.decide(numbered(strconv.Itoa(i)), models.SuppressedDailyCap)
		}
		backtest := func(draft object) manage.BacktestResult {
			return call[manage.BacktestResult](a, http.MethodPost, a.team("/automations/backtest"), object{"automationId": automation, "automation": draft})
		}
		unrecorded := object{"endpointId": d.ID, "eventTypes": []string{"*"}, "match": []object{{"pointer": "/new", "op": "exists"}}}
		require.Equal(t, map[models.Outcome]int{"unknown": 8}, backtest(object{"filters": unrecorded}).Outcomes)
		raised := object{"maxRunsPerDay": 6}
		predicted := backtest(raised)
		require.Equal(t, 5, predicted.Changed)
		require.Len(t, d.rows(), 8, "a backtest writes nothing")

		a.patch(a.team("/automations/"+automation), raised)
		request := object{"outcome": models.SuppressedDailyCap, "limit": 3}
		require.EqualValues(t, 7, call[manage.BulkProgress](a, http.MethodPost, a.team("/decisions/retry"), with(request, object{"dryRun": true})).Matched)
		var remaining []int64
		for cursor := new(""); cursor != nil; {
			progress := call[manage.BulkProgress](a, http.MethodPost, a.team("/decisions/retry"), with(request, object{"cursor": *cursor}))
			remaining, cursor = append(remaining, progress.Remaining), progress.NextCursor
		}
		require.Equal(t, []int64{4, 1, 0}, remaining)

		retried := a.awaitIdle()[8:]
		require.Equal(t, map[models.Outcome]int{models.Started: 5, models.SuppressedDailyCap: 2}, countOutcomes(retried))
		for i, change := range predicted.Changes {
			require.Equal(t, []any{change.EventID, change.Would}, []any{retried[i].EventID, retried[i].Outcome})
		}
	})
}

func TestARunThatEndedBadlyIsRerunWithCorrections(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(holdWorkflow, nil, nil)
		event := with(numbered("1"), object{"msg": "typo"})
		first := d.decide(event, models.Started)
		rerun := func(old models.Decision, body any) models.Decision {
			return a.awaitOutcome(call[models.Decision](a, http.MethodPost, a.decisionPath(old, "/run/rerun"), body).ID, models.Started)
		}
		require.Equal(t, models.CodeConflict, a.refusal(http.MethodPost, a.decisionPath(first, "/run/rerun"), nil).Code)
		a.finish(first, "it broke")
		a.awaitStatus(first.ID, models.StatusFailed)
		for _, inputs := range []object{{"msg": 5}, {"description": "my own"}} {
			require.Contains(t, a.refusal(http.MethodPost, a.decisionPath(first, "/run/rerun"), object{"inputs": inputs}).Fields, "inputs")
		}

		second := rerun(first, object{"inputs": object{"msg": "corrected"}})
		call[models.Decision](a, http.MethodPost, a.decisionPath(second, "/run/cancel"), nil)
		a.awaitStatus(second.ID, models.StatusCancelled)
		third := rerun(second, nil)
		require.Equal(t, []string{first.WorkflowID + "-2", first.WorkflowID + "-3"}, []string{second.WorkflowID, third.WorkflowID})
		require.Contains(t, a.runInput(third), `"msg":"corrected"`)
		require.True(t, d.post(event).Duplicate)
		a.requireRuns(3)
	})
}

func TestTheRetentionScheduleKeepsWhatStartedARun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.starting(quickWorkflow, nil, nil)
		d.decide(pushEvent(1), models.Started)
		d.decide(pushEvent(2), models.SuppressedInFlight)
		d.decide(with(numbered("3"), object{"msg": 5}), models.FailedToStart)

		schedule := a.temporal.ScheduleClient().GetHandle(t.Context(), workflows.PruneSchedule)
		eventually(t, "the Schedule", func() bool {
			described, err := schedule.Describe(t.Context())
			return err == nil && described.Schedule.Spec.Intervals[0].Every == 24*time.Hour
		})
		require.NoError(t, schedule.Trigger(t.Context(), sdk.ScheduleTriggerOptions{}))
		eventually(t, "the pruning", func() bool { return len(d.rows()) == 1 })
		require.True(t, d.post(pushEvent(1)).Duplicate)
		d.decide(pushEvent(2), models.SuppressedInFlight)
	}, func(c *server.Config) { c.Retention = time.Microsecond })
}
