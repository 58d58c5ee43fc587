// Package dispatch gets unfinished rows their decision workflows: at once for a caller who is waiting,
// and through the reconciler for all the rest.
package dispatch

import (
	"context"
	"log/slog"
	"sync"

	"sluice/internal/ledger"
	"sluice/internal/runs"
	"sluice/internal/store"
	"sluice/models"
)

// maxFlights bounds the decision workflows that one process has under way. More would only make each slower:
// the rest wait on disk, where waiting is free.
const maxFlights = 64

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	store    *store.Store
	ledger   *ledger.Ledger
	temporal *runs.Temporal
	log      *slog.Logger

	// life outlasts any caller: a sender that hangs up cancels nothing.
	life  context.Context
	end   context.CancelFunc
	slots chan struct{}

	mu      sync.Mutex
	flights map[string]*flight
	flying  sync.WaitGroup
}

// New returns a Dispatcher that listens to l.
func New(s *store.Store, l *ledger.Ledger, t *runs.Temporal, log *slog.Logger) *Dispatcher {
	d := &Dispatcher{store: s, ledger: l, temporal: t, log: log, slots: make(chan struct{}, maxFlights), flights: map[string]*flight{}}
	d.life, d.end = context.WithCancel(context.Background())
	l.Listen(ledger.Listener{Decided: d.land})
	return d
}

// Close stops waiting for the workflows under way. Call it when nothing else uses the Dispatcher.
func (d *Dispatcher) Close() {
	d.end()
	d.flying.Wait()
}

// Nudge has the reconciler look for work now.
func (d *Dispatcher) Nudge() { d.ledger.Nudge() }

// Refresh returns a decision with its run's status as Temporal has it now, or as last recorded if Temporal does not answer.
func (d *Dispatcher) Refresh(ctx context.Context, decision models.Decision) (models.Decision, error) {
	if decision.Outcome != models.Started || !decision.InFlight() || !d.temporal.Healthy() {
		return decision, nil
	}
	if err := d.ledger.Refresh(ctx, []models.Decision{decision}); err != nil {
		return decision, err
	}
	return d.store.Decision(ctx, decision.ID)
}
