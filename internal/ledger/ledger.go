// Package ledger moves decisions through their states. It knows nothing of HTTP or Temporal.
//
//	PENDING ─┬─> STARTING ─┬─> STARTED, RUN_SIGNALLED
//	  │  ▲   │             └─> FAILED_TO_START, SUPPRESSED_NO_RUN
//	  ▼  │   └─> SUPPRESSED_*, FAILED_TO_START, RUN_CANCELLED
//	QUEUED: is decided like a PENDING row each time it is woken
//
// Whatever a guard reads is written under the endpoint's lock, so guards hold across replicas.
package ledger

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"sluice/internal/catalog"
	"sluice/internal/store"
	"sluice/models"
)

// Observer reports where a started run stands.
type Observer interface {
	Observe(ctx context.Context, run models.Decision) (models.Observation, error)
}

// Listener hears of what this process has committed. Its functions must not block. Either may be nil.
type Listener struct {
	// Decided is called with a row that has reached a final outcome or has been queued.
	Decided func(d models.Decision)
	// RunEnded is called with a run that has been recorded as over.
	RunEnded func(run models.Decision)
}

// Ledger is safe for concurrent use.
type Ledger struct {
	store     *store.Store
	catalog   *catalog.Catalog
	observer  Observer
	listeners []Listener
	work      chan struct{}
	now       func() time.Time

	lookups batcher[string, models.Standing]
	inserts batcher[models.Decision, models.Standing]
	passes  singleflight.Group
	// crowdedAt is when a burst or a bulk retry last wrote events, in Unix nanoseconds.
	crowdedAt atomic.Int64
}

// New returns a Ledger.
func New(s *store.Store, c *catalog.Catalog, observer Observer) *Ledger {
	l := &Ledger{store: s, catalog: c, observer: observer, work: make(chan struct{}, 1), now: models.Now}
	l.lookups.run, l.inserts.run = l.lookUp, l.insert
	return l
}

// Listen adds a listener. Call it before the Ledger is used.
func (l *Ledger) Listen(listener Listener) { l.listeners = append(l.listeners, listener) }

// Work receives when this process may have made a row or a run due.
func (l *Ledger) Work() <-chan struct{} { return l.work }

// Nudge makes Work receive.
func (l *Ledger) Nudge() {
	select {
	case l.work <- struct{}{}:
	default:
	}
}

func (l *Ledger) decided(d models.Decision) {
	for _, listener := range l.listeners {
		if listener.Decided != nil {
			listener.Decided(d)
		}
	}
}

func (l *Ledger) runEnded(run models.Decision) {
	for _, listener := range l.listeners {
		if listener.RunEnded != nil {
			listener.RunEnded(run)
		}
	}
}
