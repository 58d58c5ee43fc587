package api

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/secret"
	"sluice/internal/testdb"
	"sluice/models"
)

func (w *world) login(email, password string) reply { return w.loginFrom("192.0.2.1", email, password) }

func (w *world) loginFrom(host, email, password string) reply {
	r := w.anonymous.request(http.MethodPost, "/auth/login", object{"email": email, "password": password})
	r.RemoteAddr = host + ":4000"
	r.Header.Set("X-Forwarded-For", fmt.Sprintf("203.0.113.%d", w.names.Add(1)%256))
	return w.do(r)
}

func TestLoginGivesASessionThatExpires(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		id := w.admin.create("/users", object{"email": " Lead@Example.com", "password": password}).
			has(`{"email": "lead@example.com", "role": "USER", "active": true}`).id()
		w.admin.post("/users", object{"email": "LEAD@example.com", "password": password}).fails(http.StatusConflict, models.CodeConflict)
		tm.lead.create(tm.path+"/members", object{"email": "lead@EXAMPLE.com", "role": "LEAD"}).has(`{"userId": "` + id + `"}`)

		session := decode[manage.Session](w.login("LEAD@example.COM", password).ok())
		me := w.anonymous.withToken(session.Token)
		got := me.get("/me").ok()
		require.NotContains(t, got.body, "argon2")
		teams := decode[manage.Me](got).Teams
		require.Len(t, teams, 1)
		require.Equal(t, []any{tm.id, tm.org, models.RoleLead}, []any{teams[0].ID, teams[0].OrganizationID, teams[0].Role})

		w.pass(session.ExpiresAt.Sub(w.now()) + time.Second)
		me.get("/me").is(http.StatusUnauthorized)
	})
}

func TestEveryFailedLoginGetsOneAnswer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		off := w.newUser(models.RoleUser)
		w.admin.patch("/users/"+off.id, object{"active": false}).ok()
		want := w.login(w.admin.email, "wrong")
		want.fails(http.StatusUnauthorized, models.CodeUnauthenticated)
		require.Equal(t, want.body, w.login("nobody@example.com", password).is(want.status).body)
		require.Equal(t, want.body, w.login(off.email, password).is(want.status).body)
	})
}

func TestWrongPasswordsAreThrottledByAccount(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.login(w.admin.email, password).ok()
		statuses := make([]int, 2*manage.FailuresPerAccount)
		var guessing sync.WaitGroup
		for i := range statuses {
			guessing.Go(func() { statuses[i] = w.loginFrom(fmt.Sprintf("198.51.100.%d", i), w.admin.email, "wrong").status })
		}
		guessing.Wait()
		require.Equal(t, map[int]int{401: manage.FailuresPerAccount, 429: manage.FailuresPerAccount}, tallyOf(statuses))

		got := w.login(w.admin.email, password)
		got.fails(http.StatusTooManyRequests, models.CodeRateLimited)
		require.NotEmpty(t, got.header.Get("Retry-After"))
		w.login(w.newUser(models.RoleUser).email, password).ok()
		w.pass(time.Minute)
		w.login(w.admin.email, password).ok()
	})
}

func TestWrongPasswordsAreThrottledByAddress(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		for i := range manage.FailuresPerAddress {
			w.loginFrom(fmt.Sprintf("[2001:db8::%d]", i), w.unique("guess")+"@example.com", "wrong").is(http.StatusUnauthorized)
		}
		w.loginFrom("[2001:db8::ffff]", w.admin.email, password).is(http.StatusTooManyRequests)
		w.loginFrom("[2001:db8:0:1::1]", w.admin.email, password).ok()
	})
}

func tallyOf[T comparable](values []T) map[T]int {
	counts := map[T]int{}
	for _, v := range values {
		counts[v]++
	}
	return counts
}

func (u user) newToken(body object) user {
	return u.withToken(u.create("/me/tokens", body).text("token"))
}

func TestChangingAPasswordEndsSessions(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		u := w.newUser(models.RoleUser)
		script := u.newToken(object{"name": "ci"})
		u.post("/me/password", object{"currentPassword": "wrong", "newPassword": "a new password"}).invalid("currentPassword")
		u.post("/me/password", object{"currentPassword": password, "newPassword": "short"}).invalid("newPassword")
		u.post("/me/password", object{"currentPassword": password, "newPassword": "a new password"}).is(http.StatusNoContent)
		u.get("/me").is(http.StatusUnauthorized)
		script.get("/me").ok()
		w.login(u.email, password).is(http.StatusUnauthorized)
		u = u.withToken(w.login(u.email, "a new password").ok().text("token"))

		w.admin.patch("/users/"+u.id, object{"password": nil}).invalid("password")
		w.admin.patch("/users/"+u.id, object{"password": "set by an admin"}).ok()
		u.get("/me").is(http.StatusUnauthorized)
		script.get("/me").is(http.StatusUnauthorized)
		w.login(u.email, "set by an admin").ok()
	})
}

