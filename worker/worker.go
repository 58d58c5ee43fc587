// Package worker registers Sluice's workflows and activities with Temporal, and keeps their workers running.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sluice/activities"
	"sluice/internal/runs"
	"sluice/models"
	"sluice/workflows"
)

// stopTimeout is how long activities in progress get to finish at shutdown. The SDK's default is none.
const stopTimeout = 10 * time.Second

// Worker serves one of Sluice's task queues.
type Worker struct {
	queue    string
	register func(worker.Registry)
	// prepare runs after each start. Its failure does not stop the worker.
	prepare func(context.Context, client.Client) error
}

// Decisions returns the worker that decides events and prunes the ledger.
func Decisions(decisions *activities.Decisions, retention *activities.Retention) Worker {
	return Worker{
		queue: models.DecisionQueue,
		register: func(r worker.Registry) {
			r.RegisterWorkflowWithOptions(workflows.Decide, workflow.RegisterOptions{Name: workflows.DecideName})
			r.RegisterWorkflowWithOptions(workflows.Prune, workflow.RegisterOptions{Name: workflows.PruneName})
			r.RegisterActivity(decisions)
			r.RegisterActivity(retention)
		},
		prepare: schedulePrune,
	}
}

// Steps returns the worker that runs steps templates.
func Steps(steps *activities.Steps) Worker {
	return Worker{
		queue: models.StepsQueue,
		register: func(r worker.Registry) {
			r.RegisterWorkflowWithOptions(workflows.Steps, workflow.RegisterOptions{Name: runs.StepsWorkflow})
			r.RegisterActivity(steps)
		},
	}
}

func schedulePrune(ctx context.Context, c client.Client) error {
	_, err := c.ScheduleClient().Create(ctx, workflows.PruneScheduleOptions())
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return nil
	}
	return err
}

// Run serves until ctx ends. It waits for Temporal, and starts over if the SDK gives the worker up.
func (w Worker) Run(ctx context.Context, t *runs.Temporal, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.Up():
		}
		if err := w.serve(ctx, t, log); err != nil {
			log.ErrorContext(ctx, "a worker stopped, and will be started again", "queue", w.queue, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func (w Worker) serve(ctx context.Context, t *runs.Temporal, log *slog.Logger) error {
	// Eager start finds the worker through the client value, so this must be the one that starts workflows.
	c := t.Client("")
	fatal := make(chan error, 1)
	// The SDK stops the worker itself after OnFatalError, and two calls of Stop at once panic. So one call is made, before that.
	var running worker.Worker
	stop := sync.OnceFunc(func() { running.Stop() })
	running = worker.New(c, w.queue, worker.Options{
		WorkerStopTimeout: stopTimeout,
		OnFatalError:      func(err error) { fatal <- err; stop() },
		// A workflow step holds a slot while it waits, and the SDK's 1,000 would let those starve the other steps.
		MaxConcurrentActivityExecutionSize: 20_000,
	})
	w.register(running)
	if err := running.Start(); err != nil {
		return err
	}
	defer stop()
	var again <-chan time.Time
	if w.prepare != nil {
		again = time.After(0)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-fatal:
			return err
		case <-again:
			if err := w.prepare(ctx, c); err != nil && ctx.Err() == nil {
				log.WarnContext(ctx, "could not create the retention Schedule, and will try again", "error", err)
				again = time.After(10 * time.Minute)
			}
		}
	}
}
