package ledger

import (
	"context"
	"time"

	"sluice/internal/rules"
	"sluice/models"
)

const reasonNoRun = "No run is open or waiting for this subject."

// decideCancel ends the subject's waiting events and orders its open runs cancelled.
func (t *turn) decideCancel(ctx context.Context, d models.Decision) error {
	open, waiting, err := t.subjectRuns(ctx, d)
	if err != nil {
		return err
	}
	for _, event := range waiting {
		if err := t.finish(ctx, event, models.SuppressedResolved, rules.ReasonResolved, &d.ID); err != nil {
			return err
		}
	}
	if len(open) > 0 {
		if err := t.cancelRuns(ctx, open, nil); err != nil {
			return err
		}
		next := aimedAt(open[0], ruled(d, models.RunCancelled, "The subject's run was told to cancel."))
		next.DueAt = nil
		return t.save(ctx, d, next)
	}
	// An event that saw this one coming was stopped before it could start or wait.
	resolved, err := t.tx.ResolvedBy(ctx, d)
	if err != nil {
		return err
	}
	if resolved == "" {
		return t.finish(ctx, d, models.SuppressedNoRun, reasonNoRun, nil)
	}
	return t.finish(ctx, d, models.RunCancelled, "The subject's event was stopped before its run started.", nil)
}

// decideSignal fixes which runs get the signal. With none open, it waits for one that is waiting.
func (t *turn) decideSignal(ctx context.Context, launch rules.Launch, d models.Decision) error {
	open, waiting, err := t.subjectRuns(ctx, d)
	switch {
	case err != nil:
		return err
	case len(open) == 0 && len(waiting) == 0:
		return t.finish(ctx, d, models.SuppressedNoRun, reasonNoRun, nil)
	case len(open) == 0:
		next := ruled(d, models.Queued, "The subject's run has not started yet.")
		next.Hold, next.Behind, next.BlockedBy, next.DueAt = models.HoldRun, &waiting[0].ID, &waiting[0].ID, nil
		return t.save(ctx, d, next)
	}
	plan, err := launch.Plan()
	if err != nil {
		return t.finish(ctx, d, models.FailedToStart, models.Sentence(err.Error()), nil)
	}
	for _, run := range open {
		plan.Targets = append(plan.Targets, run.ID)
	}
	next := aimedAt(open[0], ruled(d, models.Starting, ""))
	next.Plan = &plan
	return t.save(ctx, d, next)
}

func (t *turn) subjectRuns(ctx context.Context, d models.Decision) (open, waiting []models.Decision, err error) {
	if open, err = t.tx.OpenRuns(ctx, d.EndpointID, nil, []string{d.SubjectKey}); err == nil {
		waiting, err = t.tx.QueuedForSubject(ctx, d)
	}
	return open, waiting, err
}

// aimedAt has a signal or cancel decision link to the run it acts on.
func aimedAt(run, d models.Decision) models.Decision {
	d.WorkflowID, d.Namespace = run.WorkflowID, run.Namespace
	return d
}

// OrderCancel has d's open run cancelled, or takes d out of the queue if it is still waiting.
func (l *Ledger) OrderCancel(ctx context.Context, d models.Decision, sanction Sanction) error {
	_, err := l.takeTurn(ctx, d.EndpointID, func(t *turn) error {
		d, err := t.tx.Decision(ctx, d.ID)
		switch {
		case err != nil:
			return err
		case d.Outcome != models.Queued && !d.InFlight():
			return models.Errorf(models.CodeConflict, "the decision has no open or waiting run")
		}
		if err := sanction(t.tx, d, d); err != nil {
			return err
		}
		if d.Outcome == models.Queued {
			return t.finish(ctx, d, models.SuppressedResolved, "A person cancelled the event while it waited.", nil)
		}
		return t.cancelRuns(ctx, []models.Decision{d}, nil)
	})
	return err
}

// cancelRuns writes the orders. The reconciler delivers them, so they survive a crash and wait for a run that is still starting.
func (t *turn) cancelRuns(ctx context.Context, open []models.Decision, terminateAt *time.Time) error {
	for _, run := range open {
		if err := t.tx.OrderCancel(ctx, run.ID, t.now, terminateAt); err != nil {
			return err
		}
		t.due = true
	}
	return nil
}
