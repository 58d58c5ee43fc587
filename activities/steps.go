package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"sluice/internal/placeholder"
	"sluice/internal/runs"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/models"
)

// Steps holds the activities of a steps run. Whoever can reach Temporal can forge their input, so each
// takes its team, template and approvals from the ledger.
type Steps struct {
	Store    *store.Store
	Keyring  *secret.Keyring
	Temporal *runs.Temporal
	// EgressAllow is what every team may call, besides public addresses and its own list.
	EgressAllow []netip.Prefix
	PublicURL   string
}

// StepInput names one step of a run.
type StepInput struct {
	DecisionID string `json:"decisionId"`
	Index      int    `json:"index"`
	// Values are the earlier steps' results that this one names. They get no more trust than event text.
	Values StepValues `json:"values,omitempty"`
}

// StepValues holds pieces of step results, by the placeholder that names each.
type StepValues map[string]json.RawMessage

// The types of a step's failure.
const (
	// StepRefused means that the ledger does not let this workflow take this step.
	StepRefused = "StepRefused"
	// StepFailed means that the step was tried and did not succeed.
	StepFailed = "StepFailed"
	// LedgerUnavailable means that the step was not tried.
	LedgerUnavailable = "LedgerUnavailable"
)

// FailureType returns the type of a step's failure, or "" for any other error.
func FailureType(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Type()
	}
	return ""
}

// StepHeartbeatTimeout is how long a step whose worker died goes unnoticed.
const StepHeartbeatTimeout = 15 * time.Second

// step is a step that the ledger lets the calling workflow take.
type step struct {
	models.Step
	decision models.Decision
	index    int
}

// admit loads a step, unless the caller is not that decision's open run or has skipped an approval.
func (a *Steps) admit(ctx context.Context, in StepInput, ofKind func(models.Step) bool) (step, error) {
	decision, err := a.Store.Decision(ctx, in.DecisionID)
	if err := ownRun(ctx, decision, err); err != nil {
		return step{}, err
	}
	steps := decision.Plan.Template.Steps
	if in.Index < 0 || in.Index >= len(steps) || !ofKind(steps[in.Index]) {
		return step{}, refuseStep("the run has no such step")
	}
	for _, earlier := range steps[:in.Index] {
		if approval, _ := decision.Approval(earlier.Name); earlier.Approval != nil && approval.Verdict != models.Approved {
			return step{}, refuseStep("step " + earlier.Name + " has not been approved")
		}
	}
	return step{Step: steps[in.Index], decision: decision, index: in.Index}, nil
}

// ownRun checks the outcome of loading a decision. The row may still say STARTING: a run can be
// quicker than the record of its start.
func ownRun(ctx context.Context, decision models.Decision, loadErr error) error {
	switch {
	case loadErr != nil && !errors.Is(loadErr, store.ErrNotFound):
		return ledgerUnavailable(ctx, loadErr)
	case loadErr != nil, decision.WorkflowID != activity.GetInfo(ctx).WorkflowExecution.ID,
		decision.Plan == nil, decision.Plan.Template.Kind != models.KindSteps:
		return refuseStep("no decision started this workflow")
	case !decision.InFlight():
		return refuseStep("the decision's run is over")
	default:
		return nil
	}
}

// values returns what the step's placeholders stand for, secrets aside.
func (a *Steps) values(ctx context.Context, s step, in StepInput) (*placeholder.Values, error) {
	values, err := placeholder.NewValues(s.decision.Plan.Input, a.PublicURL+models.DecisionPath(s.decision.TeamID, s.decision.ID))
	if err != nil {
		return nil, s.failf("%v", err)
	}
	for _, ref := range placeholder.Refs(s.Step) {
		switch {
		case ref.Source == placeholder.Steps:
			values.Set(ref, in.Values[ref.String()])
		case ref == placeholder.APIURL, ref == placeholder.Credential: // The one bounds where the other goes.
			repository, err := a.repository(ctx, s)
			if err != nil {
				return nil, err
			}
			values.SetText(placeholder.APIURL, repository.APIURL)
		}
	}
	return values, nil
}

// repository returns the run's repository as it is now, for the sake of its apiUrl.
func (a *Steps) repository(ctx context.Context, s step) (models.Connection, error) {
	if s.decision.Plan.ConnectionID == "" {
		return models.Connection{}, s.failf("the automation names no repository")
	}
	repository, err := a.Store.Connection(ctx, s.decision.Plan.ConnectionID)
	switch {
	case err != nil:
		return repository, s.loadFailed(ctx, "the repository was deleted", err)
	case !repository.Active || !repository.OpenTo(s.decision.TeamID):
		return repository, s.failf("the repository is inactive, or no longer shared with the team")
	case repository.APIURL == "":
		return repository, s.failf("the repository has no apiUrl")
	default:
		return repository, nil
	}
}

// team returns the run's team as it is now.
func (a *Steps) team(ctx context.Context, s step) (models.Team, error) {
	team, err := a.Store.Team(ctx, s.decision.TeamID)
	if err != nil {
		return team, s.loadFailed(ctx, "the team was deleted", err)
	}
	return team, nil
}

// id is the same for every attempt at the step, and for no other step of any run.
func (s step) id() string { return models.StepWorkflowID(s.decision.WorkflowID, s.Name) }

// failf is a failure that trying again would not mend.
func (s step) failf(format string, args ...any) error {
	return temporal.NewNonRetryableApplicationError("step "+s.Name+": "+fmt.Sprintf(format, args...), StepFailed, nil)
}

func (s step) loadFailed(ctx context.Context, ifMissing string, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return s.failf("%s", ifMissing)
	}
	return ledgerUnavailable(ctx, err)
}

func refuseStep(reason string) error {
	return temporal.NewNonRetryableApplicationError(reason, StepRefused, nil)
}

// ledgerUnavailable logs the database's own words, and keeps them out of the history.
func ledgerUnavailable(ctx context.Context, err error) error {
	activity.GetLogger(ctx).Warn("a step could not use the ledger", "error", err)
	return temporal.NewApplicationError("the ledger is unavailable", LedgerUnavailable)
}

// keepAlive heartbeats until stop is called, which is also how ctx learns that the run was cancelled.
func keepAlive(ctx context.Context) (stop func()) {
	beating, stop := context.WithCancel(ctx)
	go func() {
		for beats := time.Tick(StepHeartbeatTimeout / 5); ; {
			select {
			case <-beating.Done():
				return
			case <-beats:
				activity.RecordHeartbeat(ctx)
			}
		}
	}()
	return stop
}
