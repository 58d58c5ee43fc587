package runs

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"sluice/models"
)

func TestAStepWithArgumentsOverTheLimitIsRefusedWithoutAskingTemporal(t *testing.T) {
	temporal, err := New(Config{Options: client.Options{HostPort: "127.0.0.1:0"}, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(temporal.Close)
	run := models.Decision{Run: models.Run{Plan: &models.Plan{}}}
	step := models.Step{Name: "deploy", Workflow: &models.WorkflowStep{WorkflowType: "Deploy", TaskQueue: "ops"}}

	err = temporal.StartStep(t.Context(), run, step, []json.RawMessage{json.RawMessage(`"` + strings.Repeat("a", maxArgumentBytes) + `"`)})
	require.Equal(t, &RefusalError{Reason: "The workflow's arguments are over 2 MiB."}, err)
}
