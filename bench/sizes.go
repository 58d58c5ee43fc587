package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"go.temporal.io/sdk/client"

	"sluice/internal/manage"
	"sluice/models"
	"sluice/workflows"
)

// job is work that comes in sizes. prepare is not timed.
type job struct {
	name, unit string
	// usual is taken, and then ten times that.
	usual   int
	prepare func(ctx context.Context, s *subject, size int) (timed operation, err error)
	// times is more than one for a job that can be repeated as it is.
	times int
}

var jobs = []job{
	{"A body that starts a run", "KB", 128, prepareBody, 21},
	{"A large body that starts a run", "KB", 512, prepareBody, 21},
	{"A batch, selected by nothing", "items", 500, prepareBatch("other", ignored), 11},
	{"A batch, accepted on disk", "items", 500, prepareBatch("steps", pending), 1},
	{"Bulk Decide again, until all are queued", "decisions", 500, prepareBulkRetry, 1},
	{"Backtest", "decisions", 10_000, prepareBacktest, 3},
	{"Apply, all new", "automations", 100, prepareApply, 1},
	{"Pruning", "decisions", 10_000, preparePrune, 1},
}

// sizes shows whether each job's time grows faster than its input.
func (b *bench) sizes(ctx context.Context) error {
	return b.withSubject(ctx, func(s *subject) error {
		header("Work", "Size", "Time", "Ten times the size", "Ratio")
		for _, j := range jobs {
			var took [2]time.Duration
			for i, size := range []int{j.usual, 10 * j.usual} {
				timed, err := j.prepare(ctx, s, size)
				if err == nil {
					took[i], err = median(ctx, j.times, latencyRest, timed)
				}
				if err == nil {
					err = s.settled(ctx)
				}
				if err != nil {
					return fmt.Errorf("%s: %w", j.name, err)
				}
			}
			row(j.name, fmt.Sprint(j.usual, " ", j.unit), millis(took[0]), millis(took[1]), ratio(took[1], took[0]))
		}
		return nil
	})
}

func prepareBody(ctx context.Context, s *subject, kilobytes int) (operation, error) {
	d := s.automate(ctx, s.endpoint(ctx, object{"maxBodyBytes": models.MaxBodyBytes}), "steps", s.stepsTemplate, nil)
	return func(ctx context.Context) error { return d.post(ctx, event("steps", newID(), kilobytes<<10), started) }, s.err
}

func prepareBatch(eventType, want string) func(context.Context, *subject, int) (operation, error) {
	return func(ctx context.Context, s *subject, items int) (operation, error) {
		d := s.endpoint(ctx, object{
			"splitPointer": "/items", "typePointer": "/items/0/type", "idPointer": "/items/0/id", "scopePointer": "/items/0/id",
			"maxBodyBytes": models.MaxBodyBytes, "answerWithinMs": 0,
		})
		s.automate(ctx, d, "steps", s.stepsTemplate, nil)
		events := make([][]byte, items)
		for i := range events {
			events[i] = event(eventType, newID(), eventBytes/2)
		}
		body := fmt.Appendf(nil, `{"severity":"critical","summary":"Many disks","items":[%s]}`, bytes.Join(events, []byte(",")))
		return func(ctx context.Context) error { return d.post(ctx, body, want) }, s.err
	}
}

// withHistory returns a new door with old decisions.
func (s *subject) withHistory(ctx context.Context, h history, fields object) (door, error) {
	h.of = s.automate(ctx, s.endpoint(ctx, nil), "steps", s.stepsTemplate, fields)
	return h.of, inOrder(s.err, func() error { return h.of.posting("steps", started)(ctx) }, func() error { return s.seed(ctx, h) })
}

func prepareBulkRetry(ctx context.Context, s *subject, rows int) (operation, error) {
	d, err := s.withHistory(ctx, history{rows: rows, oldest: day, newest: 3600, outcome: "'SUPPRESSED_COOLDOWN'"}, nil)
	return func(ctx context.Context) error {
		retried := 0
		for cursor := new(""); cursor != nil && s.err == nil; {
			progress := call[manage.BulkProgress](ctx, s, http.MethodPost, s.team("/decisions/retry"), object{"endpointId": d.id, "cursor": *cursor})
			retried, cursor = retried+int(progress.Retried), progress.NextCursor
		}
		return s.counted(retried, rows)
	}, err
}

func prepareBacktest(ctx context.Context, s *subject, rows int) (operation, error) {
	d, err := s.withHistory(ctx, history{rows: rows, oldest: 6 * day, newest: 3600, outcome: usualOutcomes}, nil)
	return func(ctx context.Context) error {
		draft := automation(d, "steps", s.stepsTemplate, object{"cooldownMinutes": 30})
		result := call[manage.BacktestResult](ctx, s, http.MethodPost, s.team("/automations/backtest"), object{"automation": draft})
		return s.counted(result.Decisions, rows+1)
	}, err
}

// prepareApply has an endpoint for every ten automations.
func prepareApply(_ context.Context, s *subject, size int) (operation, error) {
	var endpoints, automations []object
	template := object{"name": newID(), "kind": "steps", "steps": []object{{"name": "nothing", "wait": object{"seconds": 0}}}}
	for i := range size {
		if i%10 == 0 {
			endpoints = append(endpoints, object{"name": newID(), "preset": "github"})
		}
		automations = append(automations, object{
			"name": newID(), "endpoint": endpoints[i/10]["name"], "template": template["name"], "filters": object{"eventTypes": []string{newID()}},
		})
	}
	return func(ctx context.Context) error {
		manifest := object{"endpoints": endpoints, "templates": []object{template}, "automations": automations}
		return s.counted(len(call[manage.Applied](ctx, s, http.MethodPost, s.team("/apply"), manifest).Edits), len(endpoints)+1+size)
	}, nil
}

func preparePrune(ctx context.Context, s *subject, rows int) (operation, error) {
	_, err := s.withHistory(ctx, history{rows: rows, oldest: 200 * day, newest: 100 * day, outcome: "'SUPPRESSED_COOLDOWN'"}, nil)
	return func(ctx context.Context) error {
		var result struct{ Pruned int }
		run, err := s.runner.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: models.DecisionQueue}, workflows.PruneName)
		if err == nil {
			err = run.Get(ctx, &result)
		}
		return inOrder(err, func() error { return s.counted(result.Pruned, rows) })
	}, err
}

func (s *subject) counted(got, want int) error {
	if s.err == nil && got != want {
		return fmt.Errorf("it went through %d, and not %d", got, want)
	}
	return s.err
}
