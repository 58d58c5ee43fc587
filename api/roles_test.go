package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

// rank is who calls. Each may do what the ones before may.
type rank int

const (
	anyone rank = iota
	outsider
	member
	lead
	admin
)

// rule says who may use a route, and gives a request that succeeds for them.
type rule struct {
	route  string
	least  rank
	status int
	// id fills the route's last parameter.
	id   string
	body any
}

// rulesFor lists every route in an order in which they all succeed: deletions come last.
func rulesFor(tm team, caller user) []rule {
	w := tm.w
	spare, token := w.newUser(models.RoleUser), ""
	if caller.token != "" {
		token = caller.create("/me/tokens", object{"name": "ci"}).id()
	}
	stopped := tm.decided("stopped", models.SuppressedCooldown)
	const at, ok, created, gone = " /teams/:teamId", http.StatusOK, http.StatusCreated, http.StatusNoContent
	const refused = http.StatusConflict
	renamed := object{"name": "renamed"}

	return []rule{
		{"POST /auth/login", anyone, ok, "", object{"email": spare.email, "password": password}},
		{"GET /me", outsider, ok, "", nil},
		{"GET /me/tokens", outsider, ok, "", nil},
		{"POST /me/tokens", outsider, created, "", object{"name": "ci"}},
		{"DELETE /me/tokens/:id", outsider, gone, token, nil},
		{"GET /presets", outsider, ok, "", nil},
		{"GET /audit", admin, ok, "", nil},

		{"GET /users", admin, ok, "", nil},
		{"POST /users", admin, created, "", object{"email": "new@example.com", "password": password}},
		{"GET /users/:id", admin, ok, spare.id, nil},
		{"PATCH /users/:id", admin, ok, spare.id, renamed},
		{"GET /organizations", admin, ok, "", nil},
		{"POST /organizations", admin, created, "", renamed},
		{"GET /organizations/:id", admin, ok, tm.org, nil},
		{"PATCH /organizations/:id", admin, ok, tm.org, renamed},
		{"PUT /organizations/:id" + settingPath, admin, ok, tm.org, object{"value": true}},

		{"GET /teams", outsider, ok, "", nil},
		{"POST /teams", admin, created, "", object{"name": "new", "organizationId": tm.org}},
		{"GET" + at, member, ok, "", nil},
		{"PATCH" + at, admin, ok, "", renamed},
		{"PUT" + at + settingPath, admin, ok, "", object{"value": true}},
		{"GET" + at + "/export", member, ok, "", nil},
		{"GET" + at + "/audit", lead, ok, "", nil},
		{"GET" + at + "/members", member, ok, "", nil},
		{"POST" + at + "/members", lead, created, "", object{"email": spare.email}},
		{"PUT" + at + "/members/:userId", lead, ok, spare.id, object{"role": "LEAD"}},
		{"DELETE" + at + "/members/:userId", lead, gone, spare.id, nil},
		{"GET" + at + "/secrets", member, ok, "", nil},
		{"PUT" + at + "/secrets/:name", lead, ok, "TOKEN", object{"value": "v"}},
		{"DELETE" + at + "/secrets/:name", lead, gone, "TOKEN", nil},

		{"GET" + at + "/connections", member, ok, "", nil},
		{"POST" + at + "/connections", lead, created, "", connectionBody(nil)},
		{"GET" + at + "/connections/:id", member, ok, tm.connection, nil},
		{"PATCH" + at + "/connections/:id", lead, ok, tm.connection, renamed},
		{"GET" + at + "/event-endpoints", member, ok, "", nil},
		{"POST" + at + "/event-endpoints", lead, created, "", renamed},
		{"GET" + at + "/event-endpoints/:id", member, ok, tm.endpoint, nil},
		{"PATCH" + at + "/event-endpoints/:id", lead, ok, tm.endpoint, renamed},
		{"POST" + at + "/event-endpoints/:id/secret/rotate", lead, ok, tm.endpoint, nil},
		{"GET" + at + "/event-endpoints/:id/activity", member, ok, tm.endpoint, nil},
		{"GET /templates", outsider, ok, "", nil},
		{"POST /templates", lead, created, "", tm.templateBody(nil)},
		{"GET /templates/:id", member, ok, tm.template, nil},
		{"PATCH /templates/:id", lead, ok, tm.template, renamed},
		{"GET" + at + "/automations", member, ok, "", nil},
		{"POST" + at + "/automations", lead, created, "", tm.automationBody(object{"targetConnectionId": tm.connection})},
		{"GET" + at + "/automations/:id", member, ok, tm.automation, nil},
		{"PATCH" + at + "/automations/:id", lead, ok, tm.automation, renamed},
		{"POST" + at + "/automations/test", member, ok, "", object{"automationId": tm.automation, "sample": "{}"}},
		{"POST" + at + "/automations/backtest", member, ok, "", object{"automation": tm.automationBody(nil)}},
		{"POST" + at + "/apply", lead, ok, "", object{"endpoints": []object{{"name": "applied"}}}},

		{"GET" + at + "/decisions", member, ok, "", nil},
		{"GET" + at + "/decisions/:id", member, ok, stopped, nil},
		{"POST" + at + "/decisions/:id/retry", lead, ok, stopped, nil},
		{"POST" + at + "/decisions/retry", lead, ok, "", nil},
		{"POST" + at + "/decisions/:id/run/cancel", lead, ok, tm.run(models.StatusRunning), nil},
		{"POST" + at + "/decisions/:id/run/approve", lead, ok, tm.run(models.StatusAwaitingApproval), nil},
		{"POST" + at + "/decisions/:id/run/reject", lead, ok, tm.run(models.StatusAwaitingApproval), nil},
		{"POST" + at + "/decisions/:id/run/rerun", lead, ok, tm.run(models.StatusFailed), nil},

		{"DELETE" + at + "/automations/:id", lead, gone, tm.automation, nil},
		{"DELETE" + at + "/connections/:id", lead, gone, tm.connection, nil},
		{"DELETE" + at + "/event-endpoints/:id", lead, gone, tm.endpoint, nil},
		{"DELETE /templates/:id", lead, gone, tm.template, nil},
		{"DELETE" + at, admin, refused, "", nil},
		{"DELETE /organizations/:id", admin, refused, tm.org, nil},
		{"DELETE /users/:id", admin, gone, spare.id, nil},
		{"POST /me/password", outsider, gone, "", object{"currentPassword": password, "newPassword": password + "!"}},
	}
}

