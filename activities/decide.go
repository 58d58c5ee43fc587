// Package activities holds the side effects of Sluice's workflows. Temporal may run any of them again,
// even one that finished, so each reads where things stand from the ledger before it acts.
package activities

import (
	"context"
	"errors"
	"fmt"

	"sluice/internal/ledger"
	"sluice/internal/runs"
	"sluice/internal/store"
	"sluice/models"
)

// Decisions holds the activities of the decision workflow.
type Decisions struct {
	Store    *store.Store
	Ledger   *ledger.Ledger
	Temporal *runs.Temporal
}

// DecisionRef names a row of the ledger. The facts stay there and out of the history.
type DecisionRef struct {
	DecisionID string `json:"decisionId"`
}

// DecisionResult is where a row stands after an activity.
type DecisionResult struct {
	Outcome models.Outcome `json:"outcome"`
	// WorkflowID is the run's, when there is one.
	WorkflowID string `json:"workflowId,omitempty"`
}

// Decide judges the filters on the recorded facts, passes the event through the guards and records the outcome.
func (a *Decisions) Decide(ctx context.Context, in DecisionRef) (DecisionResult, error) {
	d, err := a.Ledger.Decide(ctx, in.DecisionID)
	if err != nil {
		return DecisionResult{}, ledgerUnavailable(ctx, err)
	}
	return DecisionResult{Outcome: d.Outcome, WorkflowID: d.WorkflowID}, nil
}

// CarryOut starts the run, or sends the signal, of a row that is STARTING.
func (a *Decisions) CarryOut(ctx context.Context, in DecisionRef) (DecisionResult, error) {
	d, err := a.Store.Decision(ctx, in.DecisionID)
	switch {
	case err != nil:
		return DecisionResult{}, ledgerUnavailable(ctx, err)
	case d.Outcome != models.Starting:
	case d.Action == models.ActionSignal:
		d.Outcome, err = a.signalInOrder(ctx, d)
	default:
		d.Outcome, err = a.start(ctx, d)
	}
	return DecisionResult{Outcome: d.Outcome, WorkflowID: d.WorkflowID}, err
}

func (a *Decisions) start(ctx context.Context, d models.Decision) (models.Outcome, error) {
	if err := a.Temporal.Start(ctx, d); err != nil {
		return a.failIfRefused(ctx, d, err)
	}
	return recorded(ctx, models.Started, a.Ledger.Started(ctx, d))
}

// signalInOrder first sends the subject's earlier signals, whose own workflows may be behind this one.
func (a *Decisions) signalInOrder(ctx context.Context, d models.Decision) (models.Outcome, error) {
	unsent, err := a.Store.UnsentSignals(ctx, d)
	if err != nil {
		return "", ledgerUnavailable(ctx, err)
	}
	for _, signal := range unsent {
		if _, err := a.signal(ctx, signal); err != nil {
			return "", err
		}
	}
	d, err = a.Store.Decision(ctx, d.ID)
	return recorded(ctx, d.Outcome, err)
}

func (a *Decisions) signal(ctx context.Context, d models.Decision) (models.Outcome, error) {
	anyTaken := false
	for _, target := range d.Plan.Targets {
		run, err := a.Store.Decision(ctx, target)
		if err != nil {
			return "", ledgerUnavailable(ctx, err)
		}
		if run.Outcome == models.Starting {
			if run.Outcome, err = a.start(ctx, run); err != nil {
				return "", err
			}
		}
		if run.Outcome != models.Started {
			continue
		}
		taken, err := a.Temporal.Signal(ctx, d, run)
		if err != nil {
			return a.failIfRefused(ctx, d, err)
		}
		anyTaken = anyTaken || taken
	}
	return recorded(ctx, models.RunSignalled, a.Ledger.Signalled(ctx, d, anyTaken))
}

// failIfRefused ends the row after a definite refusal. After any other error the request may have
// been carried out, so the row stays STARTING and the activity is tried again.
func (a *Decisions) failIfRefused(ctx context.Context, d models.Decision, err error) (models.Outcome, error) {
	refusal, ok := errors.AsType[*runs.RefusalError](err)
	if !ok {
		return "", fmt.Errorf("no answer from Temporal: %w", err)
	}
	return recorded(ctx, models.FailedToStart, a.Ledger.Failed(ctx, d, refusal.Reason, refusal.ByTemporal))
}

func recorded(ctx context.Context, outcome models.Outcome, err error) (models.Outcome, error) {
	if err != nil {
		return "", ledgerUnavailable(ctx, err)
	}
	return outcome, nil
}
