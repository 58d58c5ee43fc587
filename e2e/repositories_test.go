package e2e

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func (a *app) setBudget(orgID string, cents any) {
	a.t.Helper()
	a.patch("/organizations/"+orgID, object{"monthlyBudgetCents": cents})
}

func (a *app) spent(orgID string) int64 {
	a.t.Helper()
	return call[struct{ SpentCents int64 }](a, http.MethodGet, "/organizations/"+orgID, nil).SpentCents
}

func (a *app) costlyTemplate(cents int) string {
	a.t.Helper()
	return a.template(object{"kind": "workflow", "workflowType": quickWorkflow, "taskQueue": teamQueue, "costPerRunCents": cents})
}

func TestASharedRepositoryHasItsOwnersSay(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		ownerOrg := a.create("/organizations", object{"name": "Owner"})
		owner := a.newTeam("Shop", ownerOrg)
		id := a.create("/teams/"+owner+"/connections", object{
			"name": "shop", "url": "https://git.example.com/shop", "defaultBranch": "trunk", "sharedWithTeamIds": []string{a.teamID},
		})
		repository := "/teams/" + owner + "/connections/" + id
		d := a.endpoint(nil)
		automation := d.automate(nil, object{"templateId": a.costlyTemplate(10), "targetConnectionId": id})

		var input struct {
			ConnectionID, BaseBranch string
			Repository               map[string]string
		}
		require.NoError(t, json.Unmarshal([]byte(a.runInput(d.decide(numbered("first"), models.Started))), &input))
		require.Equal(t, []string{id, "trunk"}, []string{input.ConnectionID, input.BaseBranch})
		require.Equal(t, map[string]string{"name": "shop", "url": "https://git.example.com/shop"}, input.Repository)

		for i, c := range []struct {
			allow   func(bool)
			outcome models.Outcome
			reason  string
		}{
			{func(on bool) { a.setSwitch(owner, on) }, models.SuppressedPrecondition, "switched off"},
			{func(on bool) { a.setBudget(ownerOrg, map[bool]any{false: 1}[on]) }, models.SuppressedBudget, "repository's"},
			{func(on bool) { a.setBudget(a.orgID, map[bool]any{false: 1}[on]) }, models.SuppressedBudget, "team's"},
			{func(on bool) { a.patch(repository, object{"active": on}) }, models.FailedToStart, "repository"},
			{
				func(on bool) {
					a.patch(repository, object{"sharedWithTeamIds": map[bool][]string{true: {a.teamID}, false: {}}[on]})
				},
				models.FailedToStart, "repository",
			},
		} {
			event := numbered(strconv.Itoa(i))
			c.allow(false)
			stopped := d.decide(event, c.outcome)
			require.Contains(t, stopped.Reason, c.reason)
			c.allow(true)
			if c.outcome == models.FailedToStart {
				d.decide(event, models.Started)
				continue
			}
			require.True(t, d.post(event).Duplicate)
			a.awaitOutcome(a.retry(stopped).ID, models.Started)
		}
		require.Equal(t, []int64{60, 60}, []int64{a.spent(a.orgID), a.spent(ownerOrg)})

		// The team's own switch records nothing, so the same event is decided afresh.
		a.setSwitch(a.teamID, false)
		requireRefused(t, d.send(asJSON(t, numbered("later")), nil), 409, models.CodeInboundDisabled)
		a.setSwitch(a.teamID, true)
		d.decide(numbered("later"), models.Started)

		before := len(d.rows())
		call[object](a, http.MethodDelete, repository, nil)
		require.Equal(t, models.CodeNotFound, a.refusal(http.MethodGet, a.team("/automations/"+automation), nil).Code)
		require.True(t, d.post(numbered("last")).Ignored)
		require.Len(t, d.rows(), before, "decisions outlive their automation")

		d.automate(nil, object{"templateId": a.costlyTemplate(0)})
		d.decide(with(numbered("again"), object{"subject": "first"}), models.SuppressedSameSubject)
	})
}

func TestABudgetHoldsUnderRacingEndpoints(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		a.setBudget(a.orgID, 55)
		template := a.costlyTemplate(10)
		var doors []door
		for range 4 {
			d := a.endpoint(nil)
			d.automate(nil, object{"templateId": template})
			doors = append(doors, d)
		}
		require.Equal(t, map[string]int{"STARTED": 5, "SUPPRESSED_BUDGET": 27}, postAtOnce(t, 32, func(i int) (door, object) {
			return doors[i%len(doors)], numbered(strconv.Itoa(i))
		}))
		require.EqualValues(t, 50, a.spent(a.orgID))

		a.patch(a.team("/automations/"+doors[0].rows()[0].AutomationID), object{"onLimit": "queue"})
		waiting := doors[0].decide(numbered("patient"), models.Queued)
		require.Equal(t, 1, waiting.LiftsAt.UTC().Day())
		a.setBudget(a.orgID, 60)
		a.awaitOutcome(waiting.ID, models.Started)
		a.requireRuns(6)
	})
}
