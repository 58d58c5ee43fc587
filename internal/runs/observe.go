package runs

import (
	"context"
	"slices"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"sluice/models"
)

const (
	pollersFresh = 3 * time.Second
	// pollerSilence is longer than a long poll lasts. Temporal lists a poller for five minutes after its last.
	pollerSilence = 90 * time.Second
)

var endings = map[enums.EventType]models.RunStatus{
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:  models.StatusCompleted,
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:     models.StatusFailed,
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:   models.StatusCancelled,
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED: models.StatusCancelled,
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT:  models.StatusTimedOut,
}

// Observe asks Temporal where a started run stands. It asks for the closing event, which holds the status and the result both.
func (t *Temporal) Observe(ctx context.Context, run models.Decision) (models.Observation, error) {
	ns := t.namespace(run.Namespace)
	reply, err := ns.client.WorkflowService().GetWorkflowExecutionHistory(ctx, &workflowservice.GetWorkflowExecutionHistoryRequest{
		Namespace:              ns.name,
		Execution:              &common.WorkflowExecution{WorkflowId: run.WorkflowID},
		HistoryEventFilterType: enums.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT,
		SkipArchival:           true,
	})
	if gone(err) || is[*serviceerror.NamespaceNotFound](err) {
		const reason = "Temporal has no such run: it was deleted, or ended longer ago than history is kept."
		return models.Observation{Status: models.StatusFailed, EndedAt: models.Now(), Reason: reason}, nil
	}
	if err != nil {
		return models.Observation{}, err
	}
	for _, closing := range reply.GetHistory().GetEvents() {
		if status, ended := endings[closing.GetEventType()]; ended {
			return t.ending(ctx, run, status, closing)
		}
	}
	if !t.hasWorker(ctx, ns, run.Plan.RunQueue()) {
		return models.Observation{Status: models.StatusNoWorker}, nil
	}
	return models.Observation{Status: models.StatusRunning}, nil
}

func (t *Temporal) ending(ctx context.Context, run models.Decision, status models.RunStatus, closing *history.HistoryEvent) (models.Observation, error) {
	seen := models.Observation{Status: status, EndedAt: closing.GetEventTime().AsTime().Truncate(time.Microsecond)}
	if result := closing.GetWorkflowExecutionCompletedEventAttributes().GetResult().GetPayloads(); len(result) > 0 {
		seen.CostCents = models.ReportedCost(result[0].GetData())
	}
	// A team's own workflow may put anything in its failure, so only the steps workflow's is copied to the ledger.
	if failure := closing.GetWorkflowExecutionFailedEventAttributes().GetFailure(); failure != nil && run.Plan.Template.Kind == models.KindSteps {
		seen.Reason = "The run failed: " + models.OneLine(cut(failure.GetMessage(), maxCauseBytes))
	}
	if status == models.StatusTimedOut || closing.GetEventType() == enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED {
		return seen, t.terminateSteps(ctx, run)
	}
	return seen, nil
}

type taskQueue struct{ namespace, name string }

// hasWorker reports whether anything polls the queue. With no answer it assumes so.
func (t *Temporal) hasWorker(ctx context.Context, ns *namespace, name string) bool {
	queue := taskQueue{ns.name, name}
	if polled, ok := t.polled.Get(queue); ok {
		return polled
	}
	reply, err := ns.client.DescribeTaskQueue(ctx, name, enums.TASK_QUEUE_TYPE_WORKFLOW)
	polled := err != nil || slices.ContainsFunc(reply.GetPollers(), func(p *taskqueue.PollerInfo) bool {
		return time.Since(p.GetLastAccessTime().AsTime()) < pollerSilence
	})
	t.polled.Add(queue, polled)
	return polled
}
