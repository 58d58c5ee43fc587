package dashboard

import (
	"net/http"
	"net/netip"
	"regexp"
	"time"

	"sluice/internal/manage"
	"sluice/internal/secret"
)

const sessionCookie = "sluice_session"

// cookieName has a browser refuse, over https, a cookie that another host of the domain tries to set.
func (v *visit) cookieName(name string) string {
	if v.secure {
		return "__Host-" + name
	}
	return name
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie removes the cookie when life is negative. Lax lets a link in a chat message open a decision.
func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: v.secure, SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) clearCookie(name string) { v.setCookie(name, "", -time.Second) }

func (v *visit) authenticate() (err error) {
	v.session = v.cookie(sessionCookie)
	v.actor, err = v.Manage.Authenticate(v.ctx, v.session)
	return err
}

func (v *visit) startSession(s manage.Session) {
	v.setCookie(sessionCookie, s.Token, secret.SessionLifetime)
}

var loginFields = []field{
	{Name: "email", Label: "Email", Autocomplete: "username"},
	{Name: "password", Label: "Password", Kind: password, Autocomplete: "current-password"},
}

func (v *visit) login() error {
	next := localPath(v.query("next"))
	if v.actor.ID != "" && !v.posted() {
		return v.redirect(next, flash{})
	}
	v.actor = manage.Actor{}
	return v.edit(editor{
		page: "login", Title: "Sign in", Submit: "Sign in", Sections: []section{{Fields: loginFields}},
		save: func(doc document) error {
			// Callers without an address share one allowance.
			client, _ := netip.ParseAddrPort(v.r.RemoteAddr)
			session, err := v.Manage.Login(v.ctx, client.Addr(), doc.patch())
			if err != nil {
				return err
			}
			v.startSession(session)
			return v.redirect(next, flash{})
		},
	})
}

func (v *visit) logout() error {
	v.clearCookie(sessionCookie)
	return v.redirect("/login", flash{})
}

// ownPath admits only the shape of the dashboard's own addresses. Browsers read //host, /\host and
// several spellings with white space or dot segments as another site.
var ownPath = regexp.MustCompile(`^(/[\w-]+)*/?(\?[!-~]*)?$`)

// localPath returns target if it stays on this site, and else the home page.
func localPath(target string) string {
	if target == "" || target[0] != '/' || !ownPath.MatchString(target) {
		return "/"
	}
	return target
}