func TestDeactivationEndsSessionsForGood(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		u := w.newUser(models.RoleUser)
		script := u.newToken(object{"name": "ci"})
		w.admin.patch("/users/"+u.id, object{"active": false}).ok()
		u.get("/me").is(http.StatusUnauthorized)
		script.get("/me").is(http.StatusUnauthorized)
		w.admin.patch("/users/"+u.id, object{"active": true}).ok()
		u.get("/me").is(http.StatusUnauthorized)
		script.get("/me").ok()
		w.admin.delete("/users/" + u.id).is(http.StatusNoContent)
		script.get("/me").is(http.StatusUnauthorized)
	})
}

func TestAPITokensExpireAndCanBeRevoked(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		u := w.newUser(models.RoleUser)
		u.post("/me/tokens", object{"name": "old", "expiresAt": "2001-01-01T00:00:00Z"}).invalid("expiresAt")
		u.post("/me/tokens", object{"name": "long", "expiresInDays": 3651}).invalid("expiresInDays")
		daily, dated := u.newToken(object{"name": "daily", "expiresInDays": 1}), u.newToken(object{"name": "dated", "expiresAt": w.now().AddDate(0, 0, 3)})
		made := u.create("/me/tokens", object{"name": "ci"})
		script := u.withToken(made.text("token"))

		listed := script.get("/me/tokens")
		require.Equal(t, []string{"ci", "dated", "daily"}, listed.column("name"))
		require.NotContains(t, listed.body, script.token)
		require.NotContains(t, listed.body, secret.HashAPIToken(script.token))
		w.admin.delete("/me/tokens/" + made.id()).is(http.StatusNotFound)

		w.pass(48 * time.Hour)
		daily.get("/me").is(http.StatusUnauthorized)
		dated.delete("/me/tokens/" + made.id()).is(http.StatusNoContent)
		script.get("/me").is(http.StatusUnauthorized)
	})
}

func TestTheLastActiveAdminStays(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.admin.patch("/users/"+w.newUser(models.RoleAdmin).id, object{"active": false}).ok()
		self := "/users/" + w.admin.id
		w.admin.delete(self).fails(http.StatusConflict, models.CodeConflict)
		w.admin.patch(self, object{"role": "USER"}).is(http.StatusConflict)
		w.admin.patch(self, object{"active": false}).is(http.StatusConflict)

		admins := []user{w.admin, w.newUser(models.RoleAdmin), w.newUser(models.RoleAdmin), w.newUser(models.RoleAdmin)}
		statuses := make([]int, len(admins))
		var leaving sync.WaitGroup
		for i, a := range admins {
			leaving.Go(func() { statuses[i] = a.patch("/users/"+a.id, object{"role": "USER"}).status })
		}
		leaving.Wait()
		require.Equal(t, map[int]int{200: 3, 409: 1}, tallyOf(statuses))
	})
}

func TestOneOfRacingReplicasMakesTheFirstAdmin(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		w := emptyWorld(t, db)
		m := w.deps.Manage
		_, err := m.Bootstrap(t.Context(), "admin@localhost", "short")
		require.ErrorContains(t, err, "password")

		created, errs := make([]bool, 4), make([]error, 4)
		var starting sync.WaitGroup
		for i := range created {
			starting.Go(func() { created[i], errs[i] = m.Bootstrap(t.Context(), "Admin@localhost", password) })
		}
		starting.Wait()
		require.Equal(t, map[error]int{nil: 4}, tallyOf(errs))
		require.Equal(t, map[bool]int{true: 1, false: 3}, tallyOf(created))
		first := w.anonymous.withToken(w.login("admin@localhost", password).ok().text("token"))
		first.get("/me").has(`{"role": "ADMIN", "teams": []}`)

		require.Equal(t, models.CodeNotFound, models.CodeOf(m.ResetPassword(t.Context(), "nobody@example.com", password)))
		require.NoError(t, m.ResetPassword(t.Context(), "ADMIN@localhost", "set by an operator"))
		first.get("/me").is(http.StatusUnauthorized)
		w.login("admin@localhost", "set by an operator").ok()
	})
}
