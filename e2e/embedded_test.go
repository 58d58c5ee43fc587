package e2e

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"sluice/internal/embedded"
	"sluice/internal/testdb"
)

const (
	echoQueue  = "echo"
	echoSignal = "say"
)

// echoWorkflow waits for a signal and returns its text.
func echoWorkflow(ctx workflow.Context) (string, error) {
	var text string
	workflow.GetSignalChannel(ctx, echoSignal).Receive(ctx, &text)
	return text, nil
}

func TestEmbeddedKeepsRunsAcrossARestart(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		var log embeddedLog
		cfg := embedded.Config{
			DataDir:     filepath.Join(db.Dir, "a folder? #1 100%"),
			DatabaseURL: db.URL,
			NoUI:        true,
			Logger:      slog.New(slog.NewTextHandler(&log, nil)),
		}
		first := startEmbedded(t, cfg)
		require.Empty(t, first.UIURL())
		c := dialEmbedded(t, first.Address(), "default")
		startEcho(t, c, "before")
		finishEcho(t, c, "before")
		startEcho(t, c, "across")
		require.NoError(t, first.Stop())

		cfg.Stock = true // The data does not depend on the settings.
		second := startEmbedded(t, cfg)
		c = dialEmbedded(t, second.Address(), "default")
		require.NoError(t, c.GetWorkflow(t.Context(), "before", "").Get(t.Context(), nil))
		finishEcho(t, c, "across")
		require.NoError(t, second.Stop())

		require.Empty(t, log.String(), "a healthy server logs nothing")
		if db.URL == "" {
			require.FileExists(t, filepath.Join(cfg.DataDir, embedded.HistoryFile+"-wal"))
		}
	})
}

func TestEmbeddedServesWhatSluiceNeeds(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		server := startEmbedded(t, embedded.Config{DataDir: db.Dir, DatabaseURL: db.URL, Namespace: "main"})
		namespace := func(t *testing.T) (string, client.Client) {
			name := strings.ReplaceAll(t.Name(), "/", "-")
			require.NoError(t, server.EnsureNamespace(t.Context(), name))
			return name, dialEmbedded(t, server.Address(), name)
		}

		t.Run("namespace", func(t *testing.T) {
			t.Parallel()
			name, c := namespace(t)
			require.NoError(t, server.EnsureNamespace(t.Context(), name), "it may exist already")
			described, err := c.WorkflowService().DescribeNamespace(t.Context(), &workflowservice.DescribeNamespaceRequest{Namespace: name})
			require.NoError(t, err)
			require.Equal(t, 30*24*time.Hour, described.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration())
			require.Error(t, server.EnsureNamespace(t.Context(), ""))
		})

		t.Run("eager start and id reuse", func(t *testing.T) {
			t.Parallel()
			name, c := namespace(t)
			for i := range 5 {
				// The bare service, since the SDK would hide a refusal by retrying.
				started, err := bareEmbeddedService(t, server.Address()).StartWorkflowExecution(t.Context(), &workflowservice.StartWorkflowExecutionRequest{
					Namespace:             name,
					WorkflowId:            "reused",
					RequestId:             fmt.Sprint("request-", i),
					WorkflowType:          &commonpb.WorkflowType{Name: "any"},
					TaskQueue:             &taskqueuepb.TaskQueue{Name: echoQueue},
					RequestEagerExecution: true,
				})
				require.NoError(t, err)
				require.NotNil(t, started.GetEagerWorkflowTask())
				require.NoError(t, c.TerminateWorkflow(t.Context(), "reused", "", "done"))
			}
		})

		t.Run("search attribute", func(t *testing.T) {
			t.Parallel()
			name, c := namespace(t)
			_, err := c.OperatorService().AddSearchAttributes(t.Context(), &operatorservice.AddSearchAttributesRequest{
				Namespace:        name,
				SearchAttributes: map[string]enumspb.IndexedValueType{"Team": enumspb.INDEXED_VALUE_TYPE_KEYWORD},
			})
			require.NoError(t, err)
			_, err = c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
				ID:                    "tagged",
				TaskQueue:             echoQueue,
				TypedSearchAttributes: temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword("Team").ValueSet("payments")),
			}, echoWorkflow)
			require.NoError(t, err)
			finishEcho(t, c, "tagged")
			require.EventuallyWithT(t, func(collect *assert.CollectT) {
				listed, err := c.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
					Query: "Team = 'payments' AND ExecutionStatus = 'Completed' AND ExecutionDuration > 0",
				})
				require.NoError(collect, err)
				require.Len(collect, listed.GetExecutions(), 1)
			}, time.Minute, 50*time.Millisecond)
		})

		t.Run("UI", func(t *testing.T) {
			t.Parallel()
			require.Contains(t, getEmbeddedUI(t, server, "/"), "<html")
			require.Contains(t, getEmbeddedUI(t, server, "/api/v1/namespaces/main"), `"main"`)
			require.Regexp(t, `"DisableNewsFetch":\s*true`, getEmbeddedUI(t, server, "/api/v1/settings"))
		})
	})
}

