package dispatch

import (
	"context"
	"time"

	"sluice/models"
)

const (
	// grace is how long past its deadline a caller waits for a start that is under way, before calling it unanswered.
	grace = 800 * time.Millisecond
	// promptly is how soon a row gets its flight unless it has to wait for a slot.
	promptly = 100 * time.Millisecond
)

// Result is how far a row got in the time its caller had.
type Result struct {
	// Standing has an outcome that can be answered, unless Waiting or Stalled is set.
	models.Standing
	// Waiting means that all is well but the row's turn has not come.
	Waiting bool
	// Stalled means that Temporal is unreachable, or that a start failed or is unanswered. The row is finished later.
	Stalled bool
}

// Settle starts the rows' workflows in order, and waits for their outcomes until the deadline.
func (d *Dispatcher) Settle(ctx context.Context, rows []models.Decision, deadline time.Time) []Result {
	asked := time.Now()
	inTime, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	flights := make([]*flight, len(rows))
	for i, row := range rows {
		flights[i], _ = d.launch(inTime, row, func() {})
	}
	inGrace, cancel := context.WithDeadline(ctx, deadline.Add(grace))
	defer cancel()
	results := make([]Result, len(rows))
	for i, f := range flights {
		late := f != nil && f.began.Sub(asked) > promptly
		// A caller may have longer to wait than one flight lasts.
		for f != nil && f.wait(inTime) && f.timedOut && inTime.Err() == nil {
			f, _ = d.launch(inTime, rows[i], func() {})
		}
		results[i] = result(inTime, inGrace, f, late, d.temporal.Healthy)
	}
	return results
}

// result tells load from trouble. f is nil for a row that got no flight. A late flight had only
// part of the caller's time, so its being unfinished says nothing about Temporal.
func result(inTime, inGrace context.Context, f *flight, late bool, healthy func() bool) Result {
	over := f != nil && f.wait(inTime)
	starting := f != nil && !f.deciding.Load() && (over || !late)
	if starting && !over && healthy() {
		over = f.wait(inGrace)
		starting = !f.deciding.Load()
	}
	switch {
	case over && f.err == nil:
		return Result{Standing: f.standing}
	case starting || !healthy():
		return Result{Stalled: true}
	default:
		return Result{Waiting: true}
	}
}

// wait reports whether the flight is over by the time ctx ends.
func (f *flight) wait(ctx context.Context) bool {
	select {
	case <-f.done:
		return true
	case <-ctx.Done():
	}
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// Await returns a new row once it has an outcome, or as it stands after that long.
func (d *Dispatcher) Await(ctx context.Context, row models.Decision, within time.Duration) (models.Decision, error) {
	d.Settle(ctx, []models.Decision{row}, time.Now().Add(within))
	return d.store.Decision(ctx, row.ID)
}
