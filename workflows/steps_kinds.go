package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"sluice/activities"
	"sluice/models"
)

// NotApproved is the type of the failure of a run whose approval was rejected or timed out.
const NotApproved = "NotApproved"

func httpStep(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) (activities.StepResult, error) {
	options := stepOptions(step)
	options.StartToCloseTimeout += step.Duration()
	options.HeartbeatTimeout = activities.StepHeartbeatTimeout
	options.RetryPolicy = &temporal.RetryPolicy{
		InitialInterval: time.Second,
		MaximumInterval: 5 * time.Minute,
		MaximumAttempts: int32(step.MaxAttempts),
	}
	ctx = workflow.WithActivityOptions(ctx, options)
	for {
		var result activities.StepResult
		err := workflow.ExecuteActivity(ctx, steps.CallHTTP, in).Get(ctx, &result)
		if activities.FailureType(err) != activities.LedgerUnavailable {
			return result, err
		}
		// An outage of Sluice's own used up the attempts, which is no reason to fail the run.
		if err := stepTimer(ctx, step, "Wait for the ledger", 30*time.Second).Get(ctx, nil); err != nil {
			return result, err
		}
	}
}

func workflowStep(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) (activities.StepResult, error) {
	options := stepOptions(step)
	// Otherwise a start in progress could land after the cancellation that was meant for it.
	options.WaitForCancellation = true
	err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), steps.StartWorkflow, in).Get(ctx, nil)

	in.Values = nil
	var result activities.StepResult
	if err == nil && ctx.Err() == nil {
		err = awaitWorkflow(ctx, step, in).Get(ctx, &result)
	}
	if ctx.Err() != nil {
		cancelWorkflow(ctx, step, in)
		return result, ctx.Err()
	}
	return result, err
}

// cancelWorkflow keeps the run open until the workflow has cleaned up, so that the next run does not overlap it.
func cancelWorkflow(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithActivityOptions(ctx, stepOptions(step))
	var asked bool
	if err := workflow.ExecuteActivity(ctx, steps.CancelWorkflow, in).Get(ctx, &asked); err == nil && asked {
		_ = awaitWorkflow(ctx, step, in).Get(ctx, nil) // However it ends, the run is cancelled.
	}
}

func awaitWorkflow(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) workflow.Future {
	options := stepOptions(step)
	options.StartToCloseTimeout = 24 * time.Hour // A longer wait goes on in the next attempt.
	options.HeartbeatTimeout = activities.StepHeartbeatTimeout
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), steps.AwaitWorkflow, in)
}

func approvalStep(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) error {
	asking := workflow.WithActivityOptions(ctx, stepOptions(step))
	if err := workflow.ExecuteActivity(asking, steps.RequestApproval, in).Get(ctx, nil); err != nil {
		return err
	}
	in.Values = nil
	verdict, err := awaitVerdict(ctx, step, in)
	switch {
	case err != nil || verdict == models.Approved:
		return err
	case verdict == models.Expired:
		return temporal.NewNonRetryableApplicationError("step "+step.Name+": nobody approved in time", NotApproved, nil)
	default:
		return temporal.NewNonRetryableApplicationError("step "+step.Name+": rejected", NotApproved, nil)
	}
}

// awaitVerdict takes a signal only as a hint to read the ledger, so a forged one changes nothing.
func awaitVerdict(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) (models.Verdict, error) {
	timerCtx, stopTimer := workflow.WithCancel(ctx)
	defer stopTimer()
	timeout := stepTimer(timerCtx, step, "Wait for a lead", step.Duration())
	signals := workflow.GetSignalChannel(ctx, models.VerdictSignal)
	ctx = workflow.WithActivityOptions(ctx, stepOptions(step))

	var verdict models.Verdict
	for verdict == "" {
		if err := workflow.Await(ctx, func() bool { return signals.Len() > 0 || timeout.IsReady() }); err != nil {
			return "", err
		}
		// Cancelling the run also makes the timer ready, and that is not a timeout.
		if err := ctx.Err(); err != nil {
			return "", err
		}
		for signals.Len() > 0 {
			signals.ReceiveAsync(nil)
		}
		question := activities.VerdictInput{StepInput: in, TimedOut: timeout.IsReady()}
		if err := workflow.ExecuteActivity(ctx, steps.ReadVerdict, question).Get(ctx, &verdict); err != nil {
			return "", err
		}
	}
	return verdict, nil
}
