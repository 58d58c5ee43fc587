package workflows

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"sluice/activities"
	"sluice/models"
)

// steps names the activities. The worker supplies the value that they run on.
var steps *activities.Steps

// stepRetries is for work that only an outage can fail. The run's own timeout is what ends it.
var stepRetries = &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Second}

// RunResult is what a steps run returns.
type RunResult struct {
	// CostCents is the sum of the costs that steps reported, and nil when none did.
	CostCents *int64 `json:"costCents,omitempty"`
}

// Steps runs a template's steps in order. Its argument is the run's input, for people to read: the
// steps take theirs from the ledger, so a workflow started by hand can do nothing.
func Steps(ctx workflow.Context, _ json.RawMessage) (RunResult, error) {
	outline, err := loadOutline(ctx)
	if err != nil {
		return RunResult{}, err
	}
	var run RunResult
	kept := activities.StepValues{}
	for i, step := range outline.Steps {
		workflow.SetCurrentDetails(ctx, progress(outline.Steps, i))
		in := activities.StepInput{DecisionID: outline.DecisionID, Index: i, Values: activities.StepValues{}}
		for _, name := range step.Uses {
			if value, ok := kept[name]; ok {
				in.Values[name] = value
			}
		}
		result, err := takeStep(ctx, step, in)
		if err != nil {
			return RunResult{}, stepFailure(ctx, step, err)
		}
		maps.Copy(kept, result.Values)
		run.charge(result.CostCents)
	}
	workflow.SetCurrentDetails(ctx, progress(outline.Steps, len(outline.Steps)))
	return run, nil
}

func loadOutline(ctx workflow.Context) (activities.Outline, error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout:    5 * time.Second,
		ScheduleToCloseTimeout: 365 * 24 * time.Hour,
		RetryPolicy:            stepRetries,
	})
	var outline activities.Outline
	err := workflow.ExecuteLocalActivity(ctx, steps.LoadSteps).Get(ctx, &outline)
	return outline, err
}

func takeStep(ctx workflow.Context, step activities.OutlineStep, in activities.StepInput) (activities.StepResult, error) {
	if err := ctx.Err(); err != nil {
		return activities.StepResult{}, err
	}
	switch step.Kind {
	case activities.HTTPStep:
		return httpStep(ctx, step, in)
	case activities.WorkflowStep:
		return workflowStep(ctx, step, in)
	case activities.WaitStep:
		return activities.StepResult{}, stepTimer(ctx, step, "Wait", step.Duration()).Get(ctx, nil)
	case activities.ApprovalStep:
		return activities.StepResult{}, approvalStep(ctx, step, in)
	default:
		return activities.StepResult{}, fmt.Errorf("this version of Sluice has no step of kind %q", step.Kind)
	}
}

// stepFailure puts the cause first, where the Temporal UI shows it, in place of "activity error".
func stepFailure(ctx workflow.Context, step activities.OutlineStep, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure
	}
	return temporal.NewNonRetryableApplicationError("step "+step.Name+" did not finish", activities.StepFailed, err)
}

func (r *RunResult) charge(cents *int64) {
	switch {
	case cents == nil:
	case r.CostCents == nil:
		r.CostCents = cents
	default:
		r.CostCents = new(min(*r.CostCents+*cents, models.MaxCostCents))
	}
}

// stepOptions are those of a step's short activity. The Temporal UI shows the summary after the activity's type.
func stepOptions(step activities.OutlineStep) workflow.ActivityOptions {
	return workflow.ActivityOptions{Summary: step.Name, StartToCloseTimeout: 15 * time.Second, RetryPolicy: stepRetries}
}

// stepTimer is labelled as the Temporal UI labels an activity.
func stepTimer(ctx workflow.Context, step activities.OutlineStep, doing string, d time.Duration) workflow.Future {
	return workflow.NewTimerWithOptions(ctx, d, workflow.TimerOptions{Summary: doing + " • " + step.Name})
}

// progress lists the steps in Markdown, for the Temporal UI. It is served by a query, and costs no history.
func progress(all []activities.OutlineStep, current int) string {
	var list strings.Builder
	for i, step := range all {
		fmt.Fprintf(&list, "%d. `%s` (%s)", i+1, step.Name, step.Kind)
		if i < current {
			list.WriteString(": done")
		} else if i == current {
			list.WriteString(": **reached**")
		}
		list.WriteByte('\n')
	}
	return list.String()
}
