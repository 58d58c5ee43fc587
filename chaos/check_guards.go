package main

import (
	"slices"
	"time"
)

// checkGuards judges by Temporal's runs and Temporal's clock, and not by what the ledger says of itself.
// lanes holds the events that the ledger has.
func (e evidence) checkGuards(f findings, lanes map[lane][]*story) {
	for _, l := range []lane{laneFree, laneSteps, laneQueue, laneLimit} {
		expectRuns(f, string(l), lanes[l], len(lanes[l]))
	}
	expectRuns(f, "the daily cap", lanes[laneCap], e.limits.perDay)
	for subject, stories := range groupBy(lanes[laneSubject], func(s *story) string { return s.Subject }) {
		expectRuns(f, subject, stories, 1)
	}

	paid := slices.Concat(lanes[laneBudgetA], lanes[laneBudgetB])
	expectRuns(f, "the budget", paid, int(e.limits.budgetCents/runCostCents))
	if cost := int64(len(runsOf(paid))) * runCostCents; cost != e.spentCents {
		f.add(disagreement, "the runs cost %d cents, and %d were charged", cost, e.spentCents)
	}

	if most := mostAtOnce(runsOf(lanes[laneLimit])); most > e.limits.concurrent {
		f.add(overrun, "%d runs were open at once under a limit of %d", most, e.limits.concurrent)
	}
	for scope, stories := range groupBy(lanes[laneQueue], func(s *story) string { return s.Scope }) {
		if most := mostAtOnce(runsOf(stories)); most > 1 {
			f.add(overrun, "%d runs were open at once in %s", most, scope)
		}
		checkOrder(f, stories)
	}
}

// expectRuns wants as many runs as the guard allows: no more, and no fewer while there are events.
func expectRuns(f findings, guard string, stories []*story, allowed int) {
	switch got, want := len(runsOf(stories)), min(allowed, len(stories)); {
	case got > want:
		f.add(overrun, "%s allows %d runs, and %d started", guard, want, got)
	case got < want:
		f.add(wronglyHeld, "%s allows %d runs, and %d started", guard, want, got)
	}
}

// checkOrder knows the order of two events only where one was accepted before the other was sent.
func checkOrder(f findings, line []*story) {
	for _, first := range line {
		accepted := first.acceptedAt()
		for _, second := range line {
			known := !accepted.IsZero() && accepted.Before(second.firstSentAt())
			if known && len(first.runs) > 0 && len(second.runs) > 0 && second.runs[0].started.Before(first.runs[0].started) {
				f.add(outOfOrder, "%s ran before %s", second.ID, first.ID)
			}
		}
	}
}

func mostAtOnce(runs []execution) (most int) {
	openAt := func(moment time.Time) (open int) {
		for _, run := range runs {
			if !run.started.After(moment) && (run.closed.IsZero() || run.closed.After(moment)) {
				open++
			}
		}
		return open
	}
	for _, run := range runs {
		most = max(most, openAt(run.started))
	}
	return most
}

func runsOf(stories []*story) (runs []execution) {
	for _, s := range stories {
		runs = append(runs, s.runs...)
	}
	return runs
}

func groupBy(stories []*story, key func(*story) string) map[string][]*story {
	groups := map[string][]*story{}
	for _, s := range stories {
		groups[key(s)] = append(groups[key(s)], s)
	}
	return groups
}
