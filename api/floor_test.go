package api

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

var methods = []string{
	http.MethodPost, http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions, "post",
}

// misspellings returns a path's segments with each kind of mistake made at each place.
func misspellings(path []string) [][]string {
	all := [][]string{path, slices.Concat(path[:2], []string{"environments", "t"}, path[2:])}
	for i, segment := range path {
		encoded := fmt.Sprintf("%%%02X", segment[0]) + segment[1:]
		for _, instead := range [][]string{
			{},
			{""},
			{"", segment},
			{segment, ""},
			{segment, "", ""},
			{segment, segment},
			{strings.ToUpper(segment)},
			{encoded},
			{encoded + `"`},
			{url.PathEscape(encoded)},
			{segment + "%2F"},
			{segment + "%00"},
			{segment + "%FF"},
			{segment + ";a"},
			{".", segment},
			{"x", "..", segment},
			{"%2e%2e"},
		} {
			all = append(all, slices.Concat(path[:i], instead, path[i+1:]))
		}
		if i > 0 {
			all = append(all, slices.Concat(path[:i-1], []string{path[i-1] + "%2F" + segment}, path[i+1:]))
		}
	}
	return all
}

// fits is the documented reading of a path, written without the router: * is any segment that is not empty.
func fits(target, pattern string) bool {
	return slices.EqualFunc(strings.Split(strings.TrimSuffix(target, "/"), "/"), strings.Split(Prefix+pattern, "/"),
		func(got, want string) bool { return got == want || want == "*" && got != "" })
}

func TestOnlyTheExactDoorsAreOpen(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.lead.patch(tm.endpointPath(), object{"hook": object{"flowName": "deploy", "hookId": "h1"}}).ok()
		reached := 0
		for _, seed := range []string{
			"/automation/hooks/deploy/h1", "/environments/" + tm.id + "/automation/hooks/deploy/h1",
			"/webhooks/events/" + tm.endpoint, "/auth/login", tm.endpointPath(),
			// A bare quote makes net/url forget how the rest of the path was escaped.
			`/automation/hooks/deploy/h"1`,
		} {
			for _, segments := range misspellings(strings.Split(Prefix+seed, "/")[1:]) {
				for _, method := range methods {
					target := "/" + strings.Join(segments, "/")
					got := w.do(httptest.NewRequestWithContext(t.Context(), method, target, strings.NewReader("{}")))
					code, post := decode[failure](got).Cause.Code, method == http.MethodPost

					switch {
					case post && (fits(target, "/automation/hooks/*/*") || fits(target, "/environments/*/automation/hooks/*/*")):
						got.fails(http.StatusUnauthorized, models.CodeHookRefused)
						reached++
					case post && fits(target, "/webhooks/events/*"):
						require.Contains(t, []models.Code{models.CodeSignatureInvalid, models.CodeEndpointNotFound}, code, got.to)
					case post && fits(target, "/auth/login"):
						got.invalid("email")
					case strings.HasPrefix(target, Prefix+"/"):
						got.fails(http.StatusUnauthorized, models.CodeUnauthenticated)
					default:
						require.Contains(t, []models.Code{models.CodeUnauthenticated, models.CodeNotFound}, code, got.to)
					}
				}
			}
		}
		require.Greater(t, reached, 20)
	})
}

func TestATokenShowsThatARouteIsUnknownExceptNearTheHookDoor(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, target := range []string{"", "/", "/nothing", "/Users", "/%75sers", "//users", "/users//", "/teams//members", "/users/%00", "/users/%FF", "/auth/login"} {
			w.anonymous.get(target).fails(http.StatusUnauthorized, models.CodeUnauthenticated)
			w.admin.get(target).fails(http.StatusNotFound, models.CodeNotFound)
		}
		w.admin.get("/users/").ok()
		w.admin.get(fmt.Sprintf("/users/%%%02X%s", w.admin.id[0], w.admin.id[1:])).ok()

		for _, target := range []string{
			"/automation", "/automation/hooks/a", "/automation/hooks/a/b/c", "/automation/hooks//b", "/Automation/hooks/a/b",
			"/%61utomation/hooks/a/b", "/environments//automation/hooks/a/b", "/environments/t/environments/t/automation/hooks/a/b",
		} {
			w.admin.post(target, nil).fails(http.StatusUnauthorized, models.CodeUnauthenticated)
		}
		got := w.admin.get("/automation/hooks/a/b")
		got.fails(http.StatusUnauthorized, models.CodeUnauthenticated)
		require.Equal(t, "Bearer", got.header.Get("Www-Authenticate"))
	})
}

