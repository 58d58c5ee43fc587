package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// longestFault is past Sluice's own time limits for a database call and for an answer.
const longestFault = 6 * time.Second

// fault breaks one part and mends it. Two faults on the same part never overlap.
type fault struct {
	part, how string
	strike    func() error
	mend      func(context.Context) error
}

// faultKinds has each kill twice, since a crash has the most moments to go wrong in.
func (w *world) faultKinds() (kinds []fault) {
	for _, r := range w.replicas {
		kinds = append(kinds, killing(r.name, r), killing(r.name, r), freezing(r.name, r))
		for _, l := range r.links {
			part, mend := r.name+" to "+l.part, func(context.Context) error { l.mend(); return nil }
			kinds = append(kinds,
				fault{part, "cut", func() error { l.cut(); return nil }, mend},
				fault{part, "replies lost", func() error { l.muted.Store(true); return nil }, mend})
		}
	}
	if w.postgres != nil {
		kinds = append(kinds, w.postgresKilled(), w.postgresKilled(), w.postgresFrozen())
	}
	if w.temporal != nil {
		kinds = append(kinds, killing("Temporal", w.temporal), killing("Temporal", w.temporal), freezing("Temporal", w.temporal))
	}
	return kinds
}

func (w *world) postgresKilled() fault {
	return fault{"PostgreSQL", "killed", w.postgres.Kill, w.postgres.Restart}
}

func (w *world) postgresFrozen() fault {
	return fault{"PostgreSQL", "frozen", w.postgres.Freeze, func(context.Context) error { return w.postgres.Thaw() }}
}

func killing(part string, p process) fault {
	// Like any supervisor, this tries again: Sluice does not start while its database is down.
	return fault{part, "killed", p.Kill, func(ctx context.Context) error {
		return eventually(ctx, time.Minute, func() error { return p.Start(ctx) })
	}}
}

func freezing(part string, p process) fault {
	return fault{part, "frozen", func() error { return p.Signal(syscall.SIGSTOP) }, func(context.Context) error { return p.Signal(syscall.SIGCONT) }}
}

func (f fault) last(ctx context.Context, length time.Duration) error {
	if err := f.strike(); err != nil {
		return fmt.Errorf("%s, %s: %w", f.part, f.how, err)
	}
	pause(ctx, length)
	if err := f.mend(ctx); err != nil {
		return fmt.Errorf("after %s was %s: %w", f.part, f.how, err)
	}
	return nil
}

// planFaults deals the kinds like cards, so that each comes up. One fault in four joins the one before it.
func planFaults(random *rand.Rand, kinds []fault, count int) (rounds [][]fault) {
	for i := range count {
		if i%len(kinds) == 0 {
			random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		f, last := kinds[i%len(kinds)], len(rounds)-1
		if random.IntN(4) == 0 && last >= 0 && len(rounds[last]) == 1 && rounds[last][0].part != f.part {
			rounds[last] = append(rounds[last], f)
		} else {
			rounds = append(rounds, []fault{f})
		}
	}
	return rounds
}

// underFaults is the main scenario, at a fraction of the size that was asked for.
func underFaults(fraction int) func(context.Context, *world) error {
	return func(ctx context.Context, w *world) error {
		random := rand.New(rand.NewPCG(w.seed, 0))
		events := planEvents(random, max(w.events/fraction, 100))
		rounds := planFaults(random, w.faultKinds(), max(w.faults/fraction, 2))
		t, err := w.setUp(ctx, limitsFor(len(events)))
		if err != nil {
			return err
		}
		s, line := newSenders(w, t), make(chan event)
		load, loadCtx := errgroup.WithContext(ctx)
		load.Go(func() error { s.serve(loadCtx, line); return nil })
		load.Go(func() error {
			defer close(line)
			return conduct(loadCtx, random, events, rounds, line)
		})
		if err := load.Wait(); err != nil {
			return err
		}
		return w.audit(ctx, s)
	}
}

// conduct gives each round of faults its share of the events, and strikes somewhere in the middle of them.
func conduct(ctx context.Context, random *rand.Rand, events []event, rounds [][]fault, line chan<- event) error {
	began, struck := time.Now(), 0
	for i, round := range rounds {
		from, to := i*len(events)/len(rounds), (i+1)*len(events)/len(rounds)
		at := from + int(float64(to-from)*(0.3+0.5*random.Float64()))
		for _, e := range events[from:at] {
			line <- e
		}
		var faults errgroup.Group
		for _, f := range round {
			// Squared, so that most are short and a few outlast every time limit.
			share := random.Float64()
			length := time.Duration(share * share * float64(longestFault)).Round(time.Millisecond)
			struck++
			say("%4.0f s, event %5d, fault %2d: %s, %s for %s", time.Since(began).Seconds(), at, struck, f.part, f.how, length)
			faults.Go(func() error { return f.last(ctx, length) })
		}
		for _, e := range events[at:to] {
			line <- e
		}
		if err := faults.Wait(); err != nil {
			return err
		}
	}
	return ctx.Err()
}
