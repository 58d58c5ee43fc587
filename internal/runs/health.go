package runs

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/api/workflowservice/v1"
)

const (
	probeEvery   = 500 * time.Millisecond
	probeTimeout = 2 * time.Second
)

type health struct {
	mu sync.Mutex
	// up is closed while Temporal answers.
	up   chan struct{}
	isUp bool
}

// Up returns a channel that is closed if Temporal answered the last probe, or as soon as it does.
func (t *Temporal) Up() <-chan struct{} {
	t.health.mu.Lock()
	defer t.health.mu.Unlock()
	return t.health.up
}

// Healthy reports whether Temporal answered the last probe.
func (t *Temporal) Healthy() bool {
	t.health.mu.Lock()
	defer t.health.mu.Unlock()
	return t.health.isUp
}

// Monitor probes Temporal until ctx ends, and logs each change.
func (t *Temporal) Monitor(ctx context.Context) {
	for first := true; ; first = false {
		err := t.probe(ctx)
		if ctx.Err() != nil {
			return
		}
		switch changed := t.health.set(err == nil); {
		case err != nil && (changed || first):
			t.cfg.Logger.WarnContext(ctx, "Temporal does not answer: events are kept, and decided when it does", "error", err)
		case changed && !first:
			t.cfg.Logger.InfoContext(ctx, "Temporal answers")
		}
		select {
		case <-ctx.Done():
		case <-time.After(probeEvery):
		}
	}
}

// probe describes the namespace, which unlike a health check also needs the credentials and Temporal's own database.
func (t *Temporal) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	ns := t.namespace("")
	_, err := ns.client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: ns.name})
	return err
}

func (h *health) set(up bool) (changed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case up == h.isUp:
		return false
	case up:
		close(h.up)
	default:
		h.up = make(chan struct{})
	}
	h.isUp = up
	return true
}
