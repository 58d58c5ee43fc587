package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	sdk "go.temporal.io/sdk/client"

	"sluice/internal/client"
	"sluice/internal/runs"
	"sluice/models"
)

const approveThenCall = `[
	{"name":"ask","approval":{"message":"Restart ${inputs.msg}?"}},
	{"name":"call","http":{"url":"SERVER","headers":{"Authorization":"Bearer ${secrets.TOKEN}"}}}]`

func TestApprovalSurvivesARestartAndThenCallsWithASecret(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const token = "canary-deploy-token"
		a.putTeamSecret("TOKEN", token)
		target := newCallee(t, nil)
		d := a.launchTemplate(target.steps(approveThenCall), nil, object{"msg": "billing"})
		require.Equal(t, "Restart billing?", a.awaitStatus(d.ID, models.StatusAwaitingApproval).Approvals[0].Message)

		a.restart()
		require.Equal(t, models.StatusAwaitingApproval, a.decision(d.ID).RunStatus)
		require.Empty(t, target.calls())
		call[object](a, http.MethodPost, a.runActionPath(d, "approve"), nil)

		approval := a.awaitStatus(d.ID, models.StatusCompleted).Approvals[0]
		require.Equal(t, models.Approved, approval.Verdict)
		require.NotEmpty(t, approval.DecidedBy)
		require.Len(t, target.calls(), 1)
		require.Equal(t, "Bearer "+token, target.calls()[0].Header.Get("Authorization"))
		a.requireUnrecorded(d, token)
	})
}

func TestForgedSignalApprovesNothingAndRejectionFailsTheRun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		a.putTeamSecret("TOKEN", "a-token")
		target := newCallee(t, nil)
		d := a.launchTemplate(target.steps(approveThenCall), nil, nil)
		a.awaitStatus(d.ID, models.StatusAwaitingApproval)

		// A second look at the ledger shows that the first left the run waiting.
		for n := 1; n <= 2; n++ {
			require.NoError(t, a.temporal.SignalWorkflow(t.Context(), d.WorkflowID, "", models.VerdictSignal, models.Approved))
			a.awaitActivities(d, "ReadVerdict", n)
		}
		require.Equal(t, models.StatusAwaitingApproval, a.decision(d.ID).RunStatus)

		call[object](a, http.MethodPost, a.runActionPath(d, "reject"), nil)
		require.Contains(t, a.whyRunFailed(d), "step ask: rejected")
		require.Equal(t, models.CodeConflict, a.refusal(http.MethodPost, a.runActionPath(d, "approve"), nil).Code)
		require.Empty(t, target.calls())

		// A rerun is found by its own id, and asks afresh.
		rerun := call[models.Decision](a, http.MethodPost, a.runActionPath(d, "rerun"), object{})
		require.Equal(t, d.WorkflowID+"-2", a.awaitStatus(rerun.ID, models.StatusAwaitingApproval).WorkflowID)
		call[object](a, http.MethodPost, a.runActionPath(rerun, "cancel"), nil)
		a.awaitStatus(rerun.ID, models.StatusCancelled)
		require.Equal(t, models.CodeConflict, a.refusal(http.MethodPost, a.runActionPath(rerun, "approve"), nil).Code)
	})
}

func TestOneOfRacingVerdictsWins(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.launchTemplate(stepsKind(`[{"name":"ask","approval":{"message":"Go?"}}]`), nil, nil)
		a.awaitStatus(d.ID, models.StatusAwaitingApproval)

		actions, endings := []string{"approve", "reject"}, []models.RunStatus{models.StatusCompleted, models.StatusFailed}
		errs := make([]error, 16)
		var racers sync.WaitGroup
		for i := range errs {
			racers.Go(func() {
				_, errs[i] = client.Call[object](t.Context(), a.admin, http.MethodPost, a.runActionPath(d, actions[i%2]), nil)
			})
		}
		racers.Wait()

		var won []models.RunStatus
		for i, err := range errs {
			if err == nil {
				won = append(won, endings[i%2])
			} else {
				require.Equal(t, models.CodeConflict, models.CodeOf(err), err)
			}
		}
		require.Len(t, won, 1)
		a.awaitStatus(d.ID, won[0])
	})
}

func TestWorkflowStartedByHandCannotBorrowADecision(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		target := newCallee(t, nil)
		d := a.launchTemplate(target.steps(`[{"name":"call","http":{"url":"SERVER"}},{"name":"ask","approval":{"message":"Go?"}}]`), nil, nil)
		a.awaitStatus(d.ID, models.StatusAwaitingApproval)
		startByHand := func(id string) error {
			run, err := a.temporal.ExecuteWorkflow(t.Context(), sdk.StartWorkflowOptions{ID: id, TaskQueue: models.StepsQueue},
				runs.StepsWorkflow, object{"decisionId": d.ID, "ticketId": d.TicketID})
			require.NoError(t, err)
			return run.Get(t.Context(), nil)
		}

		for _, id := range []string{"mine", d.WorkflowID + "-2", strings.Replace(d.TicketID, "evt-", "evt-00000000-", 1)} {
			require.ErrorContains(t, startByHand(id), "no decision started this workflow")
		}
		call[object](a, http.MethodPost, a.runActionPath(d, "approve"), nil)
		a.awaitStatus(d.ID, models.StatusCompleted)
		require.ErrorContains(t, startByHand(d.WorkflowID), "the decision's run is over")
		require.Len(t, target.calls(), 1)
	})
}
