package ledger

import (
	"context"
	"time"

	"sluice/internal/store"
	"sluice/models"
)

// turn is one transaction under an endpoint's lock. It has one time, and tells the listeners only after its commit.
type turn struct {
	tx  *store.Store
	now time.Time

	saved map[string]models.Decision
	ended []models.Decision
	// woke means that queued rows became due, and due that there is other work for the reconciler.
	woke, due bool
}

func (l *Ledger) takeTurn(ctx context.Context, endpointID string, fn func(*turn) error) (*turn, error) {
	t := &turn{saved: map[string]models.Decision{}}
	err := l.store.Own(ctx, endpointID, func(tx *store.Store) error {
		t.tx, t.now = tx, l.now()
		return fn(t)
	})
	if err != nil {
		return nil, err
	}
	for _, d := range t.saved {
		if d.Outcome != models.Starting {
			l.decided(d)
		}
	}
	for _, run := range t.ended {
		l.runEnded(run)
	}
	if t.due {
		l.Nudge()
	}
	return t, nil
}

// byEndpoint groups work by the lock that it needs, in its order.
func byEndpoint[T any](work []T, endpointOf func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, w := range work {
		groups[endpointOf(w)] = append(groups[endpointOf(w)], w)
	}
	return groups
}

// save writes next in place of was, and wakes the rows behind it if it has left their line.
func (t *turn) save(ctx context.Context, was, next models.Decision) error {
	if err := t.tx.SaveVerdict(ctx, next, was.Outcome); err != nil {
		return err
	}
	t.saved[next.ID] = next
	if was.Outcome != models.Queued {
		return nil
	}
	t.due = true
	if next.Outcome == models.Queued && (next.Hold.AutomationWide() || !was.Hold.AutomationWide()) {
		return nil
	}
	woke, err := t.tx.WakeFollowers(ctx, next.ID)
	t.woke = t.woke || woke
	return err
}

// finish gives a row a final outcome that starts nothing.
func (t *turn) finish(ctx context.Context, d models.Decision, outcome models.Outcome, reason string, blockedBy *string) error {
	next := ruled(d, outcome, reason)
	next.BlockedBy, next.DueAt = blockedBy, nil
	return t.save(ctx, d, next)
}

// ruled returns d with a new outcome, and with nothing left of an earlier ruling but when it is due.
func ruled(d models.Decision, outcome models.Outcome, reason string) models.Decision {
	d.Outcome, d.Reason = outcome, reason
	d.BlockedBy, d.LiftsAt, d.Hold, d.Behind, d.Run = nil, nil, "", nil, models.Run{}
	return d
}
