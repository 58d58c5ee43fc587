package dashboard

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

// audiences restates who may use each route, so that a new or a changed route fails until it is entered here.
var audiences = map[audience][]string{
	users: {"/logout", "/{$}", "/account", "/tokens", "/tokens/{id}/delete", "/teams"},
	members: underTeam("", "/endpoints", "/endpoints/{id}", "/automations", "/automations/{id}", "/decisions", "/decisions/{id}",
		"/templates", "/templates/{id}", "/repositories", "/secrets", "/members"),
	leads: underTeam("/endpoints/new", "/endpoints/{id}/edit", "/endpoints/{id}/rotate", "/endpoints/{id}/switch", "/endpoints/{id}/delete",
		"/automations/new", "/automations/{id}/switch", "/automations/{id}/delete",
		"/decisions/retry", "/decisions/{id}/retry", "/decisions/{id}/rerun", "/decisions/{id}/cancel", "/decisions/{id}/approve", "/decisions/{id}/reject",
		"/templates/new", "/templates/starter", "/templates/{id}/delete", "/repositories/new", "/repositories/{id}", "/repositories/{id}/delete",
		"/secrets/{id}/delete", "/members/{id}/role", "/members/{id}/delete", "/audit"),
	admins: append(underTeam("/settings", "/switch", "/delete"), "/teams/new",
		"/organizations", "/organizations/new", "/organizations/{id}", "/organizations/{id}/delete",
		"/users", "/users/new", "/users/{id}", "/users/{id}/delete",
		"/templates", "/templates/new", "/templates/{id}", "/templates/{id}/delete", "/audit"),
	anyone: {"/login"},
}

func underTeam(paths ...string) []string {
	for i := range paths {
		paths[i] = "/teams/{team}" + paths[i]
	}
	return paths
}

// furnish makes one of everything, and returns a function that puts the ids into a route's path.
func (w *world) furnish() (fill func(path, teamID string) string) {
	ctx := w.t.Context()
	e := w.endpoint("Monitoring")
	a := w.automation(e, onEveryEvent)
	w.decide(e, object{"type": "alert", "id": "1", "subject": "db"})
	d := w.decide(e, object{"type": "alert", "id": "2", "subject": "db"})
	repo, err := w.manage.CreateConnection(ctx, w.admin.Actor, w.team.ID, patch(object{"name": "app", "url": "https://git.example.com/app", "defaultBranch": "main"}))
	require.NoError(w.t, err)
	_, err = w.manage.SetSecret(ctx, w.admin.Actor, w.team.ID, "TOKEN", patch(object{"value": "hidden"}))
	require.NoError(w.t, err)
	token, err := w.manage.CreateToken(ctx, w.admin.Actor, patch(object{"name": "script"}))
	require.NoError(w.t, err)
	other := w.newMember("other", w.team.ID, models.RoleMember)
	return func(path, teamID string) string {
		return strings.NewReplacer(
			"{team}", teamID, "{$}", "", "endpoints/{id}", "endpoints/"+e.ID, "automations/{id}", "automations/"+a.ID,
			"decisions/{id}", "decisions/"+d.ID, "templates/{id}", "templates/"+*a.TemplateID, "repositories/{id}", "repositories/"+repo.ID,
			"secrets/{id}", "secrets/TOKEN", "members/{id}", "members/"+other.ID, "users/{id}", "users/"+other.ID,
			"organizations/{id}", "organizations/"+w.org.ID, "tokens/{id}", "tokens/"+token.ID,
		).Replace(path)
	}
}

func TestEveryRouteHasItsAudience(t *testing.T) {
	listed := 0
	for _, paths := range audiences {
		listed += len(paths)
	}
	require.Len(t, routes, listed)
	for _, r := range routes {
		require.Contains(t, audiences[r.audience], r.path)
	}
}

