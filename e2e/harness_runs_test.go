package e2e

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	sdk "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sluice/models"
)

// The team's own worker, its workflows and their signals.
const (
	teamQueue = "team"
	// quickWorkflow ends at once.
	quickWorkflow = "Quick"
	// holdWorkflow runs until it gets finishSignal or is cancelled. Its result lists the noteSignals it got.
	holdWorkflow = "Hold"
	// cleanUpWorkflow is holdWorkflow, but once cancelled it still waits for finishSignal.
	cleanUpWorkflow = "CleanUp"

	// finishSignal carries an error's text, or "" for success.
	finishSignal = "finish"
	noteSignal   = "note"
)

// startTeamWorker serves the team's queue in c's namespace until the test ends. more may register further workflows.
func startTeamWorker(t *testing.T, c sdk.Client, more ...func(worker.Registry)) {
	t.Helper()
	w := worker.New(c, teamQueue, worker.Options{})
	w.RegisterWorkflowWithOptions(func(workflow.Context) error { return nil }, workflow.RegisterOptions{Name: quickWorkflow})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context) ([]json.RawMessage, error) { return holdOpen(ctx, false) },
		workflow.RegisterOptions{Name: holdWorkflow})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context) ([]json.RawMessage, error) { return holdOpen(ctx, true) },
		workflow.RegisterOptions{Name: cleanUpWorkflow})
	for _, register := range more {
		register(w)
	}
	require.NoError(t, w.Start())
	t.Cleanup(w.Stop)
}

func holdOpen(ctx workflow.Context, cleansUp bool) (notes []json.RawMessage, err error) {
	var failure string
	selector := workflow.NewSelector(ctx)
	selector.AddReceive(workflow.GetSignalChannel(ctx, finishSignal), func(c workflow.ReceiveChannel, _ bool) { c.Receive(ctx, &failure) })
	if !cleansUp {
		selector.AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {})
	}
	selector.Select(ctx)
	for note := json.RawMessage(nil); workflow.GetSignalChannel(ctx, noteSignal).ReceiveAsync(&note); note = nil {
		notes = append(notes, note)
	}
	if failure != "" {
		return nil, errors.New(failure)
	}
	return notes, ctx.Err()
}

// finish ends a held run, with a failure unless that is "".
func (a *app) finish(d models.Decision, failure string) {
	a.t.Helper()
	require.NoError(a.t, a.temporal.SignalWorkflow(a.t.Context(), d.WorkflowID, "", finishSignal, failure))
}

// history returns the events of a workflow's latest run, as Temporal has them now.
func (a *app) history(workflowID string) (events []*history.HistoryEvent) {
	a.t.Helper()
	for it := a.temporal.GetWorkflowHistory(a.t.Context(), workflowID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); it.HasNext(); {
		event, err := it.Next()
		require.NoError(a.t, err)
		events = append(events, event)
	}
	return events
}

// runInput returns the first argument that a run was started with, as JSON text.
func (a *app) runInput(d models.Decision) string {
	a.t.Helper()
	return string(a.history(d.WorkflowID)[0].GetWorkflowExecutionStartedEventAttributes().GetInput().GetPayloads()[0].GetData())
}
