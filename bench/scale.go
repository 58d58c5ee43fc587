package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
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

func (s *subject) timeReads(ctx context.Context, busy door) error {
	ago := func(days int) string { return url.QueryEscape(time.Now().AddDate(0, 0, -days).Format(time.RFC3339)) }
	old := call[client.List[models.Decision]](ctx, s, http.MethodGet, s.team("/decisions?until="+ago(40)), nil)
	if s.err != nil {
		return s.err
	}
	one, ofBusy := old.Items[0], "endpointId="+busy.id
	filters := [][2]string{
		{"all", ""},
		{"500 at once", "limit=500"},
		{"a late page", "cursor=" + *old.NextCursor},
		{"a period", "since=" + ago(50) + "&until=" + ago(40)},
		{"endpoint", ofBusy},
		{"automation", "automationId=" + one.AutomationID},
		{"outcome", "outcome=QUEUED"},
		{"two rare outcomes", "outcome=FAILED_TO_START,SUPPRESSED_BUDGET"},
		{"run status", "runStatus=FAILED"},
		{"event id", "eventId=" + one.EventID},
		{"subject", "subject=" + one.EventID},
		{"endpoint, and an outcome it never had", ofBusy + "&outcome=QUEUED"},
		{"endpoint, and a run status it never had", ofBusy + "&runStatus=FAILED"},
		{"endpoint and event id", ofBusy + "&eventId=" + one.EventID},
		{"an outcome and a run status that never meet", "outcome=SUPPRESSED_COOLDOWN&runStatus=COMPLETED"},
	}
	reads := [][2]string{
		{"Endpoints", s.team("/event-endpoints")},
		{"Automations", s.team("/automations")},
		{"Activity", s.team("/event-endpoints/" + busy.id + "/activity")},
		{"Audit", s.team("/audit")},
		{"Organizations", "/organizations"},
		{"One decision", s.team("/decisions/" + one.ID)},
	}
	for _, filter := range filters {
		reads = append(reads, [2]string{"Decisions: " + filter[0], s.team("/decisions?" + filter[1])})
	}
	header("Read", "p50")
	for _, read := range reads {
		took, err := median(ctx, 11, 0, func(ctx context.Context) error {
			call[struct{}](ctx, s, http.MethodGet, read[1], nil)
			return s.err
		})
		if err != nil {
			return err
		}
		row(read[0], millis(took))
	}
	return nil
}
