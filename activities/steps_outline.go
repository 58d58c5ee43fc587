package activities

import (
	"context"
	"regexp"
	"time"

	"go.temporal.io/sdk/activity"

	"sluice/internal/placeholder"
	"sluice/models"
)

// StepKind says what a step does.
type StepKind string

// The kinds of step.
const (
	HTTPStep     StepKind = "http"
	WorkflowStep StepKind = "workflow"
	WaitStep     StepKind = "wait"
	ApprovalStep StepKind = "approval"
)

// Outline is what a run must know to take its steps in order. The rest of its template stays out of the history.
type Outline struct {
	DecisionID string        `json:"decisionId"`
	Steps      []OutlineStep `json:"steps"`
}

// OutlineStep is one step of an Outline.
type OutlineStep struct {
	Name string   `json:"name"`
	Kind StepKind `json:"kind"`
	// Seconds is how long a wait lasts, or a call or an approval may.
	Seconds     int `json:"seconds,omitempty"`
	MaxAttempts int `json:"maxAttempts,omitempty"`
	// Uses lists the step's placeholders for earlier results.
	Uses []string `json:"uses,omitempty"`
}

// Duration is Seconds as a duration.
func (s OutlineStep) Duration() time.Duration { return time.Duration(s.Seconds) * time.Second }

// runID matches models.Decision.RunWorkflowID, and captures the two halves of the event's ticket.
var runID = regexp.MustCompile(`^(evt-)[0-9a-f]{8}-([0-9a-f]{24})(?:-\d+)?$`)

// LoadSteps finds the decision that started the calling workflow, by that workflow's id alone.
func (a *Steps) LoadSteps(ctx context.Context) (Outline, error) {
	ticket := runID.ReplaceAllString(activity.GetInfo(ctx).WorkflowExecution.ID, "$1$2")
	decision, err := a.Store.LiveDecision(ctx, ticket)
	if err := ownRun(ctx, decision, err); err != nil {
		return Outline{}, err
	}
	outline := Outline{DecisionID: decision.ID}
	for _, s := range decision.Plan.Template.Steps {
		outline.Steps = append(outline.Steps, outlineOf(s))
	}
	return outline, nil
}

func outlineOf(s models.Step) OutlineStep {
	out := OutlineStep{Name: s.Name}
	switch {
	case s.HTTP != nil:
		out.Kind, out.Seconds, out.MaxAttempts = HTTPStep, int(callTimeout(s.HTTP).Seconds()), maxAttempts(s.HTTP)
	case s.Workflow != nil:
		out.Kind = WorkflowStep
	case s.Wait != nil:
		out.Kind, out.Seconds = WaitStep, s.Wait.Seconds
	case s.Approval != nil:
		out.Kind, out.Seconds = ApprovalStep, int(approvalTimeout(s.Approval).Seconds())
	}
	for _, ref := range placeholder.Refs(s) {
		if ref.Source == placeholder.Steps {
			out.Uses = append(out.Uses, ref.String())
		}
	}
	return out
}
