package workflows_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"sluice/activities"
	"sluice/internal/store"
	"sluice/models"
	"sluice/workflows"
)

// These tests run on the SDK's clock, for what would take a real server minutes or days.

// stepsRun is a decision to start a steps run, in a real ledger, with a server for its calls.
type stepsRun struct {
	*testsuite.TestWorkflowEnvironment
	steps    *activities.Steps
	decision models.Decision
	calls    atomic.Int32
}

// newStepsRun takes steps as JSON in which SERVER stands for the address of answer.
func newStepsRun(t *testing.T, steps string, answer http.HandlerFunc) *stepsRun {
	t.Helper()
	db, err := store.Open(t.Context(), store.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	run := &stepsRun{TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		run.calls.Add(1)
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)

	run.decision = decideToStart(t, db, strings.ReplaceAll(steps, "SERVER", server.URL))
	run.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: run.decision.WorkflowID})
	run.steps = &activities.Steps{Store: db, EgressAllow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}
	run.RegisterActivity(run.steps)
	return run
}

func decideToStart(t *testing.T, db *store.Store, steps string) models.Decision {
	t.Helper()
	now := models.Now()
	org := models.Organization{Row: models.NewRow(now)}
	require.NoError(t, db.CreateOrganization(t.Context(), &org))
	team := models.Team{Row: models.NewRow(now), TeamSpec: models.TeamSpec{OrganizationID: org.ID}}
	require.NoError(t, db.CreateTeam(t.Context(), &team))

	d := models.Decision{Row: models.NewRow(now), TeamID: team.ID, AutomationID: uuid.NewString(), TicketID: models.Ticket("e", "1"), DueAt: &now}
	_, err := db.InsertPending(t.Context(), []models.Decision{d})
	require.NoError(t, err)
	d.Outcome, d.WorkflowID, d.StartedAt = models.Starting, d.RunWorkflowID(), &now
	d.Plan = &models.Plan{Template: models.TemplateSpec{Kind: models.KindSteps}, Input: json.RawMessage(`{}`)}
	require.NoError(t, json.Unmarshal([]byte(steps), &d.Plan.Template.Steps))
	require.NoError(t, db.SaveVerdict(t.Context(), d, models.Pending))
	return d
}

// finish runs the workflow to its end, and returns how long that took on the workflow's clock.
func (r *stepsRun) finish() time.Duration {
	began := r.Now()
	r.ExecuteWorkflow(workflows.Steps, json.RawMessage(`{}`))
	return r.Now().Sub(began)
}

func (r *stepsRun) approvals(t *testing.T) []models.Approval {
	t.Helper()
	d, err := r.steps.Store.Decision(t.Context(), r.decision.ID)
	require.NoError(t, err)
	return d.Approvals
}

const askThenCall = `[{"name":"ask","approval":{"message":"Go?"}},{"name":"call","http":{"url":"SERVER"}}]`

func TestApprovalTimesOutAfterADayWhateverIsSignalled(t *testing.T) {
	run := newStepsRun(t, askThenCall, nil)
	run.RegisterDelayedCallback(func() { run.SignalWorkflow(models.VerdictSignal, models.Approved) }, time.Hour)

	require.Equal(t, 24*time.Hour, run.finish().Round(time.Hour))
	require.ErrorContains(t, run.GetWorkflowError(), "step ask: nobody approved in time")
	require.Equal(t, models.Expired, run.approvals(t)[0].Verdict)
	require.Zero(t, run.calls.Load())
	err := run.steps.Store.RecordVerdict(t.Context(), run.decision.ID, models.Approved, "lead", models.Now())
	require.Equal(t, models.CodeConflict, models.CodeOf(err))
}

func TestVerdictWhoseSignalIsLostStillCounts(t *testing.T) {
	run := newStepsRun(t, askThenCall, nil)
	run.RegisterDelayedCallback(func() {
		late := run.steps.Store.RecordVerdict(t.Context(), run.decision.ID, models.Rejected, "lead", run.approvals(t)[0].ExpiresAt)
		require.ErrorContains(t, late, "timed out")
		require.NoError(t, run.steps.Store.RecordVerdict(t.Context(), run.decision.ID, models.Approved, "lead", models.Now()))
	}, time.Hour)

	run.finish()
	require.NoError(t, run.GetWorkflowError())
	require.EqualValues(t, 1, run.calls.Load())
}

func TestEachApprovalNeedsItsOwnVerdict(t *testing.T) {
	run := newStepsRun(t, `[{"name":"first","approval":{"message":"?"}},`+askThenCall[1:], nil)
	run.RegisterDelayedCallback(func() {
		require.NoError(t, run.steps.Store.RecordVerdict(t.Context(), run.decision.ID, models.Approved, "lead", models.Now()))
		run.SignalWorkflow(models.VerdictSignal, nil)
		run.SignalWorkflow(models.VerdictSignal, nil)
	}, time.Hour)

	run.finish()
	require.ErrorContains(t, run.GetWorkflowError(), "step ask: nobody approved in time")
	require.Equal(t, models.Approved, run.approvals(t)[0].Verdict)
	require.Zero(t, run.calls.Load())
}

