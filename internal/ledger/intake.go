package ledger

import (
	"context"
	"errors"
	"time"

	"sluice/internal/store"
	"sluice/models"
)

// PendingLimit is how long an event may stay undecided. After that, a person should judge whether it is still wanted.
const PendingLimit = 24 * time.Hour

// crowd is how many events in one write show that they arrive faster than any Temporal could run them.
const crowd = 8

// Flooded reports whether a burst of events is being written down right now.
func (l *Ledger) Flooded() bool {
	return time.Since(time.Unix(0, l.crowdedAt.Load())) < 100*time.Millisecond
}

func (l *Ledger) crowded() { l.crowdedAt.Store(time.Now().UnixNano()) }

// LookUp returns each ticket's standing, which is zero for an event that the ledger does not have.
func (l *Ledger) LookUp(tickets []string) ([]models.Standing, error) { return l.lookups.do(tickets) }

func (l *Ledger) lookUp(ctx context.Context, tickets []string) ([]models.Standing, error) {
	found, err := l.store.Standings(ctx, tickets)
	standings := make([]models.Standing, len(tickets))
	for i, ticket := range tickets {
		standings[i] = found[ticket]
	}
	return standings, err
}

// Admit puts new events on disk, in order, and returns the standing of each one's ticket.
// Where the standing's id is not the event's, another delivery was there first.
func (l *Ledger) Admit(events []models.Decision) ([]models.Standing, error) {
	return l.inserts.do(events)
}

func (l *Ledger) insert(ctx context.Context, events []models.Decision) ([]models.Standing, error) {
	written, err := l.store.InsertPending(ctx, events)
	if err != nil {
		return nil, err
	}
	if len(events) >= crowd {
		l.crowded()
	}
	standings, tickets := make([]models.Standing, len(events)), make([]string, len(events))
	for i, d := range events {
		standings[i], tickets[i] = d.Standing(), d.TicketID
	}
	if written < len(events) {
		return l.lookUp(ctx, tickets)
	}
	return standings, nil
}

// Readmit is Admit for a redelivered event whose row, failed, is FAILED_TO_START. The event keeps its place in line.
func (l *Ledger) Readmit(ctx context.Context, failed models.Standing, event models.Decision) (models.Standing, error) {
	err := l.store.Transact(ctx, func(tx *store.Store) error {
		old, err := tx.Decision(ctx, failed.ID)
		if err != nil {
			return err
		}
		event.FirstSeq = new(old.Arrival())
		return tx.Succeed(ctx, old.ID, &event)
	})
	if !errors.Is(err, store.ErrNotFound) {
		return event.Standing(), err
	}
	// The row was taken again by someone else, or pruned. Admit joins the first case and writes the second.
	standings, err := l.Admit([]models.Decision{event})
	if err != nil {
		return models.Standing{}, err
	}
	return standings[0], nil
}

// Expire fails the events that have been pending for longer than PendingLimit.
func (l *Ledger) Expire(ctx context.Context, now time.Time) error {
	expired, err := l.store.ExpirePending(ctx, now.Add(-PendingLimit), "The event could not be decided within 24 hours.")
	for _, d := range expired {
		l.decided(d)
	}
	return err
}
