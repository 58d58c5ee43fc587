package runs

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"sluice/models"
)

// A workflow step's workflow is not a child of the run, because the run would then name its namespace
// and queue. Here they come from the ledger.

const (
	// listenFor is how long one long poll for a workflow's end lasts.
	listenFor = 10 * time.Second
	// maxRest is the longest gap between two of them. Temporal limits a namespace's open polls, so a
	// workflow that takes days must not hold one all the time.
	maxRest = 30 * time.Second
)

// StartStep starts the workflow of one of a run's steps. One that exists is a success.
func (t *Temporal) StartStep(ctx context.Context, run models.Decision, step models.Step, args []json.RawMessage) error {
	return t.startOnce(ctx, "workflow", run.Plan.Namespace, run, client.StartWorkflowOptions{
		ID:                       models.StepWorkflowID(run.WorkflowID, step.Name),
		TaskQueue:                step.Workflow.TaskQueue,
		WorkflowExecutionTimeout: time.Duration(run.Plan.Template.TimeoutMinutes) * time.Minute,
		StaticSummary:            Summary("Step "+Code(step.Name)+" on", run),
	}, step.Workflow.WorkflowType, args)
}

// StepEnding is how a step's workflow ended.
type StepEnding struct {
	// Result is null unless the workflow returned JSON.
	Result json.RawMessage
	// Failure is empty when the workflow completed.
	Failure string
}

// AwaitStep waits for a step's workflow to end, or for ctx to.
func (t *Temporal) AwaitStep(ctx context.Context, run models.Decision, step models.Step) (StepEnding, error) {
	workflow := t.Client(run.Plan.Namespace).GetWorkflow(ctx, models.StepWorkflowID(run.WorkflowID, step.Name), "")
	result, err := awaitResult(ctx, workflow)
	if ended, ok := errors.AsType[*temporal.WorkflowExecutionError](err); ok {
		return StepEnding{Failure: cut(ended.Unwrap().Error(), maxCauseBytes)}, nil
	}
	if gone(err) || refuses(err) {
		return StepEnding{Failure: cut(err.Error(), maxCauseBytes)}, nil
	}
	if !json.Valid(result) {
		result = json.RawMessage("null")
	}
	return StepEnding{Result: result}, err
}

func awaitResult(ctx context.Context, workflow client.WorkflowRun) ([]byte, error) {
	for began := time.Now(); ; {
		// A deadline would not do: the server answers a poll that is near one at once, and the SDK asks again.
		poll, hangUp := context.WithCancel(ctx)
		timer := time.AfterFunc(listenFor, hangUp)
		var result converter.RawValue
		err := workflow.Get(poll, &result)
		interrupted := !timer.Stop() || ctx.Err() != nil
		hangUp()
		if err == nil || !interrupted {
			return result.Payload().GetData(), err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(min(time.Since(began)/50, maxRest)):
		}
	}
}

// CancelStep asks a step's workflow to stop, and reports whether there was one to ask.
func (t *Temporal) CancelStep(ctx context.Context, run models.Decision, step models.Step) (bool, error) {
	err := t.Client(run.Plan.Namespace).CancelWorkflow(ctx, models.StepWorkflowID(run.WorkflowID, step.Name), "")
	if gone(err) || refuses(err) {
		return false, nil
	}
	return err == nil, err
}
