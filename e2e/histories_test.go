package e2e

import (
	"bytes"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sluice/internal/runs"
	"sluice/internal/testdb"
	"sluice/models"
	"sluice/workflows"
)

var recordHistories = flag.String("record", "", "save TestHistories' histories in this folder of workflows/testdata")

// TestHistories takes each workflow down its paths, and replays what that recorded.
func TestHistories(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite(t))
	startTeamWorker(t, a.temporal, registerMirror)
	target := newCallee(t, func(w http.ResponseWriter, _ calleeCall) { _, _ = io.WriteString(w, `{"id":7,"costCents":3}`) })
	const ask = `{"name":"ask","approval":{"message":"Go?"}}`
	answer := func(d models.Decision, action string) {
		a.awaitStatus(d.ID, models.StatusAwaitingApproval)
		call[object](a, http.MethodPost, a.runActionPath(d, action), nil)
	}

	completed := a.launchTemplate(target.steps(`[{"name":"open","http":{"url":"SERVER"}},`+ask+`,`+workStep("Mirror")+`,
		{"name":"pause","wait":{"seconds":1}},{"name":"close","http":{"url":"SERVER/${steps.open/id}"}}]`), nil, nil)
	answer(completed, "approve")
	rejected := a.launchTemplate(stepsKind(`[`+ask+`]`), nil, nil)
	answer(rejected, "reject")
	unanswered := a.launchTemplate(stepsKind(`[`+ask+`]`), nil, nil)
	answer(unanswered, "cancel")
	cancelled := a.launchTemplate(stepsKind(`[`+workStep(holdWorkflow)+`]`), nil, nil)
	a.awaitWorkStep(cancelled)
	call[object](a, http.MethodPost, a.runActionPath(cancelled, "cancel"), nil)

	events := a.endpoint(nil)
	events.automate(object{"fields": object{"msg": "/msg"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})
	started := events.decide(object{"type": "t", "id": "1", "subject": "s"}, models.Started)
	suppressed := events.decide(object{"type": "t", "id": "2", "subject": "s"}, models.SuppressedSameSubject)
	failed := events.decide(object{"type": "t", "id": "3", "scope": "other", "msg": 3}, models.FailedToStart)

	pruning, err := a.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: models.DecisionQueue}, workflows.PruneName)
	require.NoError(t, err)

	replayer := sdkworker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(workflows.Decide, workflow.RegisterOptions{Name: workflows.DecideName})
	replayer.RegisterWorkflowWithOptions(workflows.Steps, workflow.RegisterOptions{Name: runs.StepsWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Prune, workflow.RegisterOptions{Name: workflows.PruneName})
	for name, id := range map[string]string{
		"steps-completed": completed.WorkflowID, "steps-rejected": rejected.WorkflowID,
		"steps-cancelled-in-approval": unanswered.WorkflowID, "steps-cancelled-in-workflow": cancelled.WorkflowID,
		"decision-started": started.TicketID, "decision-suppressed": suppressed.TicketID, "decision-failed": failed.TicketID,
		"prune": pruning.GetID(),
	} {
		_ = a.temporal.GetWorkflow(t.Context(), id, "").Get(t.Context(), nil) // Only its end matters here.
		recorded := &history.History{Events: a.history(id)}
		require.NoError(t, replayer.ReplayWorkflowHistory(slog.New(slog.DiscardHandler), recorded), name)
		if *recordHistories != "" {
			saveHistory(t, filepath.Join("..", "workflows", "testdata", *recordHistories, name+".json"), recorded)
		}
	}
}

func saveHistory(t *testing.T, path string, recorded *history.History) {
	t.Helper()
	text, err := temporalproto.CustomJSONMarshalOptions{Indent: " "}.Marshal(recorded)
	require.NoError(t, err)
	// Workers name themselves, and their own queues, after the machine.
	host, err := os.Hostname()
	require.NoError(t, err)
	text = bytes.ReplaceAll(text, []byte("@"+host+"@"), []byte("@host@"))
	text = bytes.ReplaceAll(text, []byte(`"`+host+":"), []byte(`"host:`))
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, append(text, '\n'), 0o644))
}
