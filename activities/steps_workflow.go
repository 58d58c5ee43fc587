package activities

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"sluice/internal/rules"
	"sluice/models"
)

// A team's workflow is not a child workflow, because the run would then name its namespace and queue:
// here they come from the ledger. It also lets the two live in different namespaces.

const (
	// listenFor is how long one long poll for a workflow's end lasts.
	listenFor = 10 * time.Second
	// maxRest is the longest gap between two of them. Temporal limits a namespace's open polls, so a
	// workflow that takes days must not hold one all the time.
	maxRest = 30 * time.Second
)

func isWorkflow(s models.Step) bool { return s.Workflow != nil }

// StartWorkflow starts a workflow step's workflow, once, and returns its id.
func (a *Steps) StartWorkflow(ctx context.Context, in StepInput) (string, error) {
	s, err := a.admit(ctx, in, isWorkflow)
	if err != nil {
		return "", err
	}
	team, err := a.team(ctx, s)
	if err != nil {
		return "", err
	}
	plan, queue := s.decision.Plan, s.Workflow.TaskQueue
	if rules.CheckQueues(models.TemplateSpec{TeamID: plan.Template.TeamID, TaskQueue: queue}, &team) != nil {
		return "", s.failf("the task queue %q is no longer one of the team's taskQueues", queue)
	}
	values, err := a.values(ctx, s, in)
	if err != nil {
		return "", err
	}
	filled, err := values.Args(s.Workflow.Args)
	if err != nil {
		return "", s.failf("%v", err)
	}
	args := make([]any, len(filled))
	for i, arg := range filled {
		args[i] = arg
	}

	// The SDK reports a workflow that was started before as a success.
	_, err = a.Temporal.Client(plan.Namespace).ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       s.id(),
		TaskQueue:                queue,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowExecutionTimeout: time.Duration(plan.Template.TimeoutMinutes) * time.Minute,
		StaticSummary:            "Step " + s.Name + " of run " + s.decision.WorkflowID,
	}, s.Workflow.WorkflowType, args...)
	if turnedDown(err) {
		return "", s.failf("Temporal refused the workflow: %v", err)
	}
	return s.id(), err
}

// AwaitWorkflow waits for a workflow step's workflow to end. It holds no state, so any worker can take the wait over.
func (a *Steps) AwaitWorkflow(ctx context.Context, in StepInput) (StepResult, error) {
	defer keepAlive(ctx)()
	s, err := a.admit(ctx, in, isWorkflow)
	if err != nil {
		return StepResult{}, err
	}
	result, err := awaitEnd(ctx, a.Temporal.Client(s.decision.Plan.Namespace).GetWorkflow(ctx, s.id(), ""))
	if ended, ok := errors.AsType[*temporal.WorkflowExecutionError](err); ok {
		return StepResult{}, s.failf("workflow %s did not complete: %.500s", s.Workflow.WorkflowType, ended.Unwrap())
	}
	switch {
	case turnedDown(err):
		return StepResult{}, s.failf("the workflow cannot be followed: %v", err)
	case err != nil:
		return StepResult{}, err
	default:
		return s.keep(result)
	}
}

var errWorkerStopping = temporal.NewApplicationErrorWithOptions("the worker stopped, and another takes over the wait", "WorkerStopping",
	temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})

// awaitEnd returns a workflow's result, as null unless it is JSON. It gives way at once to a worker that is stopping.
func awaitEnd(activityCtx context.Context, run client.WorkflowRun) (json.RawMessage, error) {
	ctx, stop := context.WithCancelCause(activityCtx)
	defer stop(nil)
	go func() {
		select {
		case <-activity.GetWorkerStopChannel(activityCtx):
			stop(errWorkerStopping)
		case <-ctx.Done():
		}
	}()

	for began := time.Now(); ; {
		// A deadline would not do: the server answers a poll that is near one at once, and the SDK asks again.
		poll, hangUp := context.WithCancel(ctx)
		timer := time.AfterFunc(listenFor, hangUp)
		var result converter.RawValue
		err := run.Get(poll, &result)
		interrupted := !timer.Stop() || ctx.Err() != nil
		hangUp()
		switch data := result.Payload().GetData(); {
		case err == nil && json.Valid(data):
			return data, nil
		case err == nil:
			return json.RawMessage("null"), nil
		case !interrupted:
			return nil, err
		case !pause(ctx, min(time.Since(began)/50, maxRest)):
			return nil, context.Cause(ctx)
		}
	}
}

// CancelWorkflow asks a workflow step's workflow to stop, and reports whether there was one to ask.
func (a *Steps) CancelWorkflow(ctx context.Context, in StepInput) (bool, error) {
	s, err := a.admit(ctx, in, isWorkflow)
	if err != nil {
		return false, err
	}
	err = a.Temporal.Client(s.decision.Plan.Namespace).CancelWorkflow(ctx, s.id(), "")
	if turnedDown(err) {
		return false, nil
	}
	return err == nil, err
}

// turnedDown reports whether Temporal answered, and would answer the same again.
func turnedDown(err error) bool {
	switch err.(type) { //nolint:errorlint // The SDK returns these unwrapped.
	case *serviceerror.NotFound, *serviceerror.NamespaceNotFound, *serviceerror.NamespaceInvalidState,
		*serviceerror.InvalidArgument, *serviceerror.PermissionDenied:
		return true
	default:
		return false
	}
}
