package api

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/httperr"
	"sluice/internal/testdb"
	"sluice/models"
)

// page gets a path outside the API.
func (w *world) page(target string, header http.Header) reply {
	r := httptest.NewRequestWithContext(w.t.Context(), http.MethodGet, target, nil)
	if header != nil {
		r.Header = header
	}
	return w.do(r)
}

func TestTheDashboardGetsOtherPathsAndTheClientsAddress(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.page("/teams", nil).is(http.StatusNotFound)
		echo := http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(rw, r.RemoteAddr+" "+r.URL.Path) })
		forwarded := http.Header{"X-Forwarded-For": {"203.0.113.9, 198.51.100.7", "192.0.2.50"}, "X-Real-Ip": {"203.0.113.10"}}

		w.serve(func(d *Deps) { d.Dashboard = echo })
		require.Equal(t, "192.0.2.1:0 /teams/", w.page("/teams/", forwarded).ok().body)
		require.Equal(t, "192.0.2.1:0 /api/v10", w.page("/api/v10", nil).ok().body)
		for _, nearly := range []string{"//api/v1/users", "/API/v1/users", "/%61pi/v1/users", "/x/../api/v1/users", "/api/v1/../../teams"} {
			w.page(nearly, nil).is(http.StatusUnauthorized)
		}

		w.serve(func(d *Deps) {
			d.Dashboard, d.TrustedProxies = echo, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
		})
		require.Equal(t, "198.51.100.7:0 /", w.page("/", forwarded).ok().body)
	})
}

func TestAPanicIsLoggedWithoutTheRequestsHeaders(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(func(d *Deps) {
			d.Dashboard = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("an internal detail") })
		})
		got := w.page("/", http.Header{"X-Gitlab-Token": {endpointSecret}})
		got.fails(http.StatusInternalServerError, models.CodeInternal)
		require.NotContains(t, got.body, "internal detail")
		require.Contains(t, w.log.String(), "an internal detail")
		require.Contains(t, w.log.String(), "requestId="+got.header.Get(httperr.RequestIDHeader)+" ")
		require.NotContains(t, w.log.String(), endpointSecret)
	})
}

func TestReadinessFollowsTheDatabaseAlone(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.page("/readyz", nil).ok().has(`{"database": true, "temporal": false}`)
		w.serve(func(d *Deps) { d.Ready = func(context.Context) Readiness { return Readiness{Temporal: true} } })
		w.page("/readyz", nil).is(http.StatusServiceUnavailable)
		w.page("/healthz", nil).ok()
	})
}

func TestADatabaseThatIsDownIsA503(t *testing.T) {
	t.Parallel()
	testdb.Postgres(t) // Skips, or fails in CI, where there is no PostgreSQL.
	server, err := testdb.Start(t.Context(), testdb.Options{Durable: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	w := emptyWorld(t, testdb.Target{URL: server.URL("postgres")})
	w.admin = w.newUser(models.RoleAdmin)

	require.NoError(t, server.Kill())
	for _, got := range []reply{
		w.admin.get("/users"),
		w.anonymous.post("/auth/login", object{"email": w.admin.email, "password": password}),
		w.anonymous.post("/webhooks/events/e", "{}"),
	} {
		got.fails(http.StatusServiceUnavailable, models.CodeUnavailable)
		require.NotContains(t, got.body, "127.0.0.1")
		require.NotEmpty(t, got.header.Get("Retry-After"))
	}
	w.anonymous.get("/users").is(http.StatusUnauthorized)

	require.NoError(t, server.Restart(t.Context()))
	w.admin.get("/users").ok()
}

func TestTheOpenAPIDocumentDescribesEveryRoute(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		got := w.page("/openapi.json", nil).ok()
		document := decode[struct {
			Paths map[string]map[string]struct {
				OperationID string
				Security    []object
			}
			Components struct{ Schemas object }
		}](got)

		ids, open := map[string]bool{}, 0
		for _, route := range w.handler.(*server).engine.Routes() {
			if !inAPI(route.Path) {
				continue
			}
			operation := document.Paths[regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}")][strings.ToLower(route.Method)]
			require.NotEmpty(t, operation.OperationID, route.Path)
			require.False(t, ids[operation.OperationID], "%s is used twice", operation.OperationID)
			ids[operation.OperationID] = true
			if operation.Security == nil {
				open++
			}
		}
		require.Equal(t, 4, open, "login and the three doors")
		for _, ref := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllStringSubmatch(got.body, -1) {
			require.Contains(t, document.Components.Schemas, ref[1])
		}
		require.NotContains(t, got.body, "$schema")
		require.NotContains(t, strings.ToLower(got.body), "sealedsecret")
	})
}

func TestWhatTheDocumentRequiresIsRefusedWhenLeftOut(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		document := w.page("/openapi.json", nil).ok()
		type content map[string]struct{ Schema struct{ Required []string } }
		paths := decode[struct {
			Paths map[string]struct {
				Post struct{ RequestBody struct{ Content content } }
			}
		}](document).Paths

		for target, whole := range map[string]object{
			"/users":                          {"email": "lead@example.com", "password": password},
			"/teams":                          {"name": "a", "organizationId": tm.org},
			"/teams/{teamId}/connections":     {"name": "a", "url": "https://git.example.com/a", "defaultBranch": "main"},
			"/teams/{teamId}/event-endpoints": {"name": "a"},
		} {
			required := paths[Prefix+target].Post.RequestBody.Content["application/json"].Schema.Required
			require.Len(t, required, len(whole), target)
			target = strings.Replace(target, "{teamId}", tm.id, 1)
			for _, field := range required {
				partial := maps.Clone(whole)
				delete(partial, field)
				w.admin.post(target, partial).invalid(field)
			}
			w.admin.create(target, whole)
		}
	})
}
