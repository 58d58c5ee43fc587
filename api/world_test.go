package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/apptest"
	"sluice/internal/manage"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

const password = "correct horse battery"

var passwordHash = sync.OnceValue(func() string { return secret.HashPassword(password) })

// world is one installation on a real database. Its Temporal is down, so its events stay pending.
type world struct {
	t       *testing.T
	store   *store.Store
	key     secret.Key
	deps    Deps
	handler http.Handler
	log     syncBuffer
	// elapsed is how far the clock has been moved. It stands still otherwise, so no window ends by chance.
	elapsed atomic.Int64
	started time.Time
	names   atomic.Int64

	anonymous, admin user
}

// inWorld runs test on each database.
func inWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		w := emptyWorld(t, db)
		w.admin = w.newUser(models.RoleAdmin)
		test(t, w)
	})
}

func emptyWorld(t *testing.T, db testdb.Target) *world {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: db.URL, Dir: db.Dir})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	w := &world{t: t, store: s, key: secret.NewKey(), started: models.Now()}
	w.anonymous = user{w: w}
	w.start(secret.NewKeyring(w.key))
	return w
}

// start replaces the world's process with a new one on the same database.
func (w *world) start(keys *secret.Keyring) {
	log := slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	deps := manage.Deps{Store: w.store, Keys: keys, PublicURL: "https://sluice.example.com/", Clock: w.now}
	app := apptest.New(w.t, deps, "https://temporal.example.com", log)
	w.deps = Deps{
		Manage: app.Manage, Receiver: app.Receiver,
		Ready: func(ctx context.Context) Readiness { return Readiness{Database: w.store.Ping(ctx) == nil} },
		Admin: true, Log: log, Version: "test",
	}
	w.serve(func(*Deps) {})
}

// serve replaces the handler with one whose dependencies edit has changed.
func (w *world) serve(edit func(*Deps)) {
	deps := w.deps
	edit(&deps)
	var err error
	w.handler, err = New(deps)
	require.NoError(w.t, err)
}

func (w *world) now() time.Time { return w.started.Add(time.Duration(w.elapsed.Load())) }

func (w *world) pass(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) unique(prefix string) string { return fmt.Sprintf("%s-%d", prefix, w.names.Add(1)) }

// user is someone who calls the API.
type user struct {
	w                *world
	id, email, token string
}

// newUser skips the login, whose hash is slow by design.
func (w *world) newUser(role models.PlatformRole) user {
	u := models.User{
		Row: models.NewRow(models.Now()), PasswordHash: passwordHash(),
		UserSpec: models.UserSpec{Email: w.unique("user") + "@example.com", Role: role, Active: true},
	}
	require.NoError(w.t, w.store.CreateUser(w.t.Context(), &u))
	token, _ := secret.NewKeyring(w.key).IssueSession(u.ID, 0, w.now())
	return user{w, u.ID, u.Email, token}
}

func (u user) withToken(token string) user {
	u.token = token
	return u
}

// object is a JSON object in a request or an answer.
type object = map[string]any

// request takes a target below Prefix, and a body that is text or is written as JSON.
func (u user) request(method, target string, body any) *http.Request {
	text, isText := body.(string)
	if !isText && body != nil {
		data, err := json.Marshal(body)
		require.NoError(u.w.t, err)
		text = string(data)
	}
	r := httptest.NewRequestWithContext(u.w.t.Context(), method, Prefix+target, strings.NewReader(text))
	if u.token != "" {
		r.Header.Set("Authorization", "Bearer "+u.token)
	}
	return r
}

func (u user) call(method, target string, body any) reply {
	return u.w.do(u.request(method, target, body))
}

func (u user) get(target string) reply             { return u.call(http.MethodGet, target, nil) }
func (u user) post(target string, body any) reply  { return u.call(http.MethodPost, target, body) }
func (u user) put(target string, body any) reply   { return u.call(http.MethodPut, target, body) }
func (u user) patch(target string, body any) reply { return u.call(http.MethodPatch, target, body) }
func (u user) delete(target string) reply          { return u.call(http.MethodDelete, target, nil) }

func (u user) create(target string, body any) reply {
	u.w.t.Helper()
	return u.post(target, body).is(http.StatusCreated)
}

func (w *world) do(r *http.Request) reply {
	recorder := httptest.NewRecorder()
	w.handler.ServeHTTP(recorder, r)
	return reply{w.t, r.Method + " " + r.RequestURI, recorder.Code, recorder.Header(), recorder.Body.String()}
}

// reply is an answer, with the checks that tests make of one.
type reply struct {
	t      *testing.T
	to     string
	status int
	header http.Header
	body   string
}

func (r reply) is(status int) reply {
	r.t.Helper()
	require.Equal(r.t, status, r.status, "%s: %s", r.to, r.body)
	return r
}

func (r reply) ok() reply {
	r.t.Helper()
	return r.is(http.StatusOK)
}

func (r reply) fails(status int, code models.Code) models.Error {
	r.t.Helper()
	cause := decode[failure](r.is(status)).Cause
	require.NotNil(r.t, cause, "%s: %s", r.to, r.body)
	require.Equal(r.t, code, cause.Code, "%s: %s", r.to, r.body)
	require.NotEmpty(r.t, cause.Message)
	return *cause
}

// invalid checks that the request was refused for one field, and returns what is wrong with it.
func (r reply) invalid(field string) string {
	r.t.Helper()
	fields := r.fails(http.StatusBadRequest, models.CodeInvalidRequest).Fields
	require.Contains(r.t, fields, field, r.to)
	return fields[field]
}

// has checks that the answer has these top-level fields, whatever others it has.
func (r reply) has(fields string) reply {
	r.t.Helper()
	var want object
	require.NoError(r.t, json.Unmarshal([]byte(fields), &want))
	got := decode[object](r)
	for key, value := range want {
		require.Contains(r.t, got, key, "%s: %s", r.to, r.body)
		require.Equal(r.t, value, got[key], "%s in the answer to %s", key, r.to)
	}
	return r
}

func (r reply) text(key string) string {
	r.t.Helper()
	text, _ := decode[object](r)[key].(string)
	return text
}

func (r reply) id() string { return r.text("id") }

// column returns one field of each item of a list.
func (r reply) column(key string) []string {
	r.t.Helper()
	values := []string{}
	for _, item := range decode[manage.List[object]](r.ok()).Items {
		values = append(values, fmt.Sprint(item[key]))
	}
	return values
}

func decode[T any](r reply) T {
	r.t.Helper()
	var v T
	require.NoError(r.t, json.Unmarshal([]byte(r.body), &v), "%s: %s", r.to, r.body)
	return v
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
