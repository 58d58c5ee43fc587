package ledger

import (
	"context"
	"errors"

	"sluice/internal/store"
	"sluice/models"
)

// Each of these ends a STARTING row. If another attempt has ended it already, they change nothing.

// Started records that Temporal has d's run.
func (l *Ledger) Started(ctx context.Context, d models.Decision) error {
	err := l.store.MarkStarted(ctx, d.ID, l.now().Add(firstWatch))
	if err == nil {
		d.Outcome, d.RunStatus, d.DueAt = models.Started, models.StatusRunning, nil
		l.decided(d)
	}
	return unlessEnded(err)
}

// Signalled records that d's signal was sent, and whether any run was still there to take it.
func (l *Ledger) Signalled(ctx context.Context, d models.Decision, taken bool) error {
	next := aimedAt(d, ruled(d, models.RunSignalled, "The subject's run was sent the signal."))
	if !taken {
		next = ruled(d, models.SuppressedNoRun, "The subject's run ended before the signal reached it.")
	}
	next.DueAt = nil
	_, err := l.takeTurn(ctx, d.EndpointID, func(t *turn) error { return t.save(ctx, d, next) })
	return unlessEnded(err)
}

// Failed records that d's run or signal was refused. It then counts for no guard, and its cost is given back.
func (l *Ledger) Failed(ctx context.Context, d models.Decision, reason string, byTemporal bool) error {
	_, err := l.takeTurn(ctx, d.EndpointID, func(t *turn) error {
		if d.CostCents > 0 {
			if err := t.tx.LockBudgets(ctx, d.Plan.Payers); err != nil {
				return err
			}
		}
		next := ruled(d, models.FailedToStart, reason)
		next.Refused, next.DueAt = byTemporal, nil
		if err := t.save(ctx, d, next); err != nil || d.Action != models.ActionStart {
			return err
		}
		if err := t.recharge(ctx, d, 0); err != nil {
			return err
		}
		t.due = true
		return t.tx.WakeHeldBy(ctx, d,
			[]models.Hold{models.HoldScope, models.HoldCooldown}, []models.Hold{models.HoldConcurrency, models.HoldDailyCap})
	})
	return unlessEnded(err)
}

func unlessEnded(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// recharge replaces a run's cost in the month it started. The caller has locked the payers' budgets.
func (t *turn) recharge(ctx context.Context, run models.Decision, cents int64) error {
	if err := t.tx.Charge(ctx, run.Plan.Payers, models.Month(*run.StartedAt), cents-run.CostCents); err != nil || cents >= run.CostCents {
		return err
	}
	t.due = true
	return t.tx.WakeBudgetHolds(ctx)
}
