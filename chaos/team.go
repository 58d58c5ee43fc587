package main

import (
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const teamQueue = "team"

// The team's workflow types.
const (
	quickWorkflow    = "Quick"
	slowWorkflow     = "Slow"
	incidentWorkflow = "Incident"
)

// teamWorker plays a team's own worker. It reaches Temporal directly, and is also how the checker reads Temporal.
type teamWorker struct {
	client client.Client
	worker worker.Worker
}

func startTeamWorker(address string) (*teamWorker, error) {
	c, err := temporalClient(address)
	if err != nil {
		return nil, err
	}
	t := &teamWorker{c, worker.New(c, teamQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: 8})}
	for name, run := range map[string]func(workflow.Context) error{
		quickWorkflow: func(workflow.Context) error { return nil },
		// Long enough for two runs that overlap to be seen to.
		slowWorkflow: func(ctx workflow.Context) error { return workflow.Sleep(ctx, 300*time.Millisecond) },
		// It stays open until it is cancelled. Its signals are read from its history.
		incidentWorkflow: func(ctx workflow.Context) error { return workflow.Await(ctx, func() bool { return false }) },
	} {
		t.worker.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: name})
	}
	return t, t.worker.Start()
}

func (t *teamWorker) stop() error {
	t.worker.Stop()
	t.client.Close()
	return nil
}
