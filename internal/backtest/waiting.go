package backtest

import (
	"cmp"
	"slices"

	"sluice/models"
)

// waiting holds the events that wait to start, in each of the lines that the guards ask about.
type waiting struct {
	bySubject, byScope map[string]line
	// The other lines hold only the events that are replayed.
	ownInScope    map[string]line
	own, forLimit line

	sleepers map[cause][]sleeper
}

// cause is what an event sleeps until: the leaving of the event it is behind, or the end of a run.
type cause struct {
	behind, scope string
	concurrency   bool
}

// sleeper is an event as it was left by its ruling number since.
type sleeper struct {
	*entry
	since int
}

func newWaiting() waiting {
	return waiting{
		bySubject: map[string]line{}, byScope: map[string]line{}, ownInScope: map[string]line{},
		sleepers: map[cause][]sleeper{},
	}
}

func (w *waiting) sleep(until cause, s sleeper) { w.sleepers[until] = append(w.sleepers[until], s) }

// put adds an event to its lines, or changes what holds it.
func (w *waiting) put(e *entry, hold models.Hold) {
	e.waits, e.hold = true, hold
	w.update(e)
}

func (w *waiting) remove(e *entry) {
	e.waits = false
	w.update(e)
}

func (w *waiting) update(e *entry) {
	w.bySubject[e.subject] = w.bySubject[e.subject].with(e, e.waits)
	w.byScope[e.scope] = w.byScope[e.scope].with(e, e.waits)
	if e.replayed() {
		w.ownInScope[e.scope] = w.ownInScope[e.scope].with(e, e.waits)
		w.own = w.own.with(e, e.waits)
		w.forLimit = w.forLimit.with(e, e.waits && e.hold.AutomationWide())
	}
}

// line is events in the order they arrived.
type line []*entry

func (l line) place(e *entry) (int, bool) {
	return slices.BinarySearchFunc(l, e.seq, func(other *entry, seq int64) int { return cmp.Compare(other.seq, seq) })
}

// with returns the line with e in it or not. Events mostly join at the back and leave at the front,
// and neither moves the others.
func (l line) with(e *entry, member bool) line {
	switch at, found := l.place(e); {
	case found == member:
		return l
	case member:
		return slices.Insert(l, at, e)
	case at < len(l)/2:
		copy(l[1:], l[:at])
		return l[1:]
	default:
		return slices.Delete(l, at, at+1)
	}
}

// ahead returns the nearest event before e, leaving out those that e displaces.
func (l line) ahead(e *entry, displacing bool) *models.Prior {
	at, _ := l.place(e)
	for _, other := range slices.Backward(l[:at]) {
		if !displacing || !other.own || other.scope != e.scope {
			return other.prior()
		}
	}
	return nil
}

func (e *entry) prior() *models.Prior { return &models.Prior{ID: e.change.DecisionID, Hold: e.hold} }
