package ledger

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/models"
)

// A run is looked at after a quarter of its age, within these bounds: short runs are seen to end soon, and long ones cost little.
const (
	firstWatch   = 500 * time.Millisecond
	closestWatch = 100 * time.Millisecond
	// awaitedWatch leaves a second of the two within which a waiting event is to start.
	awaitedWatch = time.Second
	idleWatch    = 30 * time.Second

	// refreshTimeout is all that a decision or a page waits for Temporal. No answer counts as still running.
	refreshTimeout = time.Second
	watchTimeout   = 3 * time.Second
	parallelLooks  = 8
)

// Deliver carries a run's orders to Temporal.
type Deliver func(ctx context.Context, run models.Decision, now time.Time) error

// sighting is one look at a run. Its Status is empty when Temporal gave no answer.
type sighting struct {
	run models.Decision
	models.Observation
	delivered bool
}

// Refresh asks Temporal about started runs now, and records what has changed.
func (l *Ledger) Refresh(ctx context.Context, runs []models.Decision) error {
	ask, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	var changed []sighting
	for _, s := range look(runs, func(s *sighting) { l.observe(ask, s) }) {
		if s.Status.Ended() || s.Status != "" && s.Status != s.run.RunStatus && s.run.RunStatus != models.StatusAwaitingApproval {
			changed = append(changed, s)
		}
	}
	return l.record(ctx, changed, func(t *turn, s sighting) error { return t.tx.SaveRunStatus(ctx, s.run.ID, s.Status) })
}

// Watch is Refresh for runs whose time has come: it first delivers their orders, and it sets when each is looked at next.
func (l *Ledger) Watch(ctx context.Context, runs []models.Decision, deliver Deliver) error {
	sightings := look(runs, func(s *sighting) {
		ask, cancel := context.WithTimeout(ctx, watchTimeout)
		defer cancel()
		s.delivered = deliver(ask, s.run, l.now()) == nil
		l.observe(ask, s)
	})
	return l.record(ctx, sightings, func(t *turn, s sighting) error {
		if s.Status == "" || !s.delivered {
			return t.tx.DeferWatch(ctx, s.run, nextWatch(s.run, t.now).Add(firstWatch))
		}
		return t.tx.SaveWatch(ctx, s.run, s.Status, nextWatch(s.run, t.now))
	})
}

func nextWatch(run models.Decision, now time.Time) time.Time {
	longest := idleWatch
	if run.Awaited {
		longest = awaitedWatch
	}
	if run.CancelDue || run.VerdictDue {
		// A run that has just been told something is likely to end soon.
		longest = firstWatch
	}
	return now.Add(min(max(now.Sub(*run.StartedAt)/4, closestWatch), longest))
}

func (l *Ledger) observe(ctx context.Context, s *sighting) {
	if seen, err := l.observer.Observe(ctx, s.run); err == nil {
		s.Observation = seen
	}
}

func look(runs []models.Decision, at func(*sighting)) []sighting {
	sightings := make([]sighting, len(runs))
	var group errgroup.Group
	group.SetLimit(parallelLooks)
	for i, run := range runs {
		sightings[i].run = run
		group.Go(func() error { at(&sightings[i]); return nil })
	}
	_ = group.Wait() // The functions return no error.
	return sightings
}

// record writes sightings under each endpoint's lock, so that an end and an event that waits for it cannot miss each other.
func (l *Ledger) record(ctx context.Context, sightings []sighting, stillOpen func(*turn, sighting) error) error {
	var errs []error
	for endpointID, sightings := range byEndpoint(sightings, func(s sighting) string { return s.run.EndpointID }) {
		_, err := l.takeTurn(ctx, endpointID, func(t *turn) error { return t.record(ctx, sightings, stillOpen) })
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (t *turn) record(ctx context.Context, sightings []sighting, stillOpen func(*turn, sighting) error) error {
	var payers []string
	for _, s := range sightings {
		if s.CostCents != nil {
			payers = append(payers, s.run.Plan.Payers...)
		}
	}
	err := t.tx.LockBudgets(ctx, payers)
	for _, s := range sightings {
		switch {
		case err != nil:
			return err
		case s.Status.Ended():
			err = t.end(ctx, s)
		default:
			err = stillOpen(t, s)
		}
	}
	return err
}

func (t *turn) end(ctx context.Context, s sighting) error {
	run, cost := s.run, s.run.CostCents
	if s.CostCents != nil {
		cost = *s.CostCents
	}
	ended, awaited, err := t.tx.EndRun(ctx, run.ID, s.Observation, cost)
	if err != nil || !ended {
		return err
	}
	if err := t.recharge(ctx, run, cost); err != nil {
		return err
	}
	run.RunStatus, run.EndedAt, run.CostCents = s.Status, &s.EndedAt, cost
	t.ended = append(t.ended, run)
	if !awaited {
		return nil
	}
	t.due = true
	return t.tx.WakeHeldBy(ctx, run, []models.Hold{models.HoldScope}, []models.Hold{models.HoldConcurrency})
}
