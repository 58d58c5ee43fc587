package activities

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"sluice/internal/rules"
	"sluice/internal/runs"
	"sluice/models"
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
	queue := s.Workflow.TaskQueue
	if rules.CheckQueues(models.TemplateSpec{TeamID: s.decision.Plan.Template.TeamID, TaskQueue: queue}, &team) != nil {
		return "", s.failf("the task queue %q is no longer one of the team's taskQueues", queue)
	}
	values, err := a.values(ctx, s, in)
	if err != nil {
		return "", err
	}
	args, err := values.Args(s.Workflow.Args)
	if err != nil {
		return "", s.failf("%v", err)
	}
	err = a.Temporal.StartStep(ctx, s.decision, s.Step, args)
	if refusal, ok := errors.AsType[*runs.RefusalError](err); ok {
		return "", s.failf("%v", refusal)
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
	ctx, stop := untilWorkerStops(ctx)
	defer stop(nil)
	ending, err := a.Temporal.AwaitStep(ctx, s.decision, s.Step)
	switch {
	case err != nil:
		return StepResult{}, err
	case ending.Failure != "":
		return StepResult{}, s.failf("workflow %s did not complete: %s", s.Workflow.WorkflowType, ending.Failure)
	default:
		return s.keep(ending.Result)
	}
}

// untilWorkerStops keeps a wait from holding up a shutdown.
func untilWorkerStops(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	stopping := activity.GetWorkerStopChannel(ctx)
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-stopping:
			stop(temporal.NewApplicationErrorWithOptions("the worker stopped, and the next one takes over the wait", "WorkerStopped",
				temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign}))
		case <-ctx.Done():
		}
	}()
	return ctx, stop
}

// CancelWorkflow asks a workflow step's workflow to stop, and reports whether there was one to ask.
func (a *Steps) CancelWorkflow(ctx context.Context, in StepInput) (bool, error) {
	s, err := a.admit(ctx, in, isWorkflow)
	if err != nil {
		return false, err
	}
	return a.Temporal.CancelStep(ctx, s.decision, s.Step)
}
