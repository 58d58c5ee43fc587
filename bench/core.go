package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"sluice/models"
)

// figures are the measurements that the core and scale suites share.
type figures struct {
	stepsLatency, workflowLatency time.Duration
	ignored, redelivered          perSecond
	accepted, drained             perSecond
	stepsRuns, workflowRuns       perSecond
}

func (b *bench) core(ctx context.Context) error {
	handler, err := b.bareHandlerRate(ctx)
	if err != nil {
		return err
	}
	pairs, pairLatency, err := b.bareTemporal(ctx)
	if err != nil {
		return err
	}
	return b.withSubject(ctx, func(s *subject) error {
		f, err := b.measure(ctx, s, 1)
		if err != nil {
			return err
		}
		header("Work", "Sluice", "Baseline", "Ratio")
		latency := func(work string, took time.Duration) {
			row(work, millis(took), "bare Temporal, "+millis(pairLatency), ratio(took, pairLatency))
		}
		throughput := func(work string, got perSecond, name string, baseline perSecond) {
			row(work, got.String(), name+", "+baseline.String(), ratio(got, baseline))
		}
		latency("Post to a steps run executing, p50", f.stepsLatency)
		latency("Post to a team's workflow executing, p50", f.workflowLatency)
		throughput("Verified, selected by nothing", f.ignored, "bare handler", handler)
		throughput("Redelivery", f.redelivered, "bare handler", handler)
		throughput(fmt.Sprintf("A burst of %d accepted on disk", b.burst), f.accepted, "bare Temporal", pairs)
		throughput("The burst's runs, all completed", f.drained, "bare Temporal", pairs)
		throughput("Every event starts a steps run", f.stepsRuns, "bare Temporal", pairs)
		throughput("Every event starts a team's workflow", f.workflowRuns, "bare Temporal", pairs)
		return nil
	})
}

// measure takes the figures on new endpoints that each have that many automations. The ones that select come last.
func (b *bench) measure(ctx context.Context, s *subject, automations int) (f figures, err error) {
	main, burst := s.endpoint(ctx, nil), s.endpoint(ctx, object{"answerWithinMs": 0})
	for range automations - 1 {
		s.automate(ctx, main, newID()+".*", s.stepsTemplate, nil)
		s.automate(ctx, burst, newID()+".*", s.stepsTemplate, nil)
	}
	s.automate(ctx, main, "steps", s.stepsTemplate, nil)
	s.automate(ctx, burst, "steps", s.stepsTemplate, nil)
	main = s.automate(ctx, main, "workflow", s.workflowTemplate, nil)

	steps := main.posting("steps", started)
	stepsDone := s.runner.completing(models.StepsQueue, 1)
	return f, inOrder(s.err,
		func() (err error) {
			f.ignored, err = rate(ctx, b.duration, main.posting("other", ignored), nil)
			return err
		},
		func() (err error) { f.redelivered, err = b.redeliveries(ctx, main); return err },
		func() (err error) { f.stepsRuns, err = rate(ctx, b.duration, steps, stepsDone); return err },
		func() (err error) {
			f.workflowRuns, err = rate(ctx, b.duration, main.posting("workflow", started), s.runner.completing(benchQueue, 1))
			return err
		},
		// An eager run is executing before its start is recorded, so the answer's time is an upper bound.
		func() (err error) { f.stepsLatency, err = median(ctx, samples, latencyRest, steps); return err },
		func() (err error) {
			f.workflowLatency, err = median(ctx, samples, latencyRest, s.executing(main))
			return err
		},
		func() error {
			began := time.Now()
			err := repeat(ctx, b.burst, burst.posting("steps", pending))
			if f.accepted = rateOf(int64(b.burst), began); err == nil {
				err = stepsDone(ctx, began, int64(b.burst))
			}
			f.drained = rateOf(int64(b.burst), began)
			return err
		},
	)
}

// inOrder runs the steps until one fails, and none after err.
func inOrder(err error, steps ...func() error) error {
	for _, step := range steps {
		if err != nil {
			break
		}
		err = step()
	}
	return err
}

// redeliveries repeats many events and not one, so that no single row is all that is read.
func (b *bench) redeliveries(ctx context.Context, d door) (perSecond, error) {
	const events = 256
	sent := make(chan []byte, events)
	err := repeat(ctx, events, func(ctx context.Context) error {
		body := event("steps", newID(), eventBytes)
		sent <- body
		return d.post(ctx, body, started)
	})
	close(sent)
	var bodies [][]byte
	for body := range sent {
		bodies = append(bodies, body)
	}
	measured, rateErr := rate(ctx, b.duration, func(ctx context.Context) error { return d.post(ctx, bodies[rand.IntN(len(bodies))], duplicate) }, nil)
	return measured, errors.Join(err, rateErr)
}

// executing posts an event, and returns when the runner executes its run.
func (s *subject) executing(d door) operation {
	return func(ctx context.Context) error {
		id := newID()
		run := models.Decision{AutomationID: d.automationID, TicketID: models.Ticket(d.id, id)}.RunWorkflowID()
		return s.runner.untilExecuting(ctx, run, func(ctx context.Context) error { return d.post(ctx, event("workflow", id, eventBytes), started) })
	}
}
