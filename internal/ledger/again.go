package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sluice/internal/catalog"
	"sluice/internal/store"
	"sluice/models"
)

// Sanction runs in the transaction of a change to d that a person asked for. It is where the caller checks
// their right and writes the audit entry. touched is the row that the change makes, or else d.
// When it refuses, it must have written nothing.
type Sanction func(tx *store.Store, d, touched models.Decision) error

var (
	errTaken = models.Errorf(models.CodeConflict, "the event has been taken again already: see its newer decision")
	// errOvertaken undoes a turn whose row a redelivery took meanwhile, which it does without the endpoint's lock.
	errOvertaken = errors.New("a redelivery took the row")
)

// Retry takes a suppressed or failed event again, from its recorded facts, and returns the new PENDING row.
func (l *Ledger) Retry(ctx context.Context, old models.Decision, sanction Sanction) (next models.Decision, err error) {
	err = l.again(ctx, old.EndpointID, func(t *turn, route *catalog.Route) (err error) {
		next, err = t.retry(ctx, route, old, sanction)
		return err
	})
	return next, err
}

// RetryAll is Retry for many rows, in order on each endpoint. It returns why it passed over those that it did.
// After an error, some rows may have been taken.
func (l *Ledger) RetryAll(ctx context.Context, rows []models.Decision, sanction Sanction) (refusals []*models.Error, err error) {
	for endpointID, rows := range byEndpoint(rows, func(d models.Decision) string { return d.EndpointID }) {
		for chunk := range slices.Chunk(rows, rowsPerTurn) {
			before := len(refusals)
			err := l.again(ctx, endpointID, func(t *turn, route *catalog.Route) error {
				refusals = refusals[:before]
				for _, old := range chunk {
					// The runs can wait: the person who asked for them is waiting for this.
					l.crowded()
					_, err := t.retry(ctx, route, old, sanction)
					if refusal, ok := errors.AsType[*models.Error](err); ok && refusal.Code != models.CodeUnauthenticated {
						refusals = append(refusals, refusal)
					} else if err != nil {
						return err
					}
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return refusals, nil
}

// Rerun asks for another run of an event whose run ended badly, with inputs laid over its payload.
func (l *Ledger) Rerun(ctx context.Context, old models.Decision, inputs models.Inputs, sanction Sanction) (next models.Decision, err error) {
	if !old.RunStatus.EndedBadly() {
		return old, models.Errorf(models.CodeConflict, "only a run that failed, was cancelled or timed out can be rerun")
	}
	err = l.again(ctx, old.EndpointID, func(t *turn, route *catalog.Route) (err error) {
		next, err = t.rerun(ctx, route, old.ID, inputs, sanction)
		return err
	})
	return next, err
}

func (l *Ledger) again(ctx context.Context, endpointID string, fn func(*turn, *catalog.Route) error) error {
	for {
		_, err := l.takeTurn(ctx, endpointID, func(t *turn) error {
			route, err := l.catalog.CurrentRoute(ctx, t.tx, endpointID)
			if err != nil {
				return err
			}
			return fn(t, route)
		})
		if !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

func (t *turn) retry(ctx context.Context, route *catalog.Route, d models.Decision, sanction Sanction) (models.Decision, error) {
	if !d.Outcome.Retryable() {
		return d, models.Errorf(models.CodeConflict, "only a suppressed or failed decision can be decided again, and this one is %s", d.Outcome)
	}
	old, next, err := t.successor(ctx, route, d.ID)
	if err != nil {
		return d, err
	}
	return t.succeed(ctx, old, next, sanction)
}

func (t *turn) rerun(ctx context.Context, route *catalog.Route, id string, inputs models.Inputs, sanction Sanction) (models.Decision, error) {
	old, next, err := t.successor(ctx, route, id)
	if err != nil {
		return old, err
	}
	if next.Action != models.ActionStart {
		return old, models.Errorf(models.CodeConflict, "the automation no longer starts runs")
	}
	next.Attempt++
	next.Corrections = models.Inputs{}
	maps.Copy(next.Corrections, old.Corrections)
	maps.Copy(next.Corrections, inputs)
	if _, err := route.Launch(route.Entries[next.AutomationID], next).Plan(); err != nil {
		return old, models.Invalid("inputs", "%s", err.Error())
	}
	return t.succeed(ctx, old, next, sanction)
}

// successor returns a live row, and the PENDING one that would take its event again.
// It reads the row under the lock: one from a list lacks its corrections, and may be out of date.
func (t *turn) successor(ctx context.Context, route *catalog.Route, id string) (old, next models.Decision, err error) {
	switch old, err = t.tx.Decision(ctx, id); {
	case errors.Is(err, store.ErrNotFound):
		return old, next, models.Errorf(models.CodeConflict, "the decision has just been pruned")
	case err != nil:
		return old, next, err
	case old.RetriedAt != nil:
		return old, next, errTaken
	}
	entry, unmet := selecting(route, old)
	if unmet != nil {
		return old, next, unmet
	}
	next = ruled(old, models.Pending, "")
	next.Row, next.Action, next.FirstSeq, next.DueAt, next.Refused = models.NewRow(t.now), entry.Rule.Action, new(old.Arrival()), &t.now, false
	return old, next, nil
}

func (t *turn) succeed(ctx context.Context, old, next models.Decision, sanction Sanction) (models.Decision, error) {
	if err := sanction(t.tx, old, next); err != nil {
		return old, err
	}
	t.due = true
	err := t.tx.Succeed(ctx, old.ID, &next)
	if errors.Is(err, store.ErrNotFound) {
		return old, errOvertaken
	}
	return next, err
}
