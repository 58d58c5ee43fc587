package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"sluice/internal/client"
	"sluice/internal/server"
	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

// requireOnce races deliveries of one event, and then events of one subject, over the doors.
func requireOnce(t *testing.T, a *app, doors ...door) {
	t.Helper()
	require.Equal(t, map[string]int{"STARTED": 1, "duplicate": 63}, postAtOnce(t, 64, func(i int) (door, object) {
		return doors[i%len(doors)], numbered("one event")
	}))
	require.Len(t, a.decisions(""), 1)
	a.requireRuns(1)

	require.Equal(t, map[string]int{"STARTED": 1, "SUPPRESSED_SAME_SUBJECT": 63}, postAtOnce(t, 64, func(i int) (door, object) {
		return doors[i%len(doors)], with(numbered(strconv.Itoa(i)), object{"subject": "one subject"})
	}))
	a.requireRuns(2)
}

func TestRacingDeliveriesStartOneRun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) { requireOnce(t, a, a.starting(quickWorkflow, nil, nil)) })
}

func TestTwoReplicasActAsOne(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.Postgres(t))
	cfg := a.cfg
	var err error
	cfg.Store, err = store.Open(t.Context(), store.Config{URL: a.db.URL})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cfg.Store.Close()) })
	here := a.starting(quickWorkflow, nil, nil)
	url, stop := serveApp(t, cfg, "127.0.0.1:0")
	t.Cleanup(stop)
	there := here.at(strings.Replace(here.URL, a.url, url, 1))
	requireOnce(t, a, here, there)

	startTeamWorker(t, a.temporal)
	a.awaitIdle()
	automation := here.rows()[0].AutomationID
	a.patch(a.team("/automations/"+automation), object{"whileRunning": "queue"})
	postAtOnce(t, 8, func(i int) (door, object) {
		return []door{here, there}[i%2], with(numbered(fmt.Sprint("queued-", i)), object{"scope": "one"})
	})
	spans := a.spans(a.awaitIdle()[65:])
	require.Len(t, spans, 8)
	require.Equal(t, 1, mostAtOnce(spans))

	a.setSwitch(a.teamID, false)
	eventually(t, "the other replica to see the switch", func() bool { return there.send("{", nil).Status == http.StatusConflict })
}

func (a *app) readiness() string {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), http.MethodGet, a.url+"/readyz", nil)
	require.NoError(a.t, err)
	response, err := client.Sender{}.Do(request)
	require.NoError(a.t, err)
	require.Equal(a.t, http.StatusOK, response.Status)
	return string(response.Body)
}

// withoutTemporal points a process at a loopback port where nothing listens.
func withoutTemporal(t *testing.T) func(*server.Config) {
	t.Helper()
	port, err := testdb.FreePort()
	require.NoError(t, err)
	return func(c *server.Config) { c.Temporal.HostPort = "127.0.0.1:" + strconv.Itoa(port) }
}

func TestEventsOutliveATemporalOutage(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.starting(quickWorkflow, nil, nil)
		eager := a.starting(quickWorkflow, object{"answerWithinMs": 0}, nil)
		retired := a.starting(quickWorkflow, object{"answerWithinMs": 0}, nil)
		d.decide(numbered("before"), models.Started)
		a.patch(d.path(""), object{"answerWithinMs": 100})

		a.restart(withoutTemporal(t))
		require.JSONEq(t, `{"database":true,"temporal":false}`, a.readiness())
		for range 2 {
			requireRefused(t, d.send(asJSON(t, numbered("during")), nil), 503, models.CodeStartFailed)
		}
		require.True(t, d.post(numbered("before")).Duplicate, "the ledger alone answers a redelivery")
		require.True(t, eager.post(numbered("during")).Pending)
		require.True(t, retired.post(numbered("during")).Pending)
		a.patch(retired.path(""), object{"enabled": false})
		require.Equal(t, map[models.Outcome]int{models.Started: 1, models.Pending: 3}, countOutcomes(a.decisions("")))

		a.restart()
		require.Equal(t, map[models.Outcome]int{models.Started: 3, models.SuppressedPrecondition: 1}, countOutcomes(a.awaitIdle()))
		a.requireRuns(3)
		eventually(t, "readiness to follow", func() bool { return strings.Contains(a.readiness(), `"temporal":true`) })
	})
}

