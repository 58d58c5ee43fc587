package api

import (
	"context"

	"sluice/internal/manage"
	"sluice/models"
)

func (r routes) endpoints(m *manage.Service) {
	type activityQuery struct {
		TeamID string `path:"teamId"`
		ID     string `path:"id"`
		manage.Period
	}
	const all = " /teams/{teamId}/event-endpoints"
	const one = all + "/{id}"
	list(r, at("GET /presets", "List presets"), m.ListPresets)
	listInTeam(r, at("GET"+all, "List endpoints"), m.ListEndpoints)
	sendToTeam(r, at("POST"+all, "Create an endpoint").needing("name").creating(), m.CreateEndpoint)
	onTeamItem(r, at("GET"+one, "Get an endpoint"), m.GetEndpoint)
	sendToTeamItem(r, at("PATCH"+one, "Update an endpoint"), m.UpdateEndpoint)
	removeTeamItem(r, at("DELETE"+one, "Delete an endpoint"), m.DeleteEndpoint)
	sendToTeamItem(r, at("POST"+one+"/secret/rotate", "Rotate an endpoint's secret"), m.RotateSecret)
	serve(r, at("GET"+one+"/activity", "Get an endpoint's activity"),
		func(ctx context.Context, who caller, in *activityQuery) (manage.List[models.ActivityCount], error) {
			return m.EndpointActivity(ctx, who.actor, in.TeamID, in.ID, in.Period)
		})
}

func (r routes) templates(m *manage.Service) {
	type query struct {
		TeamID string `query:"teamId" doc:"Only the templates this team can use: its own and the global ones."`
		manage.Paging
	}
	serve(r, at("GET /templates", "List templates"), func(ctx context.Context, who caller, in *query) (manage.List[manage.Template], error) {
		return m.ListTemplates(ctx, who.actor, in.TeamID, in.Paging)
	})
	create(r, at("POST /templates", "Create a template").needing("name", "kind"), m.CreateTemplate)
	get(r, at("GET /templates/{id}", "Get a template"), m.GetTemplate)
	update(r, at("PATCH /templates/{id}", "Update a template"), m.UpdateTemplate)
	remove(r, at("DELETE /templates/{id}", "Delete a template"), m.DeleteTemplate)
}

func (r routes) automations(m *manage.Service) {
	type query struct {
		TeamID     string `path:"teamId"`
		EndpointID string `query:"endpointId"`
		manage.Paging
	}
	const all = " /teams/{teamId}/automations"
	const one = all + "/{id}"
	serve(r, at("GET"+all, "List automations"), func(ctx context.Context, who caller, in *query) (manage.List[models.Automation], error) {
		return m.ListAutomations(ctx, who.actor, in.TeamID, in.EndpointID, in.Paging)
	})
	sendToTeam(r, at("POST"+all, "Create an automation").needing("name", "filters").creating(), m.CreateAutomation)
	onTeamItem(r, at("GET"+one, "Get an automation"), m.GetAutomation)
	sendToTeamItem(r, at("PATCH"+one, "Update an automation"), m.UpdateAutomation)
	removeTeamItem(r, at("DELETE"+one, "Delete an automation"), m.DeleteAutomation)
	r.tryouts(m)
}

func (r routes) decisions(m *manage.Service) {
	type query struct {
		TeamID string `path:"teamId"`
		manage.DecisionFilter
		manage.Paging
	}
	const all = " /teams/{teamId}/decisions"
	const one = all + "/{id}"
	serve(r, at("GET"+all, "List decisions"), func(ctx context.Context, who caller, in *query) (manage.List[models.Decision], error) {
		return m.ListDecisions(ctx, who.actor, in.TeamID, in.DecisionFilter, in.Paging)
	})
	sendToTeam(r, at("POST"+all+"/retry", "Decide again in bulk"), m.RetryDecisions)
	onTeamItem(r, at("GET"+one, "Get a decision"), m.GetDecision)
	onTeamItem(r, at("POST"+one+"/retry", "Decide again"), m.RetryDecision)
	onTeamItem(r, at("POST"+one+"/run/cancel", "Cancel a run"), m.CancelRun)
	onTeamItem(r, at("POST"+one+"/run/approve", "Approve a run"), m.ApproveRun)
	onTeamItem(r, at("POST"+one+"/run/reject", "Reject a run"), m.RejectRun)
	sendToTeamItem(r, at("POST"+one+"/run/rerun", "Rerun a run"), m.Rerun)
}
