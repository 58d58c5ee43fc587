// Package runs is Sluice's side of Temporal: it starts, signals, stops and observes runs.
package runs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"sluice/models"
)

// Config says how to reach Temporal.
type Config struct {
	Options client.Options
	// UIURL is the Temporal UI's address, or empty when there is none to link to.
	UIURL string
	// PublicURL is Sluice's own address, for links from a run back to its decision.
	PublicURL string
	Logger    *slog.Logger
}

// Temporal is safe for concurrent use.
type Temporal struct {
	cfg    Config
	health health
	polled *expirable.LRU[taskQueue, bool]

	mu         sync.Mutex
	namespaces map[string]*namespace
}

type namespace struct {
	name       string
	client     client.Client
	attributes registration
}

// New does not connect: a receiver must start, and keep events, while Temporal is down.
func New(cfg Config) (*Temporal, error) {
	if cfg.Options.Namespace == "" {
		cfg.Options.Namespace = client.DefaultNamespace
	}
	cfg.Options.Logger = sdkLogger{cfg.Logger}
	// gRPC's own backoff would leave a recovered server unused for many seconds.
	redial := backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second}
	cfg.Options.ConnectionOptions.DialOptions = append(cfg.Options.ConnectionOptions.DialOptions,
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: 5 * time.Second}))
	t := &Temporal{
		cfg:        cfg,
		health:     health{up: make(chan struct{})},
		polled:     expirable.NewLRU[taskQueue, bool](1024, nil, pollersFresh),
		namespaces: map[string]*namespace{},
	}
	if _, err := t.open(cfg.Options.Namespace); err != nil {
		return nil, fmt.Errorf("configure the Temporal client: %w", err)
	}
	return t, nil
}

// Client returns the client for a namespace. Empty is Sluice's own.
func (t *Temporal) Client(name string) client.Client { return t.namespace(name).client }

func (t *Temporal) namespace(name string) *namespace {
	ns, err := t.open(t.resolve(name))
	if err != nil {
		// A lazy client fails only on its options, and New has tried those.
		panic(err)
	}
	return ns
}

func (t *Temporal) open(name string) (*namespace, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if ns, ok := t.namespaces[name]; ok {
		return ns, nil
	}
	options := t.cfg.Options
	options.Namespace = name
	c, err := client.NewLazyClient(options)
	if err != nil {
		return nil, err
	}
	t.namespaces[name] = &namespace{name: name, client: c}
	return t.namespaces[name], nil
}

func (t *Temporal) resolve(name string) string {
	if name == "" {
		return t.cfg.Options.Namespace
	}
	return name
}

// Close closes every connection.
func (t *Temporal) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, ns := range t.namespaces {
		ns.client.Close()
	}
}

// URL is the page of a decision's run in the Temporal UI, or "" without a run or a UI.
func (t *Temporal) URL(d models.Decision) string {
	if t.cfg.UIURL == "" || d.WorkflowID == "" {
		return ""
	}
	return strings.TrimRight(t.cfg.UIURL, "/") + "/namespaces/" + url.PathEscape(t.resolve(d.Namespace)) + "/workflows/" + d.WorkflowID
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// gone reports whether the workflow that a call named is closed or unknown.
func gone(err error) bool { return is[*serviceerror.NotFound](err) }

// TimedOut reports whether a call ran out of time. The SDK gives a request only half of what its context has left.
func TimedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || is[*serviceerror.DeadlineExceeded](err)
}

// sdkLogger passes on the SDK's warnings and errors. Its other lines narrate each start and stop.
type sdkLogger struct{ log *slog.Logger }

func (sdkLogger) Debug(string, ...any) {}
func (sdkLogger) Info(string, ...any)  {}

func (l sdkLogger) Warn(msg string, pairs ...any) {
	l.log.Log(context.Background(), slog.LevelWarn, msg, pairs...)
}

func (l sdkLogger) Error(msg string, pairs ...any) {
	l.log.Log(context.Background(), slog.LevelError, msg, pairs...)
}
