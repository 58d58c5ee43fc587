package runs

import (
	"context"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"sluice/models"
)

// Signal sends the signal that a decision planned to one run, and reports whether the run was there to take it.
// The decision's id is the request's, so Temporal delivers it once however often it is sent.
func (t *Temporal) Signal(ctx context.Context, signal, run models.Decision) (bool, error) {
	ns := t.namespace(run.Namespace)
	input, err := converter.GetDefaultDataConverter().ToPayloads(signal.Plan.Input)
	if err != nil {
		return false, err
	}
	_, err = ns.client.WorkflowService().SignalWorkflowExecution(ctx, &workflowservice.SignalWorkflowExecutionRequest{
		Namespace:         ns.name,
		WorkflowExecution: &common.WorkflowExecution{WorkflowId: run.WorkflowID},
		SignalName:        signal.Plan.SignalName,
		Input:             input,
		Identity:          "sluice",
		RequestId:         signal.ID,
	})
	switch {
	case gone(err):
		return false, nil
	case refuses(err):
		return false, &RefusalError{Reason: "Temporal refused the signal: " + cut(err.Error(), maxCauseBytes), ByTemporal: true}
	}
	return err == nil, err
}

// Deliver carries out the orders that the ledger holds for a run. Each is safe to repeat.
func (t *Temporal) Deliver(ctx context.Context, run models.Decision, now time.Time) (err error) {
	c := t.Client(run.Namespace)
	if run.VerdictDue {
		err = c.SignalWorkflow(ctx, run.WorkflowID, "", models.VerdictSignal, nil)
	}
	if err == nil && run.CancelDue {
		err = c.CancelWorkflow(ctx, run.WorkflowID, "")
	}
	if err == nil && run.TerminateAt != nil && !now.Before(*run.TerminateAt) {
		err = c.TerminateWorkflow(ctx, run.WorkflowID, "", "A later event replaced this run, and it did not end when cancelled.")
	}
	if gone(err) {
		return nil
	}
	return err
}

// terminateSteps ends the team workflows of a steps run that had no chance to cancel them.
func (t *Temporal) terminateSteps(ctx context.Context, run models.Decision) error {
	for _, step := range run.Plan.Template.Steps {
		if step.Workflow == nil {
			continue
		}
		id := models.StepWorkflowID(run.WorkflowID, step.Name)
		err := t.Client(run.Plan.Namespace).TerminateWorkflow(ctx, id, "", "The run that started it has ended.")
		if err != nil && !gone(err) && !refuses(err) {
			return err
		}
	}
	return nil
}