func TestEmbeddedReportsABusyPort(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	port := busy.Addr().(*net.TCPAddr).Port

	for _, cfg := range []embedded.Config{{Port: port}, {UIPort: port}} {
		cfg.DataDir = t.TempDir()
		_, err := embedded.Start(t.Context(), cfg)
		var portErr *embedded.PortError
		require.ErrorAs(t, err, &portErr)
		require.Equal(t, port, portErr.Port)
		require.Equal(t, cfg.UIPort != 0, portErr.UI)
	}
}

func TestEmbeddedConnectsAsTheURLSays(t *testing.T) {
	t.Parallel()
	testdb.Postgres(t) // Skips or fails where PostgreSQL is missing.
	postgres, err := testdb.Start(t.Context(), testdb.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, postgres.Stop()) })
	start := func(databaseURL string) error {
		_, err := embedded.Start(t.Context(), embedded.Config{DatabaseURL: databaseURL, NoUI: true})
		return err
	}

	require.ErrorContains(t, start(strings.Replace(postgres.URL("postgres"), "disable", "require", 1)), "TLS")
	require.ErrorContains(t, start(postgres.URL(strings.Repeat("x", 50))), "shorter name")
	err = start("postgres://user:hunter2/x@127.0.0.1/db")
	require.ErrorContains(t, err, "not a valid")
	require.NotContains(t, err.Error(), "hunter2")

	_, port, err := net.SplitHostPort(postgres.Addr())
	require.NoError(t, err)
	socket := url.Values{"host": {postgres.SocketDir()}, "port": {port}, "search_path": {"ledger"}}
	server := startEmbedded(t, embedded.Config{DatabaseURL: "postgres://postgres@/postgres?" + socket.Encode(), NoUI: true})
	c := dialEmbedded(t, server.Address(), "default")
	startEcho(t, c, "over-the-socket")
	finishEcho(t, c, "over-the-socket")
}

func startEmbedded(t *testing.T, cfg embedded.Config) *embedded.Server {
	t.Helper()
	server, err := embedded.Start(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	return server
}

func dialEmbedded(t *testing.T, address, namespace string) client.Client {
	t.Helper()
	c, err := client.DialContext(t.Context(), client.Options{HostPort: address, Namespace: namespace, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func bareEmbeddedService(t *testing.T, address string) workflowservice.WorkflowServiceClient {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return workflowservice.NewWorkflowServiceClient(conn)
}

func startEcho(t *testing.T, c client.Client, id string) {
	t.Helper()
	_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: echoQueue}, echoWorkflow)
	require.NoError(t, err)
}

// finishEcho runs a worker until the workflow has echoed a signal.
func finishEcho(t *testing.T, c client.Client, id string) {
	t.Helper()
	w := worker.New(c, echoQueue, worker.Options{})
	w.RegisterWorkflow(echoWorkflow)
	require.NoError(t, w.Start())
	defer w.Stop()

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	require.NoError(t, c.SignalWorkflow(ctx, id, "", echoSignal, "hello "+id))
	var echoed string
	require.NoError(t, c.GetWorkflow(ctx, id, "").Get(ctx, &echoed))
	require.Equal(t, "hello "+id, echoed)
}

func getEmbeddedUI(t *testing.T, server *embedded.Server, path string) string {
	t.Helper()
	resp, err := http.Get(server.UIURL() + path)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, resp.StatusCode, "%s", body)
	return string(body)
}

// embeddedLog collects what the server logs from its many goroutines.
type embeddedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *embeddedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *embeddedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
