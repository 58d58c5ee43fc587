package workflows

import (
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"sluice/activities"
	"sluice/models"
)

// The daily clean-up's names in Temporal.
const (
	PruneName     = "SluicePrune"
	PruneSchedule = "sluice-retention"
)

var retention *activities.Retention

// PruneScheduleOptions describes the Schedule that runs Prune every day.
func PruneScheduleOptions() client.ScheduleOptions {
	return client.ScheduleOptions{
		ID:     PruneSchedule,
		Spec:   client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: 24 * time.Hour, Offset: 3 * time.Hour}}},
		Action: &client.ScheduleWorkflowAction{ID: PruneSchedule, Workflow: PruneName, TaskQueue: models.DecisionQueue},
		Note:   "Deletes old decisions that started nothing.",
	}
}

// Prune deletes the decisions that started nothing and are past their retention.
func Prune(ctx workflow.Context) (activities.PruneResult, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{ScheduleToCloseTimeout: 12 * time.Hour, HeartbeatTimeout: 2 * time.Minute})
	var result activities.PruneResult
	err := workflow.ExecuteActivity(ctx, retention.Prune).Get(ctx, &result)
	return result, err
}
