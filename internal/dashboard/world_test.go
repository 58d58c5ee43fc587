package dashboard

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/apptest"
	"sluice/internal/ledger"
	"sluice/internal/manage"
	"sluice/internal/receive"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
	"sluice/signature"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

const (
	publicURL     = "https://sluice.example.com"
	rightPassword = "correct horse battery"
)

var passwordHash = sync.OnceValue(func() string { return secret.HashPassword(rightPassword) })

// world is an installation on a real database, with one team that is switched on. Its Temporal is
// down, so the tests take the decision workflow's part.
type world struct {
	t        testing.TB
	store    *store.Store
	keys     *secret.Keyring
	ledger   *ledger.Ledger
	manage   *manage.Service
	receiver *receive.Receiver
	handler  http.Handler

	admin *person
	org   models.Organization
	team  manage.Team
}

func inWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) { test(t, newWorld(t, db)) })
}

func newWorld(t testing.TB, db testdb.Target) *world {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: db.URL, Dir: db.Dir})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	w := &world{t: t, store: s, keys: secret.NewKeyring(secret.NewKey())}
	app := apptest.New(t, manage.Deps{Store: s, Keys: w.keys, PublicURL: publicURL}, "", log)
	w.manage, w.receiver, w.ledger = app.Manage, app.Receiver, app.Ledger
	w.handler = New(Deps{Manage: w.manage, Keys: w.keys, PublicURL: publicURL, Log: log, Version: "test"})

	w.admin = w.newPerson("admin", models.RoleAdmin)
	w.org, err = w.manage.CreateOrganization(t.Context(), w.admin.Actor, []byte(`{"name": "Acme"}`))
	require.NoError(t, err)
	w.team = w.newTeam("Platform")
	return w
}

// object is a request to package manage.
type object = map[string]any

func patch(o object) []byte { return encode(o) }

func (w *world) at(path string) string { return teamPath(w.team.ID) + path }

func (w *world) newTeam(name string) manage.Team {
	team, err := w.manage.CreateTeam(w.t.Context(), w.admin.Actor, patch(object{"name": name, "organizationId": w.org.ID, "taskQueues": []string{"ops"}}))
	require.NoError(w.t, err)
	w.setSwitch(team.ID, true)
	return team
}

func (w *world) setSwitch(teamID string, on bool) {
	_, err := w.manage.SetTeamSwitch(w.t.Context(), w.admin.Actor, teamID, patch(object{"value": on}))
	require.NoError(w.t, err)
}

// newPerson skips the login, whose hash is slow by design.
func (w *world) newPerson(name string, role models.PlatformRole) *person {
	user := models.User{
		Row: models.NewRow(models.Now()), PasswordHash: passwordHash(),
		UserSpec: models.UserSpec{Email: name + "@example.com", Role: role, Active: true},
	}
	require.NoError(w.t, w.store.CreateUser(w.t.Context(), &user))
	token, _ := w.keys.IssueSession(user.ID, 0, time.Now())
	return &person{Actor: manage.Actor{User: user}, w: w, cookies: map[string]string{"__Host-" + sessionCookie: token}}
}

func (w *world) newMember(name, teamID string, role models.TeamRole) *person {
	p := w.newPerson(name, models.RoleUser)
	_, err := w.manage.SetMember(w.t.Context(), w.admin.Actor, teamID, p.ID, patch(object{"role": role}))
	require.NoError(w.t, err)
	return p
}

func (w *world) anonymous() *person { return &person{w: w, cookies: map[string]string{}} }

func (w *world) endpoint(name string) manage.Endpoint {
	e, err := w.manage.CreateEndpoint(w.t.Context(), w.admin.Actor, w.team.ID, patch(object{"name": name, "preset": "autoswe", "answerWithinMs": 0}))
	require.NoError(w.t, err)
	return e
}

func (w *world) template() manage.Template {
	t, err := w.manage.CreateTemplate(w.t.Context(), w.admin.Actor, patch(object{
		"name": "Remediate", "teamId": w.team.ID, "kind": "workflow", "workflowType": "Remediate", "taskQueue": "ops",
		"inputSchema": json.RawMessage(`{"type": "object", "properties": {
			"summary": {"type": "string"}, "note": {"type": "string"}, "blank": {"type": "string"}, "level": {"enum": ["soft", "hard", 3]},
			"dry": {"type": "boolean"}, "count": {"type": "integer"}, "hosts": {"type": "array"}}}`),
	}))
	require.NoError(w.t, err)
	return t
}

// automation takes an automation's JSON, in which ENDPOINT and TEMPLATE stand for their ids.
func (w *world) automation(e manage.Endpoint, spec string) models.Automation {
	spec = strings.NewReplacer("ENDPOINT", e.ID, "TEMPLATE", w.template().ID).Replace(spec)
	a, err := w.manage.CreateAutomation(w.t.Context(), w.admin.Actor, w.team.ID, []byte(spec))
	require.NoError(w.t, err)
	return a
}

const onEveryEvent = `{"name": "Every event", "templateId": "TEMPLATE", "filters": {"endpointId": "ENDPOINT", "eventTypes": ["*"]}}`

// send posts an event, signed with key.
func (w *world) send(e manage.Endpoint, key string, event object) (receive.Reply, error) {
	signer, err := signature.New(e.Config)
	require.NoError(w.t, err)
	body, header := encode(event), http.Header{}
	require.NoError(w.t, signer.Sign(header, body, time.Now(), key))
	return w.receiver.Receive(w.t.Context(), receive.Call{
		EndpointID: e.ID, Client: netip.MustParseAddr("192.0.2.1"), Header: header, Body: strings.NewReader(string(body)), Length: int64(len(body)),
		RequestID: func() string { return "test" },
	})
}

// decide sends an event and has the ledger decide it.
func (w *world) decide(e manage.Endpoint, event object) models.Decision {
	reply, err := w.send(e, e.Secret, event)
	require.NoError(w.t, err)
	d, err := w.store.LiveDecision(w.t.Context(), models.Ticket(e.ID, reply.Answer.EventID))
	require.NoError(w.t, err)
	d, err = w.ledger.Decide(w.t.Context(), d.ID)
	require.NoError(w.t, err)
	if d.Outcome == models.Starting {
		require.NoError(w.t, w.ledger.Started(w.t.Context(), d))
	}
	return d
}

// person is a browser without scripts.
type person struct {
	manage.Actor
	w       *world
	cookies map[string]string
}

func (p *person) do(r *http.Request) reply {
	for name, value := range p.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	recorder := httptest.NewRecorder()
	p.w.handler.ServeHTTP(recorder, r)
	for _, line := range recorder.Header().Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		require.NoError(p.w.t, err)
		if p.cookies[cookie.Name] = cookie.Value; cookie.MaxAge < 0 {
			delete(p.cookies, cookie.Name)
		}
	}
	return reply{recorder, p}
}

func (p *person) get(target string) reply {
	return p.do(httptest.NewRequestWithContext(p.w.t.Context(), http.MethodGet, target, nil))
}

func (p *person) request(target string, form url.Values) *http.Request {
	r := httptest.NewRequestWithContext(p.w.t.Context(), http.MethodPost, target, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Sec-Fetch-Site", "same-origin")
	return r
}

func (p *person) csrf() string { return p.w.keys.CSRF(p.cookies["__Host-"+sessionCookie]) }

// post sends names and values in turn, with the session's token.
func (p *person) post(target string, pairs ...string) reply {
	return p.do(p.request(target, set(url.Values{"csrf": {p.csrf()}}, pairs)))
}

func set(values url.Values, pairs []string) url.Values {
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}