// routesWithoutRoles look at no token. The tests of the doors and of the health checks cover them.
var routesWithoutRoles = []string{
	"GET /healthz", "HEAD /healthz", "GET /readyz", "HEAD /readyz", "GET /openapi.json",
	"POST /webhooks/events/:endpointId",
	"POST /automation/hooks/:flowName/:hookId",
	"POST /environments/:teamId/automation/hooks/:flowName/:hookId",
}

func (r rule) send(caller user, teamID string) reply {
	method, path, _ := strings.Cut(r.route, " ")
	return caller.call(method, strings.NewReplacer(":teamId", teamID, ":id", r.id, ":userId", r.id, ":name", r.id).Replace(path), r.body)
}

func (r rule) ofTeam() bool {
	return strings.Contains(r.route, ":teamId") || strings.Contains(r.route, "/templates")
}

func TestEveryRouteHasARule(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var registered []string
		for _, route := range w.handler.(*server).engine.Routes() {
			registered = append(registered, route.Method+" "+strings.TrimPrefix(route.Path, Prefix))
		}
		listed := append([]string{}, routesWithoutRoles...)
		for _, r := range rulesFor(w.newTeam(), w.admin) {
			listed = append(listed, r.route)
		}
		require.ElementsMatch(t, listed, registered, "a new route needs a row in rulesFor")
	})
}

func TestEachRoleGetsWhatItsRuleSays(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		for who := anyone; who <= admin; who++ {
			tm := w.newTeam()
			caller := [...]user{w.anonymous, w.newTeam().lead, tm.member, tm.lead, w.admin}[who]
			for _, r := range rulesFor(tm, caller) {
				switch got := r.send(caller, tm.id); {
				case who >= r.least:
					got.is(r.status)
				case who == anyone:
					got.fails(http.StatusUnauthorized, models.CodeUnauthenticated)
				case who == outsider && r.ofTeam():
					got.fails(http.StatusNotFound, models.CodeNotFound)
				default:
					got.fails(http.StatusForbidden, models.CodeForbidden)
				}
			}
		}
	})
}

