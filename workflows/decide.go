// Package workflows holds Sluice's deterministic orchestration, and how each workflow is started.
//
// Runs in flight replay this code, so a change must keep the recorded histories in testdata passing.
package workflows

import (
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"sluice/activities"
	"sluice/internal/runs"
	"sluice/models"
)

// DecideName is the decision workflow's type.
const DecideName = "SluiceDecision"

// decisions names the activities. The worker supplies the value that they run on.
var decisions *activities.Decisions

// DecideOptions says how to start the decision workflow for d.
func DecideOptions(d models.Decision) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		// Concurrent deliveries meet on the id. It is used again when the event leaves a queue or is decided again.
		ID:                    d.TicketID,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		TaskQueue:             models.DecisionQueue,
		WorkflowTaskTimeout:   runs.TaskTimeout,
		StaticSummary:         runs.Summary("Decide", d),
	}
}

// Decide takes one event from the ledger to its outcome. It never waits for a run: a queued event's
// workflow ends, and the reconciler starts another at the event's turn.
//
// Both activities are local, so the whole workflow is one workflow task.
func Decide(ctx workflow.Context, in activities.DecisionRef) (activities.DecisionResult, error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 20 * time.Second,
		// Giving up loses nothing: the row stays unfinished, and the reconciler comes back to it.
		ScheduleToCloseTimeout: 5 * time.Minute,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: 2 * time.Second},
	})
	var result activities.DecisionResult
	err := workflow.ExecuteLocalActivity(ctx, decisions.Decide, in).Get(ctx, &result)
	if err == nil && result.Outcome == models.Starting {
		err = workflow.ExecuteLocalActivity(ctx, decisions.CarryOut, in).Get(ctx, &result)
	}
	if err == nil && result.Outcome == models.FailedToStart {
		err = temporal.NewNonRetryableApplicationError("the run did not start: the decision in Sluice says why", string(result.Outcome), nil)
	}
	return result, err
}
