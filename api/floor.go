package api

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"sluice/internal/httperr"
	"sluice/internal/manage"
	"sluice/models"
)

// requestTimeout turns a database that has frozen into a 503.
const requestTimeout = time.Minute

var errNoRoute = models.Errorf(models.CodeNotFound, "there is no such route")

// caller is what the admin API knows of a request before its use case runs.
type caller struct {
	// actor is zero at login.
	actor     manage.Actor
	client    netip.Addr
	requestID string
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	who, _ := ctx.Value(callerKey{}).(caller)
	return who
}

// signedIn admits a request with a valid token.
func (s *server) signedIn(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), requestTimeout)
	defer cancel()
	actor, err := s.authenticate(ctx, c.Request)
	if err != nil {
		s.refuse(c, err)
		return
	}
	started := time.Now()
	s.admit(ctx, c, actor)

	level := slog.LevelInfo
	if c.Request.Method == http.MethodGet {
		level = slog.LevelDebug
	}
	s.Log.Log(ctx, level, "admin request", "requestId", requestID(c), "method", c.Request.Method, "route", c.FullPath(),
		"status", c.Writer.Status(), "userId", actor.ID, "duration", time.Since(started))
}

// anyone admits every request.
func (s *server) anyone(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), requestTimeout)
	defer cancel()
	s.admit(ctx, c, manage.Actor{})
}

func (s *server) authenticate(ctx context.Context, r *http.Request) (manage.Actor, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return manage.Actor{}, manage.ErrUnauthenticated
	}
	return s.Manage.Authenticate(ctx, strings.TrimSpace(token))
}

// admit runs the route's handler, if this process serves it and the address can name anything.
func (s *server) admit(ctx context.Context, c *gin.Context, actor manage.Actor) {
	err := checkAddress(c)
	if !s.Admin {
		err = lacksRole("admin")
	}
	if err != nil {
		s.refuse(c, err)
		return
	}
	c.Header("Cache-Control", "no-store")
	c.Header("X-Content-Type-Options", "nosniff")
	// A body is JSON whatever it is called: curl -d calls it a form. A token is never sent by a browser unasked.
	c.Request.Header.Set("Content-Type", "application/json")
	c.Request = c.Request.WithContext(context.WithValue(ctx, callerKey{}, caller{actor, clientOf(c), requestID(c)}))
	c.Next()
}

// checkAddress decodes the path's parameters, and refuses text that PostgreSQL cannot even compare.
func checkAddress(c *gin.Context) error {
	if !decodeParams(c) {
		return errNoRoute
	}
	for _, param := range c.Params {
		if !models.Storable(param.Value) {
			return errNoRoute
		}
	}
	query, err := url.ParseQuery(c.Request.URL.RawQuery)
	if err != nil {
		return models.Invalid("query", "is not URL-encoded")
	}
	for name, values := range query {
		switch {
		case len(values) > 1:
			return models.Invalid(name, "is given more than once")
		case !models.Storable(values[0]):
			return models.Invalid(name, "contains NUL or invalid UTF-8")
		}
	}
	return nil
}

// unrouted sends what no route took to the floor, or to the dashboard if it is not the API's.
func (s *server) unrouted(c *gin.Context) {
	switch path := c.Request.URL.Path; {
	case nearAPI(path):
		s.floor(c)
	case s.Dashboard == nil:
		s.refuse(c, errNoRoute)
	default:
		requestID(c)
		ctx, cancel := context.WithTimeout(c.Request.Context(), requestTimeout)
		defer cancel()
		r := c.Request.WithContext(ctx)
		r.RemoteAddr = netip.AddrPortFrom(clientOf(c), 0).String()
		// gin has 404 ready for a path without a route.
		c.Status(http.StatusOK)
		s.Dashboard.ServeHTTP(c.Writer, r)
		c.Writer.WriteHeaderNow()
	}
}

// floor answers an unknown route. Only a caller with a token learns that it is unknown, and near the
// hook door not even they do: there a token changes nothing.
func (s *server) floor(c *gin.Context) {
	if nearHookDoor(c.Request.URL.Path) {
		s.refuse(c, manage.ErrUnauthenticated)
		return
	}
	ctx, cancel := context.WithTimeout(c.Request.Context(), requestTimeout)
	defer cancel()
	_, err := s.authenticate(ctx, c.Request)
	if err == nil {
		err = errNoRoute
	}
	s.refuse(c, err)
}

func lacksRole(role string) error {
	return models.Errorf(models.CodeNotImplemented, "this process does not have the %s role", role)
}

// requestID ties an answer to its log lines. It is made on first use, so a sender's call, which is
// not logged, does not pay for one.
func requestID(c *gin.Context) string {
	id := c.Writer.Header().Get(httperr.RequestIDHeader)
	if id == "" {
		id = rand.Text()
		c.Header(httperr.RequestIDHeader, id)
	}
	return id
}