func TestAnIDIsUselessUnderAnotherTeamsPath(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		theirs, ours := w.newTeam(), w.newTeam()
		w.admin.put(theirs.path+"/members/"+ours.lead.id, object{"role": "LEAD"}).ok()
		tried := 0
		for _, r := range rulesFor(theirs, w.admin) {
			if strings.Contains(r.route, ":teamId") && strings.Contains(r.route, ":id") {
				r.send(ours.lead, ours.id).is(http.StatusNotFound)
				r.send(w.admin, ours.id).is(http.StatusNotFound)
				tried++
			}
		}
		require.Greater(t, tried, 15)

		for _, list := range []string{"/decisions?endpointId=" + theirs.endpoint, "/automations?endpointId=" + theirs.endpoint, "/audit?entityId=" + theirs.endpoint} {
			require.Empty(t, ours.lead.get(ours.path+list).column("id"))
		}
		ours.lead.post(ours.path+"/decisions/retry", object{"automationId": theirs.automation}).ok().has(`{"matched": 0}`)
	})
}

func TestARefusalComesBeforeValidation(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm, stranger := w.newTeam(), w.newUser(models.RoleUser)
		for _, body := range []string{`{"nonsense": 1}`, `{`} {
			w.anonymous.post(tm.path+"/automations", body).is(http.StatusUnauthorized)
			stranger.post(tm.path+"/automations", body).is(http.StatusNotFound)
			tm.member.post(tm.path+"/automations", body).is(http.StatusForbidden)
			tm.lead.post(tm.path+"/automations", body).is(http.StatusBadRequest)
		}
	})
}

func TestAnOutsiderCannotTellATeamFromNone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, stranger := w.newTeam(), w.newUser(models.RoleUser)
		require.Equal(t, stranger.get("/teams/none").body, stranger.get(tm.path).body)
		require.Equal(t, stranger.get("/templates/none").body, stranger.get("/templates/"+tm.template).body)
		require.Empty(t, stranger.get("/teams").column("id"))
		require.Empty(t, stranger.get("/templates").column("id"))
		stranger.get("/templates?teamId=" + tm.id).is(http.StatusNotFound)
	})
}

func TestListsSayWhoMayManage(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm := w.newTeam()
		for _, list := range []string{"/event-endpoints", "/automations", "/connections", "/members", "/secrets", "/decisions"} {
			tm.member.get(tm.path + list).has(`{"canManage": false, "nextCursor": null}`)
			tm.lead.get(tm.path + list).has(`{"canManage": true}`)
			w.admin.get(tm.path + list).has(`{"canManage": true}`)
		}
		tm.member.get("/templates").has(`{"canManage": false}`)
		tm.lead.get("/templates").has(`{"canManage": true}`)
		tm.lead.get("/teams").has(`{"canManage": false}`)
	})
}

func TestALostRoleBitesAtOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		stale, err := w.deps.Manage.Authenticate(t.Context(), w.admin.token)
		require.NoError(t, err)

		w.admin.put(tm.path+"/members/"+tm.lead.id, object{"role": "MEMBER"}).ok()
		tm.lead.delete(tm.automationPath()).is(http.StatusForbidden)
		w.admin.delete(tm.path + "/members/" + tm.lead.id).is(http.StatusNoContent)
		tm.lead.get(tm.path).is(http.StatusNotFound)

		// A request that was admitted before its user was demoted, and reaches its transaction after.
		w.newUser(models.RoleAdmin).patch("/users/"+w.admin.id, object{"role": "USER"}).ok()
		_, err = w.deps.Manage.CreateOrganization(t.Context(), stale, []byte(`{"name": "late"}`))
		require.Equal(t, models.CodeForbidden, models.CodeOf(err))
		_, err = w.deps.Manage.RetryDecision(t.Context(), stale, tm.id, tm.decided("late", models.FailedToStart))
		require.Equal(t, models.CodeNotFound, models.CodeOf(err))
	})
}
