package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/encoding/protojson"

	"sluice/internal/embedded"
	"sluice/internal/testdb"
)

// The first reading of a new workflow comes from memory. After a restart it comes from the database.
func TestEmbeddedRemembersANewWorkflowAsItIsStored(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		cfg := embedded.Config{DataDir: db.Dir, DatabaseURL: db.URL, NoUI: true}
		first := startEmbedded(t, cfg)
		c := dialEmbedded(t, first.Address(), "default")
		describe := func(id string) *workflowservice.DescribeWorkflowExecutionResponse {
			described, err := c.DescribeWorkflowExecution(t.Context(), id, "")
			require.NoError(t, err)
			return described
		}

		options := client.StartWorkflowOptions{ID: "signalled", TaskQueue: echoQueue, StaticSummary: "A summary", Memo: object{"note": "kept"}}
		run, err := c.SignalWithStartWorkflow(t.Context(), options.ID, echoSignal, "early", options, echoWorkflow)
		require.NoError(t, err)
		_, err = c.DescribeWorkflowExecution(t.Context(), "another", run.GetRunID())
		require.ErrorAs(t, err, new(*serviceerror.NotFound))
		remembered := describe("signalled")
		startEcho(t, c, "ended")
		require.NoError(t, c.TerminateWorkflow(t.Context(), "ended", "", "at once"))
		require.Equal(t, enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED, describe("ended").GetWorkflowExecutionInfo().GetStatus())
		require.NoError(t, first.Stop())

		c = dialEmbedded(t, startEmbedded(t, cfg).Address(), "default")
		require.JSONEq(t, protojson.Format(describe("signalled")), protojson.Format(remembered))
	})
}
