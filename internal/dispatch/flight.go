package dispatch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"sluice/activities"
	"sluice/internal/runs"
	"sluice/models"
	"sluice/workflows"
)

const (
	// flightTimeout frees the slot of a workflow that is stuck. The workflow goes on, and so does the reconciler.
	flightTimeout = 10 * time.Second
	// A workflow that runs in this process is heard to finish. One on another replica is looked for in the ledger.
	firstPoll, lastPoll = 100 * time.Millisecond, 500 * time.Millisecond
)

// flight is this process's one attempt to get a row through its workflow. Any number of callers wait on it.
type flight struct {
	began  time.Time
	landed chan models.Standing
	// deciding is true while the workflow is known to have started and the row has yet to have its turn.
	deciding atomic.Bool

	done     chan struct{}
	standing models.Standing
	err      error
	// timedOut means that err is no failure, only the end of a wait.
	timedOut bool
}

func (d *Dispatcher) flightOf(id string) *flight {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.flights[id]
}

func (d *Dispatcher) land(row models.Decision) {
	if f := d.flightOf(row.ID); f != nil {
		select {
		case f.landed <- row.Standing():
		default:
		}
	}
}

// launch returns the row's flight, starting one when Temporal is up and a slot is free. It returns nil if ctx ends first.
// If it does start one, it calls after when the flight is over.
func (d *Dispatcher) launch(ctx context.Context, row models.Decision, after func()) (f *flight, started bool) {
	if f := d.flightOf(row.ID); f != nil || ctx.Err() != nil {
		return f, false
	}
	select {
	case <-ctx.Done():
		return nil, false
	case <-d.temporal.Up():
	}
	select {
	case <-ctx.Done():
		return nil, false
	case d.slots <- struct{}{}:
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.flights[row.ID]; f != nil {
		<-d.slots
		return f, false
	}
	f = &flight{began: time.Now(), landed: make(chan models.Standing, 1), done: make(chan struct{})}
	d.flights[row.ID] = f
	d.flying.Go(func() {
		ctx, cancel := context.WithTimeout(d.life, flightTimeout)
		defer cancel()
		f.standing, f.err = d.fly(ctx, f, row)
		f.timedOut = runs.TimedOut(f.err)
		if f.err != nil {
			d.postpone(row, f.err)
		}
		d.mu.Lock()
		delete(d.flights, row.ID)
		d.mu.Unlock()
		close(f.done)
		<-d.slots
		after()
	})
	return f, true
}

func (d *Dispatcher) fly(ctx context.Context, f *flight, row models.Decision) (models.Standing, error) {
	ours := false
	for wait := firstPoll; ; wait = min(2*wait, lastPoll) {
		// A workflow that is already running may be the event's previous one, about to close. So the start is repeated until it is ours.
		if !ours {
			err := d.temporal.Execute(ctx, "", row, workflows.DecideOptions(row), workflows.DecideName, activities.DecisionRef{DecisionID: row.ID})
			if ours = err == nil; !ours && !errors.Is(err, runs.ErrAlreadyStarted) {
				return models.Standing{}, err
			}
		}
		select {
		case standing := <-f.landed:
			return standing, nil
		case <-ctx.Done():
			return models.Standing{}, ctx.Err()
		case <-time.After(wait):
		}
		current, err := d.store.Decision(ctx, row.ID)
		if err == nil && current.Settled(models.Now()) {
			return current.Standing(), nil
		}
		f.deciding.Store(err == nil && current.Outcome == models.Pending)
	}
}

// postpone backs a row off by its age, so that rows that cannot get through do not starve those that can.
func (d *Dispatcher) postpone(row models.Decision, cause error) {
	if d.life.Err() != nil || !d.temporal.Healthy() {
		return
	}
	ctx, cancel := context.WithTimeout(d.life, time.Second)
	defer cancel()
	now := models.Now()
	err := d.store.Postpone(ctx, row.ID, now.Add(min(max(now.Sub(row.CreatedAt)/10, time.Second), 15*time.Second)))
	d.log.WarnContext(ctx, "a decision is not finished yet, and will be taken up again", "decision", row.ID, "error", errors.Join(cause, err))
}
