package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/secret"
	"sluice/models"
)

func TestUsersTeamsMembersAndSecretsAreCheckedAtSave(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		w.admin.post("/users", object{"email": "lead@example.com"}).invalid("password")
		w.admin.post("/users", object{"email": "Lead <lead@example.com>", "password": password}).invalid("email")
		w.admin.patch("/users/"+tm.lead.id, object{"email": tm.member.email}).is(http.StatusConflict)

		w.admin.patch(tm.path, object{"organizationId": "none"}).invalid("organizationId")
		w.admin.patch(tm.path, object{"taskQueues": []string{"ops", models.StepsQueue}}).invalid("taskQueues[1]")
		w.admin.patch(tm.path, object{"egressAllow": []string{"intranet"}}).invalid("egressAllow")

		tm.lead.post(tm.path+"/members", object{"email": "nobody@example.com"}).invalid("email")
		tm.lead.post(tm.path+"/members", object{"email": tm.member.email}).is(http.StatusConflict)
		tm.lead.put(tm.path+"/members/"+tm.member.id, object{"role": "ADMIN"}).invalid("role")
		tm.lead.put(tm.path+"/members/none", object{"role": "LEAD"}).is(http.StatusNotFound)
		require.Equal(t, []string{tm.member.email, tm.lead.email}, tm.member.get(tm.path+"/members").column("email"))

		tm.lead.put(tm.path+"/secrets/a%20b", object{"value": "v"}).invalid("name")
		require.Contains(t, tm.lead.put(tm.path+"/secrets/TOKEN", object{"value": "v\n"}).invalid("value"), "white space")
		tm.lead.delete(tm.path + "/secrets/TOKEN").is(http.StatusNotFound)
	})
}

func TestADeletionOrphansNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, lender := w.newTeam(), w.newTeam()
		lender.lead.patch(lender.connectionPath(), object{"sharedWithTeamIds": []string{tm.id}}).ok()
		for _, part := range []string{tm.automationPath(), tm.endpointPath(), tm.connectionPath()} {
			w.admin.delete("/organizations/"+tm.org).fails(http.StatusConflict, models.CodeConflict)
			w.admin.delete(tm.path).fails(http.StatusConflict, models.CodeConflict)
			tm.lead.delete(part).is(http.StatusNoContent)
		}
		w.admin.delete(tm.path).is(http.StatusNoContent)
		w.admin.delete("/organizations/" + tm.org).is(http.StatusNoContent)

		w.admin.get("/templates/" + tm.template).is(http.StatusNotFound)
		tm.lead.get("/me").has(`{"teams": []}`)
		lender.lead.get(lender.connectionPath()).has(`{"sharedWithTeamIds": []}`)
		require.Contains(t, w.admin.get("/audit?entityId="+tm.id).column("action"), "delete")
	})
}

func TestEveryChangeIsAuditedAndNoRefusalIs(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, auditor := w.newTeam(), w.newUser(models.RoleAdmin)
		newest := func() manage.AuditEntry {
			return decode[manage.List[manage.AuditEntry]](auditor.get("/audit?limit=1")).Items[0]
		}
		for _, r := range rulesFor(tm, w.admin) {
			if r.route == "POST /teams/:teamId/decisions/retry" {
				tm.decided("for the bulk retry", models.FailedToStart)
			}
			before := newest()
			r.send(w.admin, tm.id).is(r.status)
			changes := r.least != anyone && r.least != member && !strings.HasPrefix(r.route, "GET") && r.status != http.StatusConflict
			require.Equal(t, changes, newest().ID != before.ID, r.route)
			if changes {
				require.Equal(t, []string{w.admin.id, w.admin.email}, []string{*newest().ActorID, newest().ActorEmail}, r.route)
			}
		}
	})
}

func TestNoSecretReachesAnAnswerTheAuditLogOrTheLog(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		const value, credential, newPassword = "team-secret-canary", "credential-canary-5555", "password-canary"
		rotated := tm.lead.post(tm.endpointPath()+"/secret/rotate", nil).ok().text("secret")
		token := tm.lead.newToken(object{"name": "ci"}).token
		seen := []reply{
			tm.lead.put(tm.path+"/secrets/TOKEN", object{"value": "first"}).ok(),
			tm.lead.put(tm.path+"/secrets/TOKEN", object{"value": value}).ok(),
			tm.lead.patch(tm.connectionPath(), object{"credential": credential}).ok(),
			w.admin.patch("/users/"+tm.member.id, object{"password": newPassword}).ok(),
			w.admin.post("/users", `{"password": "`+newPassword+`", `).is(http.StatusBadRequest),
			w.login(tm.member.email, newPassword).ok(),
		}
		for _, list := range []string{"/audit?limit=500", "/users", tm.path + "/secrets", tm.path + "/connections", tm.path + "/event-endpoints"} {
			seen = append(seen, w.admin.get(list).ok())
		}
		for _, got := range append(seen, reply{to: "the log", body: w.log.String()}) {
			for _, hidden := range []string{endpointSecret, rotated, token, value, credential, newPassword, "argon2", w.admin.token} {
				require.NotContains(t, got.body, hidden, got.to)
			}
		}

		entries := decode[manage.List[manage.AuditEntry]](tm.lead.get(tm.path + "/audit?entity=EventEndpoint")).Items
		require.Len(t, entries, 2)
		reply{t: t, body: string(entries[0].Details)}.has(`{"secretLast4": "` + rotated[len(rotated)-4:] + `"}`)
		reply{t: t, body: string(entries[1].Details)}.has(`{"secretLast4": "7391", "scheme": "autoswe-v1", "typePointer": "/type"}`)
		require.NotContains(t, tm.lead.get(tm.path+"/audit").column("entity"), "User")
	})
}

func TestRekeyMovesEverySecretToTheNewKey(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, ctx := w.newTeam(), t.Context()
		rotated := tm.lead.post(tm.endpointPath()+"/secret/rotate", nil).ok().text("secret")
		tm.lead.patch(tm.connectionPath(), object{"credential": "repository-token"}).ok()
		tm.lead.put(tm.path+"/secrets/TOKEN", object{"value": "team-token"}).ok()
		script := tm.lead.newToken(object{"name": "ci"})
		require.NoError(t, w.deps.Manage.CheckKey(ctx))

		next := secret.NewKey()
		w.start(secret.NewKeyring(next))
		require.ErrorIs(t, w.deps.Manage.CheckKey(ctx), secret.ErrWrongKey)
		_, err := w.deps.Manage.Rekey(ctx)
		require.ErrorIs(t, err, secret.ErrWrongKey)

		w.start(secret.NewKeyring(next, w.key))
		count, err := w.deps.Manage.Rekey(ctx)
		require.NoError(t, err)
		require.Equal(t, 4, count)

		keys := secret.NewKeyring(next)
		w.start(keys)
		require.NoError(t, w.deps.Manage.CheckKey(ctx))
		tm.send(rotated).is(http.StatusAccepted)
		tm.send(endpointSecret).is(http.StatusAccepted)
		stored, err := w.store.TeamSecret(ctx, tm.id, "TOKEN")
		require.NoError(t, err)
		plain, err := keys.Open(stored.Sealed, stored.SealContext())
		require.NoError(t, err)
		require.Equal(t, "team-token", plain)
		script.get("/me").ok()
		tm.lead.get("/me").is(http.StatusUnauthorized)
	})
}
