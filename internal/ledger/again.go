package ledger

import (
	"context"
	"errors"
	"maps"

	"sluice/internal/store"
	"sluice/models"
)

// Sanction runs in the transaction of a change that a person asked for. It is where the caller checks
// their right and writes the audit entry. d is the row that the change made or touched.
type Sanction func(tx *store.Store, d models.Decision) error

// Retry takes a suppressed or failed event again, from its recorded facts, and returns the new PENDING row.
func (l *Ledger) Retry(ctx context.Context, old models.Decision, sanction Sanction) (models.Decision, error) {
	if !old.Outcome.Retryable() {
		return old, models.Errorf(models.CodeConflict, "only a suppressed or failed decision can be decided again, and this one is %s", old.Outcome)
	}
	return l.again(ctx, old, sanction, false, nil)
}

// Rerun asks for another run of an event whose run ended badly, with inputs laid over its payload.
func (l *Ledger) Rerun(ctx context.Context, old models.Decision, inputs models.Inputs, sanction Sanction) (models.Decision, error) {
	if !old.RunStatus.EndedBadly() {
		return old, models.Errorf(models.CodeConflict, "only a run that failed, was cancelled or timed out can be rerun")
	}
	return l.again(ctx, old, sanction, true, inputs)
}

var errTaken = models.Errorf(models.CodeConflict, "the event has been taken again already: see its newer decision")

func (l *Ledger) again(ctx context.Context, old models.Decision, sanction Sanction, rerun bool, inputs models.Inputs) (next models.Decision, err error) {
	_, err = l.takeTurn(ctx, old.EndpointID, func(t *turn) error {
		// A row from a list lacks its corrections, and may be out of date.
		old, err := t.tx.Decision(ctx, old.ID)
		if err != nil {
			return err
		}
		if old.RetriedAt != nil {
			return errTaken
		}
		route, err := l.catalog.CurrentRoute(ctx, t.tx, old.EndpointID)
		if err != nil {
			return err
		}
		entry, unmet := selecting(route, old)
		if unmet != nil {
			return unmet
		}
		next = ruled(old, models.Pending, "")
		next.Row, next.Action, next.FirstSeq, next.DueAt, next.Refused = models.NewRow(t.now), entry.Rule.Action, new(old.Arrival()), &t.now, false
		if rerun {
			if next.Action != models.ActionStart {
				return models.Errorf(models.CodeConflict, "the automation no longer starts runs")
			}
			next.Attempt++
			next.Corrections = models.Inputs{}
			maps.Copy(next.Corrections, old.Corrections)
			maps.Copy(next.Corrections, inputs)
			if _, err := route.Launch(entry, next).Plan(); err != nil {
				return models.Invalid("inputs", "%s", err.Error())
			}
		}
		if err := sanction(t.tx, next); err != nil {
			return err
		}
		t.due = true
		return taken(t.tx.Succeed(ctx, old.ID, &next))
	})
	return next, err
}

// taken explains a row that a redelivery took again, which it does without the endpoint's lock.
func taken(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return errTaken
	}
	return err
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
		if err := sanction(t.tx, d); err != nil {
			return err
		}
		if d.Outcome == models.Queued {
			return t.finish(ctx, d, models.SuppressedResolved, "A person cancelled the event while it waited.", nil)
		}
		return t.cancelRuns(ctx, []models.Decision{d}, nil)
	})
	return err
}
