package workflows_test

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sluice/internal/runs"
	"sluice/workflows"
)

// TestRecordedHistoriesReplay fails when a change would break the workflows that are in flight at an upgrade.
// Guard such a change with workflow.GetVersion, keep the old histories, and record new ones beside them:
//
//	go test ./e2e -run TestHistories -record v2
func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob(filepath.Join("testdata", "*", "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			replayer := worker.NewWorkflowReplayer()
			replayer.RegisterWorkflowWithOptions(workflows.Decide, workflow.RegisterOptions{Name: workflows.DecideName})
			replayer.RegisterWorkflowWithOptions(workflows.Steps, workflow.RegisterOptions{Name: runs.StepsWorkflow})
			replayer.RegisterWorkflowWithOptions(workflows.Prune, workflow.RegisterOptions{Name: workflows.PruneName})
			require.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(slog.New(slog.DiscardHandler), file))
		})
	}
}
