package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
)

// remediate runs the workflow, calls interrupt half a minute in, and returns what the activities were asked to do.
func remediate(t *testing.T, interrupt func(*testsuite.TestWorkflowEnvironment)) (*testsuite.TestWorkflowEnvironment, []string) {
	t.Helper()
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	env := suite.NewTestWorkflowEnvironment()
	env.RegisterWorkflow(Remediate)
	env.RegisterActivity(Drain)
	env.RegisterActivity(Restore)
	var done []string
	env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, args converter.EncodedValues) {
		var in Input
		require.NoError(t, args.Get(&in))
		done = append(done, info.ActivityType.Name+" "+in.Service)
	})
	env.RegisterDelayedCallback(func() { interrupt(env) }, 30*time.Second)
	env.ExecuteWorkflow("Remediate", json.RawMessage(`{"service":"billing","ticketId":"evt-1","event":{"type":"alert.fired"}}`))
	return env, done
}

func TestSignalExtendsTheRunAndItsCost(t *testing.T) {
	env, done := remediate(t, func(env *testsuite.TestWorkflowEnvironment) {
		env.SignalWorkflow(extendSignal, json.RawMessage(`{"minutes":4}`))
	})
	var result json.RawMessage
	require.NoError(t, env.GetWorkflowResult(&result))
	require.JSONEq(t, `{"costCents":10}`, string(result))
	require.Equal(t, []string{"Drain billing", "Restore billing"}, done)
}

func TestCancelledRunCleansUp(t *testing.T) {
	env, done := remediate(t, (*testsuite.TestWorkflowEnvironment).CancelWorkflow)
	require.True(t, temporal.IsCanceledError(env.GetWorkflowError()), env.GetWorkflowError())
	require.Equal(t, []string{"Drain billing", "Restore billing"}, done)
}
