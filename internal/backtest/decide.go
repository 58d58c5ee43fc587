package backtest

import (
	"slices"
	"time"

	"sluice/internal/rules"
	"sluice/models"
)

// promptStart is how long a real run may take to start once nothing holds it.
const promptStart = 5 * time.Second

// decide has the guards rule on one of the draft's events, and carries the ruling out as the ledger
// would. plan is given at the event's arrival only, and called only if the event is not suppressed.
func (r *replay) decide(e *entry, plan func() *refusal) {
	e.rulings++
	ruling := rules.Case{
		Automation: r.draft.AutomationSpec, Budgets: r.Budgets, CostCents: r.costCents(),
		Queued: e.waits, Now: r.clock.now, History: history{r, e},
	}.Guard()
	if ruling.Outcome.Suppressed() {
		r.finish(e, ruling.Outcome, ruling.Reason)
		return
	}
	if plan != nil {
		e.plan = plan()
	}
	var displaced line
	if ruling.Displaces {
		displaced = slices.Clone(r.waiting.ownInScope[e.scope])
	}
	if e.plan != nil && (ruling.Outcome == models.Starting || ruling.Replaces || len(displaced) > 0) {
		r.finish(e, e.plan.outcome, e.plan.reason)
		return
	}
	for _, other := range displaced {
		r.finish(other, models.SuppressedSuperseded, rules.ReasonSuperseded)
	}
	if ruling.Outcome == models.Queued {
		r.queue(e, ruling)
	} else {
		r.finish(e, models.Started, "No guard would stop the event.")
		r.start(e, r.endOf(e), r.costCents())
	}
	r.taken[e.ticket] = true
}

func (r *replay) costCents() int64 {
	if r.Launch.Template == nil {
		return 0
	}
	return r.Launch.Template.CostPerRunCents
}

func (r *replay) finish(e *entry, outcome models.Outcome, reason string) {
	r.leave(e)
	delete(r.taken, e.ticket)
	r.report(e, outcome, reason)
}

func (r *replay) leave(e *entry) {
	if e.waits {
		r.waiting.remove(e)
		r.wake(cause{behind: e.change.DecisionID})
	}
}

func (r *replay) queue(e *entry, ruling rules.Ruling) {
	if e.hold.AutomationWide() && !ruling.Hold.AutomationWide() {
		r.wake(cause{behind: e.change.DecisionID})
	}
	r.waiting.put(e, ruling.Hold)
	e.reason = ruling.Reason
	switch s := (sleeper{e, e.rulings}); {
	case ruling.Behind != nil:
		r.waiting.sleep(cause{behind: *ruling.Behind}, s)
	case ruling.Hold == models.HoldScope:
		r.waiting.sleep(cause{scope: e.scope}, s)
	case ruling.Hold == models.HoldConcurrency:
		r.waiting.sleep(cause{concurrency: true}, s)
	case ruling.LiftsAt != nil:
		r.wakeAt(*ruling.LiftsAt, s)
	}
	if ruling.Replaces {
		r.cancelRuns(r.runs.openInScope, e.scope)
	}
}

func (r *replay) wake(c cause) {
	for _, s := range r.waiting.sleepers[c] {
		r.wakeAt(r.clock.now, s)
	}
	delete(r.waiting.sleepers, c)
}

func (r *replay) wakeAt(at time.Time, s sleeper) {
	r.clock.schedule(at, s.seq, func() {
		if s.waits && s.rulings == s.since {
			r.decide(s.entry, nil)
		}
	})
}

// endOf returns when a run that starts now would end, or nil if it would still be open.
func (r *replay) endOf(e *entry) *time.Time {
	switch was := e.recorded; {
	case was.startedAt == nil:
		r.result.AssumedRuns++
		return new(r.clock.now.Add(r.runs.usualLength()))
	case was.endedAt == nil || !was.startedAt.Before(r.clock.now) && was.startedAt.Sub(r.clock.now) <= promptStart:
		// It is the recorded run, which took a moment to start. Leaving that out would add up along a queue.
		return was.endedAt
	default:
		return new(r.clock.now.Add(was.endedAt.Sub(*was.startedAt)))
	}
}

func (r *replay) start(e *entry, end *time.Time, costCents int64) {
	started := r.runs.start(e, r.clock.now, costCents)
	// A run that really was cancelled, and ends here when it really did, already shows the cancellation.
	started.winding = e.recorded.cancelled && end == e.recorded.endedAt
	if end != nil {
		r.clock.schedule(*end, beforeEvents, func() { r.end(started) })
	}
}

func (r *replay) end(ending *run) {
	if r.runs.end(ending) {
		r.wake(cause{scope: ending.scope})
		r.wake(cause{concurrency: true})
	}
}

// cancelRuns ends the runs under a key at once, and reports whether any was open.
func (r *replay) cancelRuns(open openRuns, key string) bool {
	found := open.last(key) != nil
	for _, candidate := range open[key] {
		if !candidate.winding {
			r.end(candidate)
		}
	}
	open[key] = slices.DeleteFunc(open[key], func(candidate *run) bool { return candidate.ended })
	return found
}

// cancel carries out a cancel event, and reports whether it found anything to stop.
func (r *replay) cancel(e *entry) bool {
	r.cancels[e.subject] = max(r.cancels[e.subject], e.arrival)
	stopped := slices.Clone(r.waiting.bySubject[e.subject])
	for _, other := range stopped {
		if other.replayed() {
			r.finish(other, models.SuppressedResolved, rules.ReasonResolved)
		} else {
			r.leave(other)
		}
	}
	return r.cancelRuns(r.runs.openForSubject, e.subject) || len(stopped) > 0
}

// act replays a draft that signals or cancels.
func (r *replay) act(e *entry) {
	switch {
	case r.draft.Action == models.ActionCancel && r.cancel(e):
		r.report(e, models.RunCancelled, "The subject's run would be cancelled.")
	case r.runs.openForSubject.last(e.subject) != nil || len(r.waiting.bySubject[e.subject]) > 0:
		r.report(e, models.RunSignalled, "The subject's run would get the signal.")
	default:
		r.report(e, models.SuppressedNoRun, "No run would be open or waiting for this subject.")
	}
}

// asRecorded lets a decision do in the replay what it did in fact.
func (r *replay) asRecorded(e *entry, d models.Decision) {
	start := func() { r.start(e, d.EndedAt, d.CostCents) }
	switch {
	case d.Action == models.ActionCancel && d.Outcome != models.SuppressedPrecondition:
		r.cancel(e)
	case d.Action != models.ActionStart:
	case d.StartedAt == nil && d.Outcome == models.Queued:
		r.waiting.put(e, "")
	case d.StartedAt == nil:
	case d.StartedAt.Sub(d.CreatedAt) <= promptStart:
		start()
	default:
		r.waiting.put(e, "")
		r.clock.schedule(*d.StartedAt, beforeEvents, func() {
			if e.waits {
				r.leave(e)
				start()
			}
		})
	}
}

// replayed reports whether the guards rule on the event, as opposed to its going as recorded.
func (e *entry) replayed() bool { return e.rulings > 0 }