func TestEveryRefusalAtTheHookDoorIsTheSame(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.lead.patch(tm.endpointPath(), object{"hook": object{"flowName": "deploy", "hookId": "h1"}}).ok()
		const door, body, header = "/automation/hooks/deploy/h1", `{"type":"noise"}`, "X-AutoSwe-Signature"
		now := time.Now()
		malformed := w.anonymous.request(http.MethodPost, door, body)
		malformed.Header.Set(header, "nonsense")

		want := w.anonymous.post(door, body)
		want.fails(http.StatusUnauthorized, models.CodeHookRefused)
		for name, r := range map[string]*http.Request{
			"unknown flow":                           w.signed("/automation/hooks/other/h1", endpointSecret, body, now),
			"wrong hook id":                          w.signed("/automation/hooks/deploy/h2", endpointSecret, body, now),
			"wrong team":                             w.signed("/environments/"+tm.org+door, endpointSecret, body, now),
			"stale":                                  w.signed(door, endpointSecret, body, now.Add(-time.Hour)),
			"wrong secret":                           w.signed(door, "another-secret-altogether", body, now),
			"malformed":                              malformed,
			"a lead's token in place of a signature": tm.lead.request(http.MethodPost, door, body),
		} {
			got := w.do(r)
			require.Equal(t, []any{want.status, want.header, want.body}, []any{got.status, got.header, got.body}, name)
		}

		for _, target := range []string{door, door + "/", "/environments/" + tm.id + door} {
			r := w.signed(target, endpointSecret, body, now)
			r.Header.Set("Authorization", "Bearer not-a-token")
			w.do(r).is(http.StatusAccepted).has(`{"accepted": true, "ignored": true}`)
		}
	})
}

func TestAParameterIsDecodedOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		shown := tm.lead.patch(tm.endpointPath(), object{"hook": object{"flowName": "a/b+é %41", "hookId": "%25"}}).ok()
		door := strings.TrimPrefix(shown.text("hookUrl"), "https://sluice.example.com"+Prefix)
		require.Equal(t, "/automation/hooks/a%2Fb+%C3%A9%20%2541/%2525", door)
		w.do(w.signed(door, endpointSecret, "{}", time.Now())).is(http.StatusAccepted)
		w.do(w.signed(strings.Replace(door, "%2525", "%252525", 1), endpointSecret, "{}", time.Now())).is(http.StatusUnauthorized)
	})
}

func TestAProcessSaysWhichRoleItLacks(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(func(d *Deps) { d.Receiver = nil })
		for _, door := range []string{"/webhooks/events/e", "/automation/hooks/a/b", "/environments/t/automation/hooks/a/b"} {
			require.Contains(t, w.anonymous.post(door, "{}").fails(http.StatusNotImplemented, models.CodeNotImplemented).Message, "receiver")
			w.anonymous.get(door).is(http.StatusUnauthorized)
		}

		w.serve(func(d *Deps) { d.Admin = false })
		w.anonymous.get("/users").is(http.StatusUnauthorized)
		require.Contains(t, w.admin.get("/users").fails(http.StatusNotImplemented, models.CodeNotImplemented).Message, "admin")
		w.anonymous.post("/auth/login", object{"email": w.admin.email, "password": password}).is(http.StatusNotImplemented)
	})
}

func TestAMalformedEscapeGetsTheServersOwn400(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		server := httptest.NewServer(w.handler)
		defer server.Close()
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		_, err = fmt.Fprintf(conn, "POST %s/automation/hooks/%%zz/b HTTP/1.1\r\nHost: sluice\r\n\r\n", Prefix)
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, http.StatusBadRequest, response.StatusCode)
	})
}