func TestWhoSeesWhat(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		fill := w.furnish()
		people := map[audience]*person{
			users:   w.newMember("outsider", w.newTeam("Payments").ID, models.RoleLead),
			members: w.newMember("member", w.team.ID, models.RoleMember),
			leads:   w.newMember("lead", w.team.ID, models.RoleLead),
			admins:  w.admin,
		}
		for _, r := range routes[1:] {
			path := fill(r.path, w.team.ID)
			for method := range strings.FieldsSeq(r.methods) {
				visit := func(p *person) reply {
					if method == get {
						return p.get(path)
					}
					return p.post(path)
				}
				require.True(t, strings.HasPrefix(visit(w.anonymous()).is(http.StatusSeeOther).location(), "/login"), path)
				for rank, p := range people {
					switch {
					case rank == users && strings.Contains(r.path, "{team}"):
						require.Equal(t, http.StatusNotFound, visit(p).Code, "%s %s as %s", method, path, p.Email)
					case rank < r.audience:
						require.Equal(t, http.StatusForbidden, visit(p).Code, "%s %s as %s", method, path, p.Email)
					case method == get && path != "/":
						requireSelfContained(t, visit(p).is(http.StatusOK))
					}
				}
			}
		}
	})
}

// requireSelfContained checks that a page would work under its own policy, and is safe to cache nowhere.
func requireSelfContained(t *testing.T, page reply) {
	t.Helper()
	require.Equal(t, contentPolicy, page.Header().Get("Content-Security-Policy"))
	require.Equal(t, "no-store", page.Header().Get("Cache-Control"))
	require.NotContains(t, page.Body.String(), "ZgotmplZ", "html/template refused a value")
	ids := map[string]bool{}
	for n := range page.element("").Descendants() {
		require.NotEqual(t, "style", n.Data)
		require.False(t, n.Data == "script" && n.FirstChild != nil, "an inline script")
		for _, a := range n.Attr {
			require.False(t, a.Key == "style" || strings.HasPrefix(a.Key, "on"), a.Key)
			if a.Key == "src" || a.Key == "href" && n.Data == "link" {
				page.to.get(a.Val).is(http.StatusOK)
			}
			if a.Key == "id" {
				require.False(t, ids[a.Val], "two elements have the id %s", a.Val)
				ids[a.Val] = true
			}
		}
	}
}

func TestAMemberChangesNothingOnSharedPages(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		fill := w.furnish()
		member := w.newMember("member", w.team.ID, models.RoleMember)
		member.post(w.at("/secrets"), "name", "NEW", "value", "x").is(http.StatusForbidden)
		member.post(w.at("/members"), "email", w.admin.Email, "role", "LEAD").is(http.StatusForbidden)
		member.get(fill(w.at("/templates/{id}"), "")).submit("editor", "name", "Mine").is(http.StatusForbidden)

		form := member.get(fill(w.at("/automations/{id}"), ""))
		form.submit("automation", "do", "save").is(http.StatusForbidden)
		require.Contains(t, form.submit("automation", "do", "test").text("verdict"), "It would fire")
	})
}

func TestAnIDWorksOnlyUnderItsOwnTeam(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		fill, other := w.furnish(), w.newTeam("Payments")
		for _, r := range routes {
			// A user belongs to no team: giving one a role adds them.
			if !strings.Contains(r.path, "{team}") || !strings.Contains(r.path, "{id}") || strings.HasSuffix(r.path, "/role") {
				continue
			}
			path := fill(r.path, other.ID)
			if r.methods != post {
				require.Equal(t, http.StatusNotFound, w.admin.get(path).Code, path)
			}
			if r.methods != get {
				require.Equal(t, http.StatusNotFound, w.admin.post(path).Code, path)
			}
		}
	})
}

func TestASwitchedOffTeamSaysWhoCanTurnItOn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.setSwitch(w.team.ID, false)
		lead := w.newMember("lead", w.team.ID, models.RoleLead)
		require.Contains(t, lead.get(w.at("")).text("main"), "Only an admin can turn them on: ask admin@example.com.")

		page := w.admin.post(w.at("/switch"), "from", w.at("")).follow()
		require.NotContains(t, page.text("main"), "Inbound events are off")
	})
}
