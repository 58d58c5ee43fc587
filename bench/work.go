package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"sluice/models"
)

// work is what the core and scale suites have a subject do.
type work struct {
	ignored, redelivered    load
	stepsRuns, workflowRuns load
	// An eager run is executing before its start is recorded, so for steps the answer's time is an upper bound.
	stepsExecuting, workflowExecuting operation
	// accepted is answered as soon as the event is on disk.
	accepted load
}

// prepareWork makes new endpoints with that many automations each. The ones that select come last.
func (s *subject) prepareWork(ctx context.Context, automations int) (work, error) {
	main, burst := s.endpoint(ctx, nil), s.endpoint(ctx, object{"answerWithinMs": 0})
	for _, d := range []door{main, burst} {
		for range automations - 1 {
			s.automate(ctx, d, newID()+".*", s.stepsTemplate, nil)
		}
		s.automate(ctx, d, "steps", s.stepsTemplate, nil)
	}
	main = s.automate(ctx, main, "workflow", s.workflowTemplate, nil)
	if s.err != nil {
		return work{}, s.err
	}
	redeliver, err := redelivering(ctx, main)
	stepsDone := s.runner.completing(models.StepsQueue, 1)
	return work{
		ignored:           load{op: main.posting("other", ignored)},
		redelivered:       load{op: redeliver},
		stepsRuns:         load{main.posting("steps", started), stepsDone},
		workflowRuns:      load{main.posting("workflow", started), s.runner.completing(benchQueue, 1)},
		stepsExecuting:    main.posting("steps", started),
		workflowExecuting: s.executing(main),
		accepted:          load{burst.posting("steps", pending), stepsDone},
	}, err
}

// redelivering repeats many events and not one, so that no single row is all that is read.
func redelivering(ctx context.Context, d door) (operation, error) {
	var mu sync.Mutex
	var bodies [][]byte
	err := repeat(ctx, 256, func(ctx context.Context) error {
		body := event("steps", newID(), eventBytes)
		mu.Lock()
		bodies = append(bodies, body)
		mu.Unlock()
		return d.post(ctx, body, started)
	})
	return func(ctx context.Context) error { return d.post(ctx, bodies[rand.IntN(len(bodies))], duplicate) }, err
}

// executing posts an event, and returns when the runner executes its run.
func (s *subject) executing(d door) operation {
	return func(ctx context.Context) error {
		id := newID()
		run := models.Decision{AutomationID: d.automationID, TicketID: models.Ticket(d.id, id)}.RunWorkflowID()
		return s.runner.untilExecuting(ctx, run, func(ctx context.Context) error { return d.post(ctx, event("workflow", id, eventBytes), started) })
	}
}

// burst returns the rate at which that many events are accepted, and the rate at which they are all run.
func (w work) burst(ctx context.Context, events int) (accepted, run perSecond, err error) {
	began, count := time.Now(), int64(events)
	err = repeat(ctx, events, w.accepted.op)
	if accepted = rateOf(count, began); err == nil {
		err = w.accepted.drained(ctx, began, count)
	}
	return accepted, rateOf(count, began), err
}
