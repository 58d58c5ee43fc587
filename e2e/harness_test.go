package e2e

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	sdk "go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"

	"sluice/internal/catalog"
	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/secret"
	"sluice/internal/server"
	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

const (
	adminEmail    = "admin@example.com"
	adminPassword = "correct horse battery"

	// patience is only ever spent by a test that is about to fail.
	patience  = 90 * time.Second
	pollEvery = 25 * time.Millisecond
)

// requestLines would crowd the causes out of a failed test's log.
var requestLines = regexp.MustCompile(`(?m)^.*msg="admin request".*\n`)

// object is a request body.
type object = map[string]any

// app is a Sluice process with an admin, and one team whose switch is on. It has no rate limit, and its steps may call loopback.
type app struct {
	t   *testing.T
	db  testdb.Target
	cfg server.Config
	// log holds everything the process has logged, at every level.
	log *embeddedLog

	url      string
	admin    client.Client
	temporal sdk.Client
	orgID    string
	teamID   string

	stop func()
}

// eachApp runs a test in parallel on both databases.
func eachApp(t *testing.T, test func(t *testing.T, a *app), edits ...func(*server.Config)) {
	t.Helper()
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) { test(t, newApp(t, db, edits...)) })
}

func newApp(t *testing.T, db testdb.Target, edits ...func(*server.Config)) *app {
	t.Helper()
	a := newEmptyApp(t, db, edits...)
	a.orgID = a.create("/organizations", object{"name": "Acme"})
	a.teamID = a.newTeam("Platform", a.orgID)
	return a
}

// newEmptyApp has an admin and nothing else.
func newEmptyApp(t *testing.T, db testdb.Target, edits ...func(*server.Config)) *app {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: db.URL, Dir: db.Dir})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	keys := secret.NewKeyring(secret.NewKey())
	_, err = manage.New(manage.Deps{Store: s, Keys: keys, Catalog: catalog.New(s, keys)}).Bootstrap(t.Context(), adminEmail, adminPassword)
	require.NoError(t, err)

	a := &app{t: t, db: db, log: &embeddedLog{}}
	namespace := newNamespace(t)
	a.temporal = dialNamespace(t, namespace)
	a.cfg = server.Config{
		Store: s, Keys: keys, Roles: server.AllRoles, Retention: 90 * 24 * time.Hour,
		Temporal:      sdk.Options{HostPort: sharedTemporal(t).Address(), Namespace: namespace},
		TemporalUIURL: sharedTemporal(t).UIURL(),
		EgressAllow:   []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		Log:           slog.New(slog.NewTextHandler(a.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the server's log:\n%.8000s", requestLines.ReplaceAllString(a.log.String(), ""))
		}
	})
	for _, edit := range edits {
		edit(&a.cfg)
	}
	a.url, a.stop = serveApp(t, a.cfg, "127.0.0.1:0")
	t.Cleanup(func() { a.stop() })
	a.admin, err = client.Login(t.Context(), a.url, adminEmail, adminPassword)
	require.NoError(t, err)
	return a
}

func newNamespace(t *testing.T) string {
	t.Helper()
	name := "test-" + uuid.NewString()
	require.NoError(t, sharedTemporal(t).EnsureNamespace(t.Context(), name))
	return name
}

func dialNamespace(t *testing.T, namespace string) sdk.Client {
	t.Helper()
	c, err := sdk.DialContext(t.Context(), sdk.Options{
		HostPort: sharedTemporal(t).Address(), Namespace: namespace, Logger: sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func serveApp(t *testing.T, cfg server.Config, address string) (url string, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	url = "http://" + listener.Addr().String()
	cfg.PublicURL = url
	s, err := server.New(cfg)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error, 1)
	go func() { done <- s.Run(ctx, listener) }()
	return url, func() {
		cancel()
		require.NoError(t, <-done)
	}
}

// restart stops the process and starts another at the same address. The edits hold for that one only.
func (a *app) restart(edits ...func(*server.Config)) {
	a.t.Helper()
	a.stop()
	a.stop = func() {}
	cfg := a.cfg
	for _, edit := range edits {
		edit(&cfg)
	}
	_, a.stop = serveApp(a.t, cfg, a.url[len("http://"):])
}

// call is an admin's request that must succeed.
func call[T any](a *app, method, path string, body any) T {
	a.t.Helper()
	answer, err := client.Call[T](a.t.Context(), a.admin, method, path, body)
	require.NoError(a.t, err, "%s %s", method, path)
	return answer
}

// refusal is an admin's request that must fail.
func (a *app) refusal(method, path string, body any) *models.Error {
	a.t.Helper()
	_, err := client.Call[object](a.t.Context(), a.admin, method, path, body)
	var refusal *models.Error
	require.ErrorAs(a.t, err, &refusal, "%s %s", method, path)
	return refusal
}

// create returns the id of what a POST made.
func (a *app) create(path string, body object) string {
	a.t.Helper()
	return call[models.Row](a, http.MethodPost, path, body).ID
}

func (a *app) patch(path string, body object) {
	a.t.Helper()
	call[object](a, http.MethodPatch, path, body)
}

// team is a path under the app's team.
func (a *app) team(path string) string { return "/teams/" + a.teamID + path }

func (a *app) newTeam(name, orgID string) string {
	a.t.Helper()
	id := a.create("/teams", object{"name": name, "organizationId": orgID, "taskQueues": []string{teamQueue}})
	a.setSwitch(id, true)
	return id
}

func (a *app) setSwitch(teamID string, on bool) {
	a.t.Helper()
	call[object](a, http.MethodPut, "/teams/"+teamID+"/settings/"+models.InboundSetting, object{"value": on})
}

// eventually polls on the test's own goroutine, so that done may use require.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); !done(); <-ticker.C {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}
