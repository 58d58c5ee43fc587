package models

import "time"

// Standing is where an event stands in the ledger: all that answering its sender takes.
type Standing struct {
	ID       string
	TicketID string
	Outcome  Outcome
	Attempt  int
	Refused  bool
}

// Standing returns the decision's standing.
func (d Decision) Standing() Standing {
	return Standing{ID: d.ID, TicketID: d.TicketID, Outcome: d.Outcome, Attempt: d.Attempt, Refused: d.Refused}
}

// Open reports whether a redelivery takes the event again. A failed rerun does not count: the event had its run.
func (s Standing) Open() bool { return s.Outcome == FailedToStart && s.Attempt == 1 }

// Undecided reports whether the row is new, or queued and woken.
func (d Decision) Undecided(now time.Time) bool {
	return d.Outcome == Pending || d.Outcome == Queued && d.DueAt != nil && !d.DueAt.After(now)
}

// Settled reports whether the row's workflow has nothing to do for now.
func (d Decision) Settled(now time.Time) bool { return d.Outcome != Starting && !d.Undecided(now) }

// Observation is what Temporal said about a run.
type Observation struct {
	Status  RunStatus
	EndedAt time.Time
	// Reason says how a run ended badly, where Sluice can tell in its own words.
	Reason string
	// CostCents is the cost that the run's result named, if it named one.
	CostCents *int64
}
