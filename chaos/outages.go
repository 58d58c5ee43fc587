package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"sluice/models"
)

const (
	outageCallEvery = 200 * time.Millisecond
	// databaseAnswerWithin allows for a call that waits out two database calls of three seconds each.
	databaseAnswerWithin = 8 * time.Second
)

// serving returns the senders of an installation that has been seen to work.
func (w *world) serving(ctx context.Context) (*senders, error) {
	t, err := w.setUp(ctx, limitsFor(0))
	if err != nil {
		return nil, err
	}
	s := newSenders(w, t)
	return s, s.untilStarted(ctx)
}

// temporalDown sends each event once, so every run that follows is Sluice's own doing.
func temporalDown(ctx context.Context, w *world) error {
	s, err := w.serving(ctx)
	if err != nil {
		return err
	}
	down := outage{killing("Temporal", w.temporal), w.outage, models.CodeStartFailed, answerWithin + time.Second, http.StatusOK}
	if err := down.play(ctx, s); err != nil {
		return err
	}
	return w.audit(ctx, s)
}

func databaseDown(ctx context.Context, w *world) error {
	s, err := w.serving(ctx)
	if err != nil {
		return err
	}
	for _, f := range []fault{w.postgresKilled(), w.postgresFrozen()} {
		down := outage{f, w.outage / 4, models.CodeUnavailable, databaseAnswerWithin, http.StatusServiceUnavailable}
		if err := down.play(ctx, s); err != nil {
			return err
		}
	}
	return w.audit(ctx, s)
}

// outage is a long fault, and what senders and /readyz must be told during it.
type outage struct {
	fault
	length time.Duration
	code   models.Code
	within time.Duration
	readyz int
}

func (o outage) play(ctx context.Context, s *senders) error {
	r := s.world.replicas[0]
	linesBefore, err := r.logLines()
	if err := errors.Join(err, o.strike()); err != nil {
		return err
	}
	answers, err := s.steadily(ctx, outageCallEvery, o.length)
	if err != nil {
		return err
	}
	var slowest time.Duration
	for _, a := range answers {
		if slowest = max(slowest, a.took()); a.Status != http.StatusServiceUnavailable || a.Error.Code != o.code || a.took() > o.within {
			return fmt.Errorf("with %s %s, a call got %s after %s: wanted 503 %s within %s", o.part, o.how, a, a.took(), o.code, o.within)
		}
	}
	if status, _, err := get(ctx, r.URL+"/readyz"); status != o.readyz {
		return errors.Join(fmt.Errorf("with %s %s, /readyz gave %d: wanted %d", o.part, o.how, status, o.readyz), err)
	}
	lines, err := r.logLines()
	if err := errors.Join(err, o.mend(ctx)); err != nil {
		return err
	}
	mended := time.Now()
	if err := s.untilStarted(ctx); err != nil {
		return err
	}
	say("%s %s for %s: %d calls got 503 %s, the slowest in %s; %d log lines; a new event started %s after it was back",
		o.part, o.how, o.length, len(answers), o.code, slowest.Round(time.Millisecond), lines-linesBefore, time.Since(mended).Round(10*time.Millisecond))
	return nil
}

// shutdown sends SIGTERM under load. A call is known to be in progress once Sluice has asked for its body.
func shutdown(ctx context.Context, w *world) error {
	const callsBeforeStop = 300
	s, err := w.serving(ctx)
	if err != nil {
		return err
	}
	var numbered, open, dropped atomic.Int64
	numbered.Store(int64(len(s.record)))
	busy := make(chan struct{})
	var load sync.WaitGroup
	for range senderCount {
		load.Go(func() {
			for inProgress := true; inProgress; {
				n := numbered.Add(1)
				if n == callsBeforeStop {
					close(busy)
				}
				var asked atomic.Bool
				trace := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got100Continue: func() { asked.Store(true); open.Add(1) }})
				a := s.post(trace, newEvent(laneFree, int(n)), 0, http.Header{"Expect": {"100-continue"}})
				if inProgress = asked.Load(); inProgress {
					open.Add(-1)
					if !a.accepted() {
						dropped.Add(1)
					}
				}
			}
		})
	}
	select {
	case <-busy:
	case <-ctx.Done():
		return ctx.Err()
	}
	r, began, inProgress := w.replicas[0], time.Now(), open.Load()
	if err := r.Stop(); err != nil {
		return err
	}
	took := time.Since(began)
	load.Wait()
	if inProgress == 0 || dropped.Load() > 0 {
		return fmt.Errorf("%d calls were in progress, and %d got no 2xx", inProgress, dropped.Load())
	}
	say("SIGTERM with %d calls in progress: all answered 2xx, exit 0 after %s", inProgress, took.Round(10*time.Millisecond))
	if err := r.Start(ctx); err != nil {
		return err
	}
	return w.audit(ctx, s)
}
