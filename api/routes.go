package api

import (
	"context"

	"sluice/internal/manage"
	"sluice/models"
)

const settingPath = "/settings/" + models.InboundSetting

// register adds every operation of the admin API.
func (r routes) register(m *manage.Service) {
	r.tagged("Account").account(m)
	r.tagged("Users").users(m)
	r.tagged("Organizations").organizations(m)
	r.tagged("Teams").teams(m)
	r.tagged("Members").members(m)
	r.tagged("Secrets").secrets(m)
	r.tagged("Repositories").connections(m)
	r.tagged("Endpoints").endpoints(m)
	r.tagged("Templates").templates(m)
	r.tagged("Automations").automations(m)
	r.tagged("Decisions").decisions(m)
	r.tagged("Manifests").manifests(m)
	r.tagged("Audit").audit(m)
}

func (r routes) account(m *manage.Service) {
	serve(r, op{route: "POST /auth/login", summary: "Log in", maxBytes: maxLoginBytes, anonymous: true},
		func(ctx context.Context, who caller, in *body[manage.Credentials]) (manage.Session, error) {
			return m.Login(ctx, who.client, in.Body)
		})
	serve(r, at("GET /me", "Get my account"), func(ctx context.Context, who caller, _ *struct{}) (manage.Me, error) {
		return m.Me(ctx, who.actor)
	})
	serveEmpty(r, at("POST /me/password", "Change my password").needing("currentPassword", "newPassword"),
		func(ctx context.Context, who caller, in *body[manage.PasswordChange]) error {
			_, err := m.ChangePassword(ctx, who.actor, in.Body)
			return err
		})
	list(r, at("GET /me/tokens", "List my API tokens"), m.ListTokens)
	create(r, at("POST /me/tokens", "Create an API token").needing("name"), m.CreateToken)
	remove(r, at("DELETE /me/tokens/{id}", "Revoke an API token"), m.DeleteToken)
}

func (r routes) users(m *manage.Service) {
	list(r, at("GET /users", "List users"), m.ListUsers)
	create(r, at("POST /users", "Create a user").needing("email", "password"), m.CreateUser)
	get(r, at("GET /users/{id}", "Get a user"), m.GetUser)
	update(r, at("PATCH /users/{id}", "Update a user"), m.UpdateUser)
	remove(r, at("DELETE /users/{id}", "Delete a user"), m.DeleteUser)
}

func (r routes) organizations(m *manage.Service) {
	list(r, at("GET /organizations", "List organizations"), m.ListOrganizations)
	create(r, at("POST /organizations", "Create an organization").needing("name"), m.CreateOrganization)
	get(r, at("GET /organizations/{id}", "Get an organization"), m.GetOrganization)
	update(r, at("PATCH /organizations/{id}", "Update an organization"), m.UpdateOrganization)
	remove(r, at("DELETE /organizations/{id}", "Delete an organization"), m.DeleteOrganization)
	update(r, at("PUT /organizations/{id}"+settingPath, "Set an organization's switch"), m.SetOrganizationSwitch)
}

func (r routes) teams(m *manage.Service) {
	list(r, at("GET /teams", "List teams"), m.ListTeams)
	create(r, at("POST /teams", "Create a team").needing("name", "organizationId"), m.CreateTeam)
	serve(r, at("GET /teams/{teamId}", "Get a team"), func(ctx context.Context, who caller, in *byTeam) (manage.Team, error) {
		return m.GetTeam(ctx, who.actor, in.TeamID)
	})
	sendToTeam(r, at("PATCH /teams/{teamId}", "Update a team"), m.UpdateTeam)
	serveEmpty(r, at("DELETE /teams/{teamId}", "Delete a team"), func(ctx context.Context, who caller, in *byTeam) error {
		return m.DeleteTeam(ctx, who.actor, in.TeamID)
	})
	sendToTeam(r, at("PUT /teams/{teamId}"+settingPath, "Set a team's switch"), m.SetTeamSwitch)
}

func (r routes) members(m *manage.Service) {
	type byUser struct {
		TeamID string `path:"teamId"`
		UserID string `path:"userId"`
	}
	type roleByUser struct {
		TeamID string `path:"teamId"`
		UserID string `path:"userId"`
		Body   manage.Patch[manage.RoleInput]
	}
	listInTeam(r, at("GET /teams/{teamId}/members", "List members"), m.ListMembers)
	sendToTeam(r, at("POST /teams/{teamId}/members", "Add a member by email").needing("email").creating(), m.AddMember)
	serve(r, at("PUT /teams/{teamId}/members/{userId}", "Set a member"),
		func(ctx context.Context, who caller, in *roleByUser) (manage.Member, error) {
			return m.SetMember(ctx, who.actor, in.TeamID, in.UserID, in.Body)
		})
	serveEmpty(r, at("DELETE /teams/{teamId}/members/{userId}", "Remove a member"),
		func(ctx context.Context, who caller, in *byUser) error {
			return m.RemoveMember(ctx, who.actor, in.TeamID, in.UserID)
		})
}

func (r routes) secrets(m *manage.Service) {
	type byName struct {
		TeamID string `path:"teamId"`
		Name   string `path:"name"`
	}
	type valueByName struct {
		TeamID string `path:"teamId"`
		Name   string `path:"name"`
		Body   manage.Patch[manage.SecretValue]
	}
	listInTeam(r, at("GET /teams/{teamId}/secrets", "List secret names"), m.ListSecrets)
	serve(r, at("PUT /teams/{teamId}/secrets/{name}", "Set a secret"),
		func(ctx context.Context, who caller, in *valueByName) (models.TeamSecret, error) {
			return m.SetSecret(ctx, who.actor, in.TeamID, in.Name, in.Body)
		})
	serveEmpty(r, at("DELETE /teams/{teamId}/secrets/{name}", "Delete a secret"),
		func(ctx context.Context, who caller, in *byName) error {
			return m.DeleteSecret(ctx, who.actor, in.TeamID, in.Name)
		})
}

func (r routes) connections(m *manage.Service) {
	const all = " /teams/{teamId}/connections"
	const one = all + "/{id}"
	listInTeam(r, at("GET"+all, "List repositories"), m.ListConnections)
	sendToTeam(r, at("POST"+all, "Create a repository").needing("name", "url", "defaultBranch").creating(), m.CreateConnection)
	onTeamItem(r, at("GET"+one, "Get a repository"), m.GetConnection)
	sendToTeamItem(r, at("PATCH"+one, "Update a repository"), m.UpdateConnection)
	removeTeamItem(r, at("DELETE"+one, "Delete a repository"), m.DeleteConnection)
}

func (r routes) audit(m *manage.Service) {
	type query struct {
		manage.AuditFilter
		manage.Paging
	}
	type teamQuery struct {
		TeamID string `path:"teamId"`
		manage.AuditFilter
		manage.Paging
	}
	serve(r, at("GET /audit", "List all changes"), func(ctx context.Context, who caller, in *query) (manage.List[manage.AuditEntry], error) {
		return m.ListAudit(ctx, who.actor, in.AuditFilter, in.Paging)
	})
	serve(r, at("GET /teams/{teamId}/audit", "List a team's changes"),
		func(ctx context.Context, who caller, in *teamQuery) (manage.List[manage.AuditEntry], error) {
			return m.ListTeamAudit(ctx, who.actor, in.TeamID, in.AuditFilter, in.Paging)
		})
}
