package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"sluice/internal/client"
	"sluice/models"
)

const (
	scaleEndpoints   = 1000
	scaleAutomations = 100
	day              = 24 * 60 * 60
)

// scale holds a large installation against an empty one, and then times its lists and pages.
func (b *bench) scale(ctx context.Context) error {
	return b.withSubject(ctx, func(large *subject) error {
		busy, err := b.grow(ctx, large)
		if err != nil {
			return err
		}
		if err := large.timeReads(ctx, busy); err != nil {
			return err
		}
		return b.withSubject(ctx, func(empty *subject) error {
			l, largeErr := large.prepareWork(ctx, scaleAutomations)
			e, emptyErr := empty.prepareWork(ctx, 1)
			if err := errors.Join(largeErr, emptyErr); err != nil {
				return err
			}
			return b.againstEmpty(ctx, l, e)
		})
	})
}

func (b *bench) againstEmpty(ctx context.Context, large, empty work) error {
	fmt.Println()
	header("Work", "Large", "Empty", "Ratio")
	compare := func(name string, turn time.Duration, large, empty load) func() error {
		return func() error {
			got, err := rates(ctx, turn, large, empty)
			if err == nil {
				rateRow(name, got[0], got[1])
			}
			return err
		}
	}
	return inOrder(nil,
		compare("Verified, selected by nothing", b.duration/3, large.ignored, empty.ignored),
		compare("Redelivery", b.duration/3, large.redelivered, empty.redelivered),
		func() error {
			took, err := medians(ctx, samples, latencyRest, large.stepsExecuting, empty.stepsExecuting)
			if err == nil {
				timeRow("Post to a steps run executing, p50", took[0], took[1])
			}
			return err
		},
		compare("Every event starts a steps run", b.duration, large.stepsRuns, empty.stepsRuns),
		func() error {
			largeRate, _, largeErr := large.burst(ctx, b.burst)
			emptyRate, _, emptyErr := empty.burst(ctx, b.burst)
			rateRow("A burst, accepted on disk", largeRate, emptyRate)
			return errors.Join(largeErr, emptyErr)
		},
	)
}

// grow adds the endpoints, the old decisions and the waiting events. Half of the decisions are the returned door's.
func (b *bench) grow(ctx context.Context, s *subject) (door, error) {
	for range scaleEndpoints {
		s.automate(ctx, s.endpoint(ctx, nil), "steps", s.stepsTemplate, nil)
	}
	busy := s.automate(ctx, s.endpoint(ctx, nil), "steps", s.stepsTemplate, nil)
	held := s.create(ctx, "/templates", object{
		"name": "Held", "teamId": s.teamID, "kind": "steps", "steps": []object{{"name": "hold", "wait": object{"seconds": day}}},
		"inputSchema": object{"type": "object", "properties": object{"summary": object{"type": "string"}}},
	})
	line := s.automate(ctx, s.endpoint(ctx, object{"answerWithinMs": 0}), "steps", held, object{"maxConcurrentRuns": 10})
	return busy, inOrder(s.err,
		func() error { return busy.posting("steps", started)(ctx) },
		func() error {
			return s.seed(ctx, history{of: busy, rows: b.decisions, oldest: 80 * day, newest: 3600, outcome: usualOutcomes, spread: true})
		},
		func() error { return repeat(ctx, b.burst+10, line.posting("steps", pending)) },
		func() error { return s.settled(ctx) },
	)
}

// settled returns once no row is waiting for its workflow.
func (s *subject) settled(ctx context.Context) error {
	return poll(ctx, func() (bool, error) {
		unfinished := call[client.List[models.Decision]](ctx, s, http.MethodGet, s.team("/decisions?limit=1&outcome=PENDING,STARTING"), nil)
		return len(unfinished.Items) == 0, s.err
	})
}