func TestCancelledApprovalDoesNotExpire(t *testing.T) {
	run := newStepsRun(t, askThenCall, nil)
	run.RegisterDelayedCallback(run.CancelWorkflow, time.Hour)

	run.finish()
	require.ErrorContains(t, run.GetWorkflowError(), "canceled")
	require.Empty(t, run.approvals(t)[0].Verdict)
}

func TestActivityRefusesWhatTheLedgerDoesNotAllow(t *testing.T) {
	const steps = `[{"name":"free","http":{"url":"SERVER"}},{"name":"ask","approval":{"message":"?"}},{"name":"held","http":{"url":"SERVER"}}]`
	for name, tc := range map[string]struct {
		index   int
		prepare func(*testing.T, *stepsRun)
		says    string
	}{
		"past an approval":  {index: 2, says: "step ask has not been approved"},
		"of the wrong kind": {index: 1, says: "no such step"},
		"out of range":      {index: -1, says: "no such step"},
		"for another workflow": {says: "no decision started this workflow", prepare: func(_ *testing.T, run *stepsRun) {
			run.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: run.decision.WorkflowID + "-2"})
		}},
		"after the run's end": {says: "run is over", prepare: func(t *testing.T, run *stepsRun) {
			_, _, err := run.steps.Store.EndRun(t.Context(), run.decision.ID, models.Observation{Status: models.StatusCancelled, EndedAt: models.Now()}, 0)
			require.NoError(t, err)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			run := newStepsRun(t, steps, nil)
			if tc.prepare != nil {
				tc.prepare(t, run)
			}
			run.ExecuteWorkflow(func(ctx workflow.Context) error {
				in := activities.StepInput{DecisionID: run.decision.ID, Index: tc.index}
				return workflow.ExecuteActivity(workflow.WithStartToCloseTimeout(ctx, time.Minute), "CallHTTP", in).Get(ctx, nil)
			})
			require.ErrorContains(t, run.GetWorkflowError(), tc.says)
			require.Zero(t, run.calls.Load())
		})
	}
}

func TestCallIsRetriedByItsStatus(t *testing.T) {
	for status, calls := range map[int]int{200: 1, 204: 1, 302: 1, 400: 1, 404: 1, 408: 8, 429: 8, 500: 8, 503: 8} {
		run := newStepsRun(t, `[{"name":"call","http":{"url":"SERVER"}}]`, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		run.finish()
		require.EqualValues(t, calls, run.calls.Load(), status)
		if status < 300 {
			require.NoError(t, run.GetWorkflowError())
		} else {
			require.ErrorContains(t, run.GetWorkflowError(), fmt.Sprint("step call: the server answered ", status))
		}
	}
}

func TestLedgerOutageDoesNotFailACall(t *testing.T) {
	run := newStepsRun(t, `[{"name":"pause","wait":{"seconds":60}},{"name":"call","http":{"url":"SERVER","maxAttempts":1}}]`, nil)
	closed, err := store.Open(t.Context(), store.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	open := run.steps.Store
	run.RegisterDelayedCallback(func() { run.steps.Store = closed }, 30*time.Second)
	run.RegisterDelayedCallback(func() { run.steps.Store = open }, 10*time.Minute+15*time.Second)

	require.Greater(t, run.finish(), 10*time.Minute)
	require.NoError(t, run.GetWorkflowError())
	require.EqualValues(t, 1, run.calls.Load())
}

func TestResponseLimits(t *testing.T) {
	for name, tc := range map[string]struct{ body, later, says string }{
		"large, unused":       {body: strings.Repeat("x", 2<<20), later: "nothing"},
		"large, used":         {body: strings.Repeat("x", 2<<20), later: "${steps.get}", says: "step get: the response is over 1 MiB"},
		"too much named":      {body: strings.Repeat("x", 40<<10), later: "${steps.get}", says: "more than 32 KiB"},
		"little named":        {body: `{"id":1,"pad":"` + strings.Repeat("x", 40<<10) + `"}`, later: "${steps.get/id}"},
		"named, but not sent": {body: `{}`, later: "${steps.get/id}", says: "step put: json: ${steps.get/id} has no value"},
	} {
		t.Run(name, func(t *testing.T) {
			run := newStepsRun(t, `[{"name":"get","http":{"url":"SERVER"}},{"name":"put","http":{"url":"SERVER","json":"`+tc.later+`"}}]`,
				func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, tc.body) })
			run.finish()
			if tc.says == "" {
				require.NoError(t, run.GetWorkflowError())
			} else {
				require.ErrorContains(t, run.GetWorkflowError(), tc.says)
			}
		})
	}
}

func TestWaitIsATimer(t *testing.T) {
	run := newStepsRun(t, `[{"name":"none","wait":{"seconds":0}},{"name":"week","wait":{"seconds":604800}}]`, nil)
	require.Equal(t, 7*24*time.Hour, run.finish().Round(time.Minute))
	var result json.RawMessage
	require.NoError(t, run.GetWorkflowResult(&result))
	require.JSONEq(t, `{}`, string(result))
}
