package dispatch

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"sluice/models"
)

const (
	// tick bounds how long work made due by time, or by another replica, goes unnoticed.
	tick = 200 * time.Millisecond
	// The reconciler keeps to a share of the slots, so a backlog leaves room for senders who are waiting.
	backlogFlights = maxFlights / 4
	rowsPerRound   = 128
	// giveWayFor is how long a new row is left waiting while a burst arrives.
	giveWayFor   = 10 * time.Second
	roundTimeout = 30 * time.Second
	expireEvery  = 10 * time.Second

	leaseName = "reconciler"
	leaseTime = 3 * time.Second
)

// reconciler finishes what the ledger has written down. All it does is safe to do twice:
// the lease only keeps replicas from repeating each other's work.
type reconciler struct {
	*Dispatcher
	holder  string
	backlog chan struct{}

	mu        sync.Mutex
	renewedAt time.Time
}

// Reconcile records the runs that have ended and starts the workflows of the rows that can move, until ctx ends.
func (d *Dispatcher) Reconcile(ctx context.Context) {
	r := &reconciler{Dispatcher: d, holder: uuid.NewString(), backlog: make(chan struct{}, backlogFlights)}
	// Each job has its own loop, so that a long backlog does not delay cancellations, nor many runs a waiting event.
	watch, launch := make(chan struct{}, 1), make(chan struct{}, 1)
	var loops sync.WaitGroup
	loops.Go(func() { r.loop(ctx, tick, watch, r.watchRuns) })
	loops.Go(func() { r.loop(ctx, tick, launch, r.launchDue) })
	loops.Go(func() { r.loop(ctx, expireEvery, nil, r.expire) })
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-d.ledger.Work():
			poke(watch)
			poke(launch)
		}
	}
	loops.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = d.store.DropLease(ctx, leaseName, r.holder) // It runs out by itself.
}

func poke(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// loop repeats job at once while it has more to do, and else when poked or after the pause. It logs the first failure of a streak.
func (r *reconciler) loop(ctx context.Context, pause time.Duration, poked <-chan struct{}, job func(context.Context) (more bool, err error)) {
	for failing := false; ; {
		round, cancel := context.WithTimeout(ctx, roundTimeout)
		more, err := job(round)
		cancel()
		if ctx.Err() != nil {
			return
		}
		if err != nil && !failing {
			r.log.WarnContext(ctx, "the reconciler is held up, and keeps trying", "error", err)
		}
		if failing = err != nil; more && !failing {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-poked:
		case <-time.After(pause):
		}
	}
}

// leads takes or renews the lease. It is asked only when there is work, so an idle installation writes nothing.
func (r *reconciler) leads(ctx context.Context) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := models.Now()
	if now.Sub(r.renewedAt) < leaseTime/3 {
		return true, nil
	}
	held, err := r.store.TakeLease(ctx, leaseName, r.holder, now, now.Add(leaseTime))
	if held {
		r.renewedAt = now
	}
	return held, err
}

// dueRows returns the rows that query finds, if Temporal is up and this replica is the one to act on them.
func (r *reconciler) dueRows(ctx context.Context, query func(context.Context, time.Time, int) ([]models.Decision, error)) ([]models.Decision, error) {
	if !r.temporal.Healthy() {
		return nil, nil
	}
	rows, err := query(ctx, models.Now(), rowsPerRound)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	if leads, err := r.leads(ctx); !leads {
		return nil, err
	}
	return rows, nil
}

func (r *reconciler) watchRuns(ctx context.Context) (more bool, err error) {
	runs, err := r.dueRows(ctx, r.store.RunsToWatch)
	if err != nil {
		return false, err
	}
	return len(runs) == rowsPerRound, r.ledger.Watch(ctx, runs, r.temporal.Deliver)
}

func (r *reconciler) launchDue(ctx context.Context) (more bool, err error) {
	// A row that is in flight now may be finished by the time its place in the list is reached.
	underWay, gaveWay := r.underWay(), false
	rows, err := r.dueRows(ctx, r.store.Due)
	for _, row := range rows {
		if underWay[row.ID] {
			continue
		}
		// A sender who is not answered may never send again, but a row on disk can wait. Queued rows have waited already.
		if row.Outcome == models.Pending && time.Since(row.CreatedAt) < giveWayFor && r.ledger.Flooded() {
			gaveWay = true
			continue
		}
		select {
		case <-ctx.Done():
			return false, nil
		case r.backlog <- struct{}{}:
		}
		if leads, err := r.leads(ctx); !leads {
			<-r.backlog
			return false, err
		}
		if _, started := r.launch(ctx, row, func() { <-r.backlog }); !started {
			<-r.backlog
		}
	}
	if gaveWay {
		// Each call of the burst pokes the loop, which would otherwise spin.
		select {
		case <-ctx.Done():
		case <-time.After(tick):
		}
	}
	return len(rows) >= rowsPerRound, err
}

func (r *reconciler) underWay() map[string]bool {
	r.Dispatcher.mu.Lock()
	defer r.Dispatcher.mu.Unlock()
	ids := make(map[string]bool, len(r.flights))
	for id := range r.flights {
		ids[id] = true
	}
	return ids
}

func (r *reconciler) expire(ctx context.Context) (more bool, err error) {
	return false, r.ledger.Expire(ctx, models.Now())
}
