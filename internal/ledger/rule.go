package ledger

import (
	"context"
	"time"

	"sluice/internal/catalog"
	"sluice/internal/rules"
	"sluice/models"
)

// replaceGrace is how long a replaced run may take to end before it is terminated.
const replaceGrace = 5 * time.Minute

// decideAll decides rows in order. route is nil when the endpoint is gone.
func (t *turn) decideAll(ctx context.Context, route *catalog.Route, rows []models.Decision) error {
	if err := t.tx.LockBudgets(ctx, payersOf(route, rows)); err != nil {
		return err
	}
	for _, d := range rows {
		if _, displaced := t.saved[d.ID]; displaced {
			continue
		}
		if d.Action == models.ActionSignal && t.woke {
			// An earlier signal may be among the woken rows. The next turn has both, in order.
			return nil
		}
		if err := t.decide(ctx, route, d); err != nil {
			return err
		}
	}
	return nil
}

func payersOf(route *catalog.Route, rows []models.Decision) (payers []string) {
	if route == nil {
		return nil
	}
	for _, d := range rows {
		if entry := route.Entries[d.AutomationID]; entry != nil && (len(entry.Budgets) > 0 || entry.CostCents() > 0) {
			payers = append(payers, entry.Payers...)
		}
	}
	return payers
}

func (t *turn) decide(ctx context.Context, route *catalog.Route, d models.Decision) error {
	entry, unmet := selecting(route, d)
	switch {
	case unmet != nil:
		return t.finish(ctx, d, models.SuppressedPrecondition, models.Sentence(unmet.Message), nil)
	case entry.Rule.Action != d.Action:
		return t.finish(ctx, d, models.SuppressedPrecondition, "The automation's action changed after the event arrived.", nil)
	case entry.RepositoryOff:
		return t.finish(ctx, d, models.SuppressedPrecondition, "Inbound events are switched off for the team that owns the repository.", nil)
	case d.Action == models.ActionCancel:
		return t.decideCancel(ctx, d)
	case d.Action == models.ActionSignal:
		return t.decideSignal(ctx, route.Launch(entry, d), d)
	default:
		return t.decideStart(ctx, route, entry, d)
	}
}

// selecting returns d's automation, or says why it does not take the event any more.
func selecting(route *catalog.Route, d models.Decision) (*catalog.Entry, *models.Error) {
	if route == nil {
		return nil, models.Errorf(models.CodeConflict, "the endpoint has been deleted")
	}
	if closed := route.Closed(); closed != nil {
		return nil, closed
	}
	entry := route.Entries[d.AutomationID]
	if entry == nil {
		return nil, models.Errorf(models.CodeConflict, "the automation has been switched off, moved or deleted")
	}
	if mismatch := entry.Rule.Judge(d.Facts); mismatch != nil {
		return nil, models.Errorf(models.CodeConflict, "the automation no longer selects the event: %s", mismatch)
	}
	return entry, nil
}

func (t *turn) decideStart(ctx context.Context, route *catalog.Route, entry *catalog.Entry, d models.Decision) error {
	history := t.tx.History(ctx, d, t.now)
	ruling := rules.Case{
		Automation: entry.Rule.AutomationSpec, Budgets: entry.Budgets, CostCents: entry.CostCents(),
		Queued: d.Outcome == models.Queued, Rerun: d.Attempt > 1, Now: t.now, History: history,
	}.Guard()
	err := history.Err()
	var displaced []models.Decision
	if err == nil && ruling.Displaces {
		displaced, err = t.tx.QueuedInScope(ctx, d)
	}
	if err != nil {
		return err
	}

	// An event that could not start must not push out a waiting one or stop a run, so it is planned before either.
	var plan models.Plan
	if ruling.Outcome == models.Starting || ruling.Replaces || len(displaced) > 0 {
		if plan, err = route.Launch(entry, d).Plan(); err != nil {
			return t.finish(ctx, d, models.FailedToStart, models.Sentence(err.Error()), nil)
		}
		plan.Payers = entry.Payers
	}
	for _, waiting := range displaced {
		if err := t.finish(ctx, waiting, models.SuppressedSuperseded, rules.ReasonSuperseded, &d.ID); err != nil {
			return err
		}
	}

	next := ruled(d, ruling.Outcome, ruling.Reason)
	next.BlockedBy, next.LiftsAt = ruling.BlockedBy, ruling.LiftsAt
	switch ruling.Outcome {
	case models.Starting:
		next.Run = models.Run{
			WorkflowID: d.RunWorkflowID(), Namespace: plan.RunNamespace(), Plan: &plan, CostCents: entry.CostCents(), StartedAt: &t.now,
		}
		err = t.tx.Charge(ctx, plan.Payers, models.Month(t.now), next.CostCents)
	case models.Queued:
		next.Hold, next.Behind, next.DueAt = ruling.Hold, ruling.Behind, ruling.LiftsAt
		err = t.await(ctx, d, ruling)
	default:
		next.DueAt = nil
	}
	if err != nil {
		return err
	}
	return t.save(ctx, d, next)
}

// await marks the runs that the head of a line waits for, so that their ends are seen soon and wake it.
func (t *turn) await(ctx context.Context, d models.Decision, ruling rules.Ruling) error {
	switch {
	case ruling.Behind != nil:
		return nil
	case ruling.Hold == models.HoldConcurrency:
		return t.tx.AwaitAutomation(ctx, d, t.now.Add(closestWatch))
	case ruling.Hold != models.HoldScope:
		return nil
	}
	if err := t.tx.AwaitScope(ctx, d, t.now.Add(closestWatch)); err != nil || !ruling.Replaces {
		return err
	}
	open, err := t.tx.OpenRuns(ctx, d.EndpointID, []string{d.ScopeKey}, nil)
	if err != nil {
		return err
	}
	return t.cancelRuns(ctx, open, new(t.now.Add(replaceGrace)))
}
