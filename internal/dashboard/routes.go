package dashboard

// audience is whom a page is for. It keeps people from forms they could not submit; what they may
// read and change is still for package manage to say.
type audience int

const (
	anyone audience = iota
	users
	members
	leads
	admins
)

type route struct {
	methods, path string
	audience      audience
	serve         func(*visit) error
}

const (
	get  = "GET"
	post = "POST"
	both = "GET POST"
)

var routes = []route{
	{both, "/login", anyone, (*visit).login},
	{post, "/logout", users, (*visit).logout},
	{get, "/{$}", users, (*visit).home},
	{both, "/account", users, (*visit).account},
	{both, "/tokens", users, (*visit).tokens},
	{post, "/tokens/{id}/delete", users, (*visit).deleteToken},

	{get, "/teams", users, (*visit).teams},
	{both, "/teams/new", admins, (*visit).newTeam},
	{get, "/teams/{team}", members, (*visit).overview},
	{both, "/teams/{team}/settings", admins, (*visit).editTeam},
	{post, "/teams/{team}/switch", admins, (*visit).switchTeamOn},
	{post, "/teams/{team}/delete", admins, (*visit).deleteTeam},

	{get, "/teams/{team}/endpoints", members, (*visit).endpoints},
	{both, "/teams/{team}/endpoints/new", leads, (*visit).newEndpoint},
	{get, "/teams/{team}/endpoints/{id}", members, (*visit).endpoint},
	{both, "/teams/{team}/endpoints/{id}/edit", leads, (*visit).editEndpoint},
	{both, "/teams/{team}/endpoints/{id}/rotate", leads, (*visit).rotateSecret},
	{post, "/teams/{team}/endpoints/{id}/switch", leads, (*visit).switchEndpoint},
	{post, "/teams/{team}/endpoints/{id}/delete", leads, (*visit).deleteEndpoint},

	{get, "/teams/{team}/automations", members, (*visit).automations},
	{both, "/teams/{team}/automations/new", leads, (*visit).newAutomation},
	{both, "/teams/{team}/automations/{id}", members, (*visit).editAutomation},
	{post, "/teams/{team}/automations/{id}/switch", leads, (*visit).switchAutomation},
	{post, "/teams/{team}/automations/{id}/delete", leads, (*visit).deleteAutomation},

	{get, "/teams/{team}/decisions", members, (*visit).history},
	{both, "/teams/{team}/decisions/retry", leads, (*visit).retryInBulk},
	{get, "/teams/{team}/decisions/{id}", members, (*visit).decision},
	{post, "/teams/{team}/decisions/{id}/retry", leads, (*visit).retry},
	{both, "/teams/{team}/decisions/{id}/rerun", leads, (*visit).rerun},
	{post, "/teams/{team}/decisions/{id}/cancel", leads, (*visit).cancelRun},
	{post, "/teams/{team}/decisions/{id}/approve", leads, (*visit).approveRun},
	{post, "/teams/{team}/decisions/{id}/reject", leads, (*visit).rejectRun},

	{get, "/teams/{team}/templates", members, (*visit).templates},
	{both, "/teams/{team}/templates/new", leads, (*visit).newTemplate},
	{post, "/teams/{team}/templates/starter", leads, (*visit).addStarter},
	{both, "/teams/{team}/templates/{id}", members, (*visit).editTemplate},
	{post, "/teams/{team}/templates/{id}/delete", leads, (*visit).deleteTemplate},

	{get, "/teams/{team}/repositories", members, (*visit).repositories},
	{both, "/teams/{team}/repositories/new", leads, (*visit).newRepository},
	{both, "/teams/{team}/repositories/{id}", leads, (*visit).editRepository},
	{post, "/teams/{team}/repositories/{id}/delete", leads, (*visit).deleteRepository},

	{both, "/teams/{team}/secrets", members, (*visit).secrets},
	{post, "/teams/{team}/secrets/{id}/delete", leads, (*visit).deleteSecret},
	{both, "/teams/{team}/members", members, (*visit).members},
	{post, "/teams/{team}/members/{id}/role", leads, (*visit).setRole},
	{post, "/teams/{team}/members/{id}/delete", leads, (*visit).removeMember},
	{get, "/teams/{team}/audit", leads, (*visit).audit},

	{get, "/organizations", admins, (*visit).organizations},
	{both, "/organizations/new", admins, (*visit).newOrganization},
	{both, "/organizations/{id}", admins, (*visit).editOrganization},
	{post, "/organizations/{id}/delete", admins, (*visit).deleteOrganization},
	{get, "/users", admins, (*visit).users},
	{both, "/users/new", admins, (*visit).newUser},
	{both, "/users/{id}", admins, (*visit).editUser},
	{post, "/users/{id}/delete", admins, (*visit).deleteUser},
	{get, "/templates", admins, (*visit).templates},
	{both, "/templates/new", admins, (*visit).newTemplate},
	{both, "/templates/{id}", admins, (*visit).editTemplate},
	{post, "/templates/{id}/delete", admins, (*visit).deleteTemplate},
	{get, "/audit", admins, (*visit).audit},
}
