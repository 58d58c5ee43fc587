package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sluice/models"
)

// registerMirror adds the workflow Mirror, which returns its first argument.
func registerMirror(r worker.Registry) {
	r.RegisterWorkflowWithOptions(func(_ workflow.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil },
		workflow.RegisterOptions{Name: "Mirror"})
}

func workStep(workflowType string) string {
	return `{"name":"work","workflow":{"workflowType":"` + workflowType + `","taskQueue":"team"}}`
}

// awaitWorkStep returns the workflow of a run's workStep, once the run waits for it.
func (a *app) awaitWorkStep(d models.Decision) models.Decision {
	a.t.Helper()
	a.awaitActivities(d, "AwaitWorkflow", 1)
	d.WorkflowID = models.StepWorkflowID(d.WorkflowID, "work")
	return d
}

func (a *app) lastEventOf(d models.Decision) enums.EventType {
	a.t.Helper()
	events := a.history(d.WorkflowID)
	return events[len(events)-1].GetEventType()
}

func TestTeamWorkflowsStartInTheTeamsNamespace(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		namespace := newNamespace(t)
		startTeamWorker(t, dialNamespace(t, namespace), registerMirror)
		a.patch(a.team(""), object{"temporalNamespace": namespace})

		direct := a.launchTemplate(object{"kind": "workflow", "workflowType": quickWorkflow, "taskQueue": teamQueue}, nil, nil)
		require.Contains(t, a.awaitStatus(direct.ID, models.StatusCompleted).TemporalURL, namespace)

		target := newCallee(t, nil)
		d := a.launchTemplate(target.steps(`[`+workStep("Mirror")+`,
			{"name":"again","workflow":{"workflowType":"Mirror","taskQueue":"team","args":[{"was":"${steps.work/event/subject}"}]}},
			{"name":"void","workflow":{"workflowType":"Quick","taskQueue":"team","args":[]}},
			{"name":"tell","http":{"url":"SERVER","json":["${steps.work/msg}","${steps.again}","${steps.void}"]}}]`), nil, object{"msg": "hello"})
		require.NotContains(t, a.awaitStatus(d.ID, models.StatusCompleted).TemporalURL, namespace, "the run itself is Sluice's")
		require.JSONEq(t, `["hello",{"was":"db-1"},null]`, target.calls()[0].body)
	})
}

func TestWorkflowStepIsAwaitedAcrossARestart(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		template := stepsKind(`[` + workStep(holdWorkflow) + `]`)
		good, bad := a.launchTemplate(template, nil, nil), a.launchTemplate(template, nil, nil)
		goodStep, badStep := a.awaitWorkStep(good), a.awaitWorkStep(bad)

		a.restart()
		a.finish(goodStep, "")
		a.finish(badStep, "the disk is gone")
		a.awaitStatus(good.ID, models.StatusCompleted)
		require.Contains(t, a.whyRunFailed(bad), "step work: workflow Hold did not complete: the disk is gone")
	})
}

func TestWorkflowStepEndsWithItsRun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		target := newCallee(t, nil)
		template := target.steps(`[` + workStep(cleanUpWorkflow) + `,{"name":"never","http":{"url":"SERVER"}}]`)

		cancelled := a.launchTemplate(template, nil, nil)
		step := a.awaitWorkStep(cancelled)
		call[object](a, http.MethodPost, a.runActionPath(cancelled, "cancel"), nil)
		// The second wait is the one for the clean-up.
		a.awaitActivities(cancelled, "AwaitWorkflow", 2)
		require.Equal(t, models.StatusRunning, a.decision(cancelled.ID).RunStatus)
		a.finish(step, "")
		a.awaitStatus(cancelled.ID, models.StatusCancelled)
		require.Equal(t, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED, a.lastEventOf(step))

		terminated := a.launchTemplate(template, nil, nil)
		step = a.awaitWorkStep(terminated)
		require.NoError(t, a.temporal.TerminateWorkflow(t.Context(), terminated.WorkflowID, "", "by hand"))
		a.awaitStatus(terminated.ID, models.StatusCancelled)
		require.Equal(t, enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED, a.lastEventOf(step))
		require.Empty(t, target.calls())
	})
}

func TestWorkflowStepNeedsItsQueueWhenItStarts(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.launchTemplate(stepsKind(`[{"name":"ask","approval":{"message":"Go?"}},`+workStep(quickWorkflow)+`]`), nil, nil)
		a.awaitStatus(d.ID, models.StatusAwaitingApproval)
		a.patch(a.team(""), object{"taskQueues": []string{}})
		call[object](a, http.MethodPost, a.runActionPath(d, "approve"), nil)
		require.Contains(t, a.whyRunFailed(d), "no longer one of the team's taskQueues")
	})
}

func TestArgsReplaceTheArgumentAndTheRunWaitsForAWorker(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.launchTemplate(object{
			"kind": "workflow", "workflowType": quickWorkflow, "taskQueue": teamQueue,
			"args": json.RawMessage(`["${event.subject}","${inputs.n}",{"note":"was ${inputs.msg}"},1.50]`),
		}, nil, object{"msg": "full", "n": 3})
		var args []string
		for _, payload := range a.history(d.WorkflowID)[0].GetWorkflowExecutionStartedEventAttributes().GetInput().GetPayloads() {
			args = append(args, string(payload.GetData()))
		}
		require.Equal(t, []string{`"db-1"`, `3`, `{"note":"was full"}`, `1.50`}, args)

		a.awaitStatus(d.ID, models.StatusNoWorker)
		startTeamWorker(t, a.temporal)
		a.awaitStatus(d.ID, models.StatusCompleted)
	})
}

func TestReportedCostReplacesTheTemplates(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal, registerMirror)
		target := newCallee(t, func(w http.ResponseWriter, c calleeCall) { _, _ = io.WriteString(w, c.body) })
		returning := func(result string) object {
			return object{"kind": "workflow", "workflowType": "Mirror", "taskQueue": teamQueue, "args": json.RawMessage("[" + result + "]")}
		}
		var total int64
		for _, tc := range []struct {
			template object
			cents    int64
		}{
			{returning(`{"costCents":250}`), 250},
			{returning(`{"costCents":0}`), 0},
			{returning(`{"costCents":-5}`), 100},
			{target.steps(`[{"name":"a","http":{"url":"SERVER","json":{"costCents":-5}}}]`), 100},
			{target.steps(`[{"name":"a","http":{"url":"SERVER","json":{"costCents":7}}},
				{"name":"b","workflow":{"workflowType":"Mirror","taskQueue":"team","args":[{"costCents":30}]}}]`), 37},
		} {
			d := a.launchTemplate(with(tc.template, object{"costPerRunCents": 100}), nil, nil)
			require.Equal(t, tc.cents, a.awaitStatus(d.ID, models.StatusCompleted).CostCents)
			total += tc.cents
		}
		require.Equal(t, total, call[models.Organization](a, http.MethodGet, "/organizations/"+a.orgID, nil).SpentCents)
	})
}
