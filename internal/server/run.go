package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// temporalHeadStart lets a Temporal that is there be found before the first call is. One that is down is not waited for.
	temporalHeadStart = time.Second
	// drainTimeout covers the longest wait that an endpoint can ask for.
	drainTimeout = 65 * time.Second
)

// Run serves on listener until ctx ends. It then finishes the calls in progress, which need
// the workers, and only after them stops everything else.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	defer s.temporal.Close()
	// Activities that finish while the workers stop still count their outcomes.
	defer background(ctx, s.temporal.Monitor, func(ctx context.Context) { s.tally.Run(ctx, s.cfg.Log) })()
	defer s.dispatcher.Close()
	defer background(ctx, s.jobs()...)()

	select {
	case <-s.temporal.Up():
		s.temporal.Prepare(ctx)
	case <-time.After(temporalHeadStart):
	}
	return serveHTTP(ctx, listener, s.handler, s.cfg.Log)
}

func (s *Server) jobs() (jobs []func(context.Context)) {
	for _, w := range s.workers {
		jobs = append(jobs, func(ctx context.Context) { w.Run(ctx, s.temporal, s.cfg.Log) })
	}
	if s.decides() {
		jobs = append(jobs, s.dispatcher.Reconcile)
	}
	if s.metrics != nil {
		jobs = append(jobs, s.serveMetrics)
	}
	return jobs
}

// serveMetrics waits for nobody when it stops: a profile can take minutes.
func (s *Server) serveMetrics(ctx context.Context) {
	web := &http.Server{Handler: s.metrics.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	if err := web.Serve(s.cfg.Metrics); ctx.Err() == nil {
		s.cfg.Log.ErrorContext(ctx, "metrics are served no more", "error", err)
	}
}

// background runs jobs until stop is called, whatever becomes of ctx. stop waits for them.
func background(ctx context.Context, jobs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { job(ctx) })
	}
	return func() { cancel(); running.Wait() }
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	web := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		// The handler sets each body's own deadline, by its size.
		WriteTimeout:   2 * time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := web.Shutdown(drain); err != nil {
		log.WarnContext(ctx, "some calls did not finish before shutdown", "error", err)
		return web.Close()
	}
	return nil
}
