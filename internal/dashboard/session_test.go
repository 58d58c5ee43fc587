package dashboard

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/models"
)

func TestSigningInAndOut(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		p, wanted := w.anonymous(), w.at("/decisions?outcome=STARTED")
		login := p.get(wanted).follow()

		refused := login.submit("editor", "email", w.admin.Email, "password", "a wrong password").is(http.StatusUnauthorized)
		require.Contains(t, refused.text("editor"), "The email or the password is wrong.")
		require.Equal(t, w.admin.Email, refused.values("editor").Get("email"))
		require.NotContains(t, refused.Body.String(), "a wrong password")

		admitted := refused.submit("editor", "password", rightPassword).is(http.StatusSeeOther)
		require.Equal(t, wanted, admitted.location())
		cookie, err := http.ParseSetCookie(admitted.Header().Get("Set-Cookie"))
		require.NoError(t, err)
		require.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, cookie.String())
		admitted.follow()

		p.post("/logout").follow()
		p.get(wanted).is(http.StatusSeeOther)
	})
}

func TestAPasswordChangeEndsOtherSessions(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		elsewhere := w.anonymous()
		elsewhere.post("/login", "email", w.admin.Email, "password", rightPassword).is(http.StatusSeeOther)
		page := w.admin.post("/account", "currentPassword", rightPassword, "newPassword", "another long password").follow()
		require.Contains(t, page.text("main"), "Password changed.")
		require.Contains(t, elsewhere.get("/account").location(), "/login")
	})
}

func TestOnlyTheSitesOwnPathsAreFollowed(t *testing.T) {
	for _, target := range []string{
		"", "https://other.example", "//other.example", `/\other.example`, "/\t/other.example", "/.//other.example",
		"/a/..//other.example", "/%2fother.example", "javascript:alert(1)", "?a", "/a?b\r\nSet-Cookie: c", "///other.example",
	} {
		require.Equal(t, "/", localPath(target), target)
	}
	require.Equal(t, "/teams/a-1/decisions?subject=a%2Fb", localPath("/teams/a-1/decisions?subject=a%2Fb"))

	inWorld(t, func(t *testing.T, w *world) {
		require.Equal(t, "/", w.admin.get("/login?next=//other.example").location())
		require.Equal(t, "/", w.admin.post(w.at("/switch"), "from", "https://other.example").location())
	})
}

func TestForgedFormsAreRefused(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		fill := w.furnish()
		someoneElses := w.newPerson("second", models.RoleAdmin).csrf()
		for _, r := range routes {
			if r.methods == get {
				continue
			}
			path := fill(r.path, w.team.ID)
			crossSite := w.admin.request(path, url.Values{"csrf": {w.admin.csrf()}})
			crossSite.Header.Set("Sec-Fetch-Site", "cross-site")
			w.admin.do(crossSite).is(http.StatusForbidden)

			oldBrowser := w.admin.request(path, url.Values{"csrf": {w.admin.csrf()}})
			oldBrowser.Header.Del("Sec-Fetch-Site")
			oldBrowser.Header.Set("Origin", "https://other.example")
			w.admin.do(oldBrowser).is(http.StatusForbidden)

			if r.audience != anyone {
				w.admin.post(path, "csrf", "").is(http.StatusForbidden)
				w.admin.post(path, "csrf", someoneElses).is(http.StatusForbidden)
			}
		}
	})
}

func TestBadRequestsGetAClearAnswer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.admin.post("/tokens", "name", strings.Repeat("x", maxFormBytes)).is(http.StatusRequestEntityTooLarge)
		for _, path := range []string{"/nowhere", "/teams/%00", w.at("/decisions?endpointId=%ff"), w.at("/decisions/none"), "/static/none.css"} {
			w.admin.get(path).is(http.StatusNotFound)
		}
		for _, query := range []string{"since=yesterday", "outcome=NONE", "cursor=x"} {
			name, _, _ := strings.Cut(query, "=")
			require.Contains(t, strings.ToLower(w.admin.get(w.at("/decisions?"+query)).is(http.StatusBadRequest).text("main")), name+":")
		}
	})
}

func TestANewSecretIsShownOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		created := w.admin.get(w.at("/endpoints/new?preset=autoswe")).submit("editor")
		page := created.location()
		shown := created.follow()
		key := shown.text("secret")
		require.NotContains(t, created.Header().Get("Set-Cookie"), key)
		require.Contains(t, shown.text("command"), `--preset autoswe --secret "`+key+`" --sample `+publicURL)
		require.NotContains(t, w.admin.get(page).Body.String(), key)

		rotated := w.admin.get(page + "/rotate").submit("editor").follow().text("secret")
		list, err := w.manage.ListEndpoints(t.Context(), w.admin.Actor, w.team.ID, manage.Paging{})
		require.NoError(t, err)
		for _, accepted := range []string{key, rotated} {
			_, err = w.send(list.Items[0], accepted, object{"type": "ping"})
			require.NoError(t, err)
		}

		const supplied = "a secret that the sender made"
		require.NotContains(t, w.admin.post(page+"/rotate", "secret", supplied).follow().Body.String(), supplied)
		refused := w.admin.post(page+"/rotate", "secret", supplied+" ").is(http.StatusBadRequest)
		require.Contains(t, refused.text("about-secret"), "white space")
		require.NotContains(t, refused.Body.String(), supplied)

		token := w.admin.post("/tokens", "name", "script").follow().text("secret")
		_, err = w.manage.Authenticate(t.Context(), token)
		require.NoError(t, err)
		require.NotContains(t, w.admin.get("/tokens").Body.String(), token)
	})
}

func TestAPageThatTheDatabaseDoesNotAnswerInTimeIs503(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		late, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		page := w.admin.do(httptest.NewRequestWithContext(late, http.MethodGet, w.at("/decisions"), nil)).is(http.StatusServiceUnavailable)
		require.Equal(t, "1", page.Header().Get("Retry-After"))
		require.Contains(t, page.Body.String(), "The database is not answering")
	})
}
