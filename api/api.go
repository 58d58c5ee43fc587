// Package api is Sluice's HTTP surface: the two doors that senders post to, the admin API with its
// OpenAPI document, and the health checks. It holds no rules: each route hands over to a use case.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/gin-gonic/gin"

	"sluice/internal/manage"
	"sluice/internal/metrics"
	"sluice/internal/receive"
)

// Prefix is where the doors and the admin API are.
const Prefix = "/api/v1"

// Deps is what the handler serves.
type Deps struct {
	// Manage is needed in every role: it is what tells a valid token.
	Manage *manage.Service
	// Admin says whether this process has the admin role.
	Admin bool
	// Receiver is nil in a process without the receiver role.
	Receiver *receive.Receiver
	// Dashboard gets every path outside the API, with the client's address in RemoteAddr. It may be nil.
	Dashboard http.Handler
	Ready     func(context.Context) Readiness
	// TrustedProxies are the networks whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// Metrics may be nil.
	Metrics *metrics.Metrics
	// Log gets a line for every fault, so it should come from throttle.Log.
	Log     *slog.Logger
	Version string
}

type server struct {
	Deps
	engine *gin.Engine
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns the handler for all of a process's paths.
func New(deps Deps) (http.Handler, error) {
	s := &server{Deps: deps, engine: gin.New()}
	s.engine.RedirectTrailingSlash = false
	s.engine.RemoteIPHeaders = []string{"X-Forwarded-For"}
	proxies := make([]string, len(deps.TrustedProxies))
	for i, network := range deps.TrustedProxies {
		proxies[i] = network.String()
	}
	if err := s.engine.SetTrustedProxies(proxies); err != nil {
		return nil, fmt.Errorf("trusted proxies: %w", err)
	}

	s.engine.Use(s.recoverPanic)
	s.engine.NoRoute(s.unrouted)
	s.serveHealth()
	routes := s.newRoutes()
	routes.register(deps.Manage)
	s.serveDoors(routes.document())
	return s, s.serveDocument(routes.document())
}

// ServeHTTP bounds the time a body may take and routes the request.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		// Only a test's recorder has no deadline to set.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeToRead(r.ContentLength)))
	}
	s.engine.ServeHTTP(w, routable(r))
}

// timeToRead is ten seconds, and one more for each MiB up to the largest body there can be.
func timeToRead(length int64) time.Duration {
	return time.Duration(10+min(max(length, 0)>>20, 25)) * time.Second
}

// clientOf is the peer, or the last address before the trusted proxies in X-Forwarded-For.
func clientOf(c *gin.Context) netip.Addr {
	// What does not parse is the zero address, which is counted like any other.
	addr, _ := netip.ParseAddr(c.ClientIP())
	return addr.Unmap()
}
