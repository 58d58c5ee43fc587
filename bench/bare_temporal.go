package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sluice/internal/embedded"
)

const (
	emptyWorkflow = "Empty"
	benchQueue    = "bench"
	// latencyRest lets the server finish what the last event left behind.
	latencyRest = 30 * time.Millisecond
)

// runner is a worker of empty workflows that tells when each executes.
type runner struct {
	client client.Client
	worker worker.Worker
	// watching maps a workflow id to the channel that is closed when it executes.
	watching sync.Map
}

func startRunner(ctx context.Context, address string) (*runner, error) {
	c, err := client.DialContext(ctx, client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		return nil, err
	}
	r := &runner{client: c, worker: worker.New(c, benchQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: connections})}
	r.worker.RegisterWorkflowWithOptions(func(ctx workflow.Context) error {
		if executing, ok := r.watching.LoadAndDelete(workflow.GetInfo(ctx).WorkflowExecution.ID); ok {
			close(executing.(chan struct{}))
		}
		return nil
	}, workflow.RegisterOptions{Name: emptyWorkflow})
	return r, r.worker.Start()
}

func (r *runner) stop() {
	r.worker.Stop()
	r.client.Close()
}

// untilExecuting calls start, and returns as soon as the workflow with that id executes.
func (r *runner) untilExecuting(ctx context.Context, workflowID string, start operation) error {
	executing, failed := make(chan struct{}), make(chan error, 1)
	r.watching.Store(workflowID, executing)
	go func() {
		if err := start(ctx); err != nil {
			failed <- err
		}
	}()
	select {
	case <-executing:
		return nil
	case err := <-failed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pair is the floor for one event: two empty workflows, each started eagerly, one after the other.
func (r *runner) pair(ctx context.Context) error {
	for range 2 {
		options := client.StartWorkflowOptions{ID: newID(), TaskQueue: benchQueue, EnableEagerStart: true}
		err := r.untilExecuting(ctx, options.ID, func(ctx context.Context) error {
			_, err := r.client.ExecuteWorkflow(ctx, options, emptyWorkflow)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// listed returns once Temporal's own list has every workflow of a queue as completed. It is the same finish line for
// Sluice and for the baseline, and it makes both pay for the indexing that Temporal does after a workflow.
func (r *runner) listed(ctx context.Context, queue string, since time.Time, count int64) error {
	query := fmt.Sprintf("TaskQueue = '%s' AND ExecutionStatus = 'Completed' AND StartTime >= '%s'", queue, since.UTC().Format(time.RFC3339Nano))
	return poll(ctx, func() (bool, error) {
		reply, err := r.client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
		return reply.GetCount() >= count, err
	})
}

// completing is the finish line of operations that each run that many workflows on a queue.
func (r *runner) completing(queue string, each int64) drain {
	return func(ctx context.Context, since time.Time, count int64) error {
		return r.listed(ctx, queue, since, each*count)
	}
}

// withBareTemporal gives measure a runner on a server with stock settings.
func (b *bench) withBareTemporal(ctx context.Context, measure func(*runner) error) (err error) {
	dir, url, err := b.storage(ctx)
	if err != nil {
		return err
	}
	server, err := embedded.Start(ctx, embedded.Config{DataDir: dir, DatabaseURL: url, NoUI: true, Stock: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	r, err := startRunner(ctx, server.Address())
	if err != nil {
		return err
	}
	defer r.stop()
	return measure(r)
}
