// Package dashboard serves Sluice's web pages. It holds no rule of its own: a form becomes the
// document that the API would have been sent, and package manage authorises, checks and audits it.
package dashboard

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"sluice/internal/manage"
	"sluice/internal/secret"
)

// Deps is what the dashboard works with.
type Deps struct {
	Manage *manage.Service
	Keys   *secret.Keyring
	// PublicURL is where people reach Sluice. With https, cookies are Secure.
	PublicURL string
	Log       *slog.Logger
	Version   string
}

type site struct {
	Deps
	secure  bool
	origins *http.CrossOriginProtection
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// New returns the handler for every path outside the API.
func New(deps Deps) http.Handler {
	s := &site{Deps: deps, secure: strings.HasPrefix(deps.PublicURL, "https://"), origins: http.NewCrossOriginProtection()}
	if public, err := url.Parse(deps.PublicURL); err == nil {
		// For a proxy that rewrites Host. Without a usable URL, an origin must match Host.
		_ = s.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{file}", serveAsset)
	mux.Handle("/", s.handle(anyone, func(*visit) error { return errNoPage }))
	for _, r := range routes {
		for method := range strings.FieldsSeq(r.methods) {
			mux.Handle(method+" "+r.path, s.handle(r.audience, r.serve))
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}