// On SQLite the lock would keep the event from being written at all.
func TestASenderWaitsAsLongAsItsEndpointSays(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.Postgres(t))
	d := a.starting(quickWorkflow, nil, nil)
	hasty := a.starting(quickWorkflow, object{"answerWithinMs": 3000}, nil)
	body, answers := asJSON(t, numbered("1")), make(chan client.Response, 1)
	require.NoError(t, a.cfg.Store.Own(t.Context(), d.ID, func(*store.Store) error {
		go func() {
			response, _ := d.sender.Send(t.Context(), []byte(body), nil) // An error leaves it empty, which fails below.
			answers <- response
		}()
		eventually(t, "the first attempt to time out", func() bool { return strings.Contains(a.log.String(), "a decision is not finished yet") })
		return nil
	}))
	require.JSONEq(t, `{"eventId":"1","outcome":"STARTED"}`, string((<-answers).Body))

	require.NoError(t, a.cfg.Store.Own(t.Context(), hasty.ID, func(*store.Store) error {
		require.JSONEq(t, `{"eventId":"1","pending":true}`, string(hasty.send(body, nil).Body))
		return nil
	}))
	a.awaitOutcome(hasty.rows()[0].ID, models.Started)
}

func TestAStartWhoseAnswerIsLostMakesOneRun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		var mended atomic.Bool
		loseAnswers := func(ctx context.Context, method string, request, reply any, c *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
			err := next(ctx, method, request, reply, c, options...)
			if start, ok := request.(*workflowservice.StartWorkflowExecutionRequest); ok && start.GetTaskQueue().GetName() == teamQueue && !mended.Load() {
				return status.Error(codes.Unavailable, "the answer was lost")
			}
			return err
		}
		a.restart(func(c *server.Config) {
			c.Temporal.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(loseAnswers)}
		})
		startTeamWorker(t, a.temporal)
		d := a.starting(quickWorkflow, object{"answerWithinMs": 100}, nil)
		body := asJSON(t, numbered("1"))
		d.send(body, nil)
		a.requireRuns(1)
		eventually(t, "a redelivery to be told", func() bool { return d.send(body, nil).Status == http.StatusServiceUnavailable })
		require.Equal(t, map[models.Outcome]int{models.Starting: 1}, countOutcomes(d.rows()))

		mended.Store(true)
		require.Equal(t, map[models.Outcome]int{models.Started: 1}, countOutcomes(a.awaitIdle()))
		require.True(t, d.post(numbered("1")).Duplicate)
		a.requireRuns(1)
	})
}

func TestARequestThatTimesOutIsRepeatedWhileTheSenderWaits(t *testing.T) {
	var timedOut atomic.Bool
	t.Parallel()
	a := newApp(t, testdb.SQLite(t), intercepting(func(start *workflowservice.StartWorkflowExecutionRequest) error {
		if start.GetTaskQueue().GetName() == models.DecisionQueue && !timedOut.Swap(true) {
			return status.Error(codes.DeadlineExceeded, "no answer in time")
		}
		return nil
	}))
	a.starting(quickWorkflow, nil, nil).decide(numbered("1"), models.Started)
	require.True(t, timedOut.Load())
}

// intercepting has Temporal's client fail a start without sending it, where fault returns an error.
func intercepting(fault func(*workflowservice.StartWorkflowExecutionRequest) error) func(*server.Config) {
	intercept := func(ctx context.Context, method string, request, reply any, c *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if start, ok := request.(*workflowservice.StartWorkflowExecutionRequest); ok {
			if err := fault(start); err != nil {
				return err
			}
		}
		return next(ctx, method, request, reply, c, options...)
	}
	return func(c *server.Config) {
		c.Temporal.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(intercept)}
	}
}
