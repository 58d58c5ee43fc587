package backtest

import (
	"time"

	"sluice/models"
)

// firstRunLength is how long a run that never happened lasts while no recorded run says better.
const firstRunLength = time.Minute

type run struct {
	models.Prior
	scope      string
	own, ended bool
	// winding marks a run whose end already reflects its being cancelled.
	winding bool
}

func (r *run) prior() *models.Prior {
	if r == nil {
		return nil
	}
	return &r.Prior
}

// runs are those started in the replay, indexed for each question that the guards ask.
type runs struct {
	lastForSubject, lastInScope map[string]*run
	openForSubject, openInScope openRuns
	own                         []*run
	ownOpen                     int

	// spent and recordedSpent are the endpoint's charges by month, in the replay and in fact.
	spent, recordedSpent map[string]int64
	meanLength           time.Duration
	measured             int
}

func newRuns() runs {
	return runs{
		lastForSubject: map[string]*run{}, lastInScope: map[string]*run{},
		openForSubject: openRuns{}, openInScope: openRuns{},
		spent: map[string]int64{}, recordedSpent: map[string]int64{},
	}
}

func (rs *runs) start(e *entry, at time.Time, costCents int64) *run {
	r := &run{Prior: models.Prior{ID: e.change.DecisionID, StartedAt: &at}, scope: e.scope, own: e.own}
	rs.lastForSubject[e.subject], rs.lastInScope[e.scope] = r, r
	rs.openForSubject[e.subject] = append(rs.openForSubject[e.subject], r)
	rs.openInScope[e.scope] = append(rs.openInScope[e.scope], r)
	if r.own {
		rs.own = append(rs.own, r)
		rs.ownOpen++
	}
	rs.spent[models.Month(at)] += costCents
	return r
}

// end reports whether the run was still open.
func (rs *runs) end(r *run) bool {
	if r.ended {
		return false
	}
	if r.ended = true; r.own {
		rs.ownOpen--
	}
	return true
}

// observe learns from a run that really happened.
func (rs *runs) observe(was recordedRun) {
	if was.startedAt == nil {
		return
	}
	rs.recordedSpent[models.Month(*was.startedAt)] += was.costCents
	if was.endedAt != nil {
		rs.measured++
		rs.meanLength += (was.endedAt.Sub(*was.startedAt) - rs.meanLength) / time.Duration(rs.measured)
	}
}

func (rs *runs) usualLength() time.Duration {
	if rs.measured == 0 {
		return firstRunLength
	}
	return rs.meanLength
}

// openRuns lists runs by a key in the order they started. Ended ones are dropped as they are met.
type openRuns map[string][]*run

func (o openRuns) last(key string) *run {
	for list := o[key]; len(list) > 0; list = o[key] {
		if last := list[len(list)-1]; !last.ended {
			return last
		}
		o[key] = list[:len(list)-1]
	}
	return nil
}
