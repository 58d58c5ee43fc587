package main

import (
	"context"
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

// scale takes the core figures on an empty installation and again on a large one, and then times its lists and pages.
func (b *bench) scale(ctx context.Context) error {
	return b.withSubject(ctx, func(s *subject) error {
		small, err := b.measure(ctx, s, 1)
		if err != nil {
			return err
		}
		busy, err := b.grow(ctx, s)
		if err != nil {
			return err
		}
		large, err := b.measure(ctx, s, scaleAutomations)
		if err != nil {
			return err
		}
		header("Work", "Empty", "Large", "Ratio")
		latency := func(work string, small, large time.Duration) {
			row(work, millis(small), millis(large), ratio(large, small))
		}
		throughput := func(work string, small, large perSecond) {
			row(work, small.String(), large.String(), ratio(large, small))
		}
		latency("Post to a steps run executing, p50", small.stepsLatency, large.stepsLatency)
		latency("Post to a team's workflow executing, p50", small.workflowLatency, large.workflowLatency)
		throughput("Verified, selected by nothing", small.ignored, large.ignored)
		throughput("Redelivery", small.redelivered, large.redelivered)
		throughput("A burst accepted on disk", small.accepted, large.accepted)
		throughput("Every event starts a steps run", small.stepsRuns, large.stepsRuns)
		throughput("Every event starts a team's workflow", small.workflowRuns, large.workflowRuns)
		fmt.Println()
		return s.timeReads(ctx, busy)
	})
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
