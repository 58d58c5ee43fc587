package models

import (
	"slices"
	"strings"
)

// Outcome is where a decision stands.
type Outcome string

// The outcomes of a decision that Sluice still has to finish.
const (
	Pending  Outcome = "PENDING"
	Queued   Outcome = "QUEUED"
	Starting Outcome = "STARTING"
)

// The final outcomes.
const (
	Started                Outcome = "STARTED"
	RunSignalled           Outcome = "RUN_SIGNALLED"
	RunCancelled           Outcome = "RUN_CANCELLED"
	FailedToStart          Outcome = "FAILED_TO_START"
	SuppressedPrecondition Outcome = "SUPPRESSED_PRECONDITION"
	SuppressedResolved     Outcome = "SUPPRESSED_RESOLVED"
	SuppressedBudget       Outcome = "SUPPRESSED_BUDGET"
	SuppressedSameSubject  Outcome = "SUPPRESSED_SAME_SUBJECT"
	SuppressedCooldown     Outcome = "SUPPRESSED_COOLDOWN"
	SuppressedInFlight     Outcome = "SUPPRESSED_IN_FLIGHT"
	SuppressedDailyCap     Outcome = "SUPPRESSED_DAILY_CAP"
	SuppressedSuperseded   Outcome = "SUPPRESSED_SUPERSEDED"
	SuppressedNoRun        Outcome = "SUPPRESSED_NO_RUN"
)

// Outcomes lists every outcome.
func Outcomes() []Outcome {
	return []Outcome{
		Pending, Queued, Starting, Started, RunSignalled, RunCancelled, FailedToStart,
		SuppressedPrecondition, SuppressedResolved, SuppressedBudget, SuppressedSameSubject, SuppressedCooldown,
		SuppressedInFlight, SuppressedDailyCap, SuppressedSuperseded, SuppressedNoRun,
	}
}

// Suppressed reports whether a guard stopped the event.
func (o Outcome) Suppressed() bool { return strings.HasPrefix(string(o), "SUPPRESSED_") }

// Retryable reports whether the event ended with nothing done, so that it can be decided again.
func (o Outcome) Retryable() bool { return o.Suppressed() || o == FailedToStart }

// RetryableOutcomes lists the outcomes that can be decided again, and that retention prunes.
func RetryableOutcomes() []Outcome {
	return slices.DeleteFunc(Outcomes(), func(o Outcome) bool { return !o.Retryable() })
}

// Answerable reports whether a sender can be told the outcome.
func (o Outcome) Answerable() bool { return o != Pending && o != Starting }

// RunStatus is where a run stands. It is empty for a decision that started none.
type RunStatus string

// The statuses of a run.
const (
	StatusRunning          RunStatus = "RUNNING"
	StatusNoWorker         RunStatus = "NO_WORKER"
	StatusAwaitingApproval RunStatus = "AWAITING_APPROVAL"
	StatusCompleted        RunStatus = "COMPLETED"
	StatusFailed           RunStatus = "FAILED"
	StatusCancelled        RunStatus = "CANCELLED"
	StatusTimedOut         RunStatus = "TIMED_OUT"
)

// RunStatuses lists every status.
func RunStatuses() []RunStatus {
	return []RunStatus{
		StatusRunning, StatusNoWorker, StatusAwaitingApproval,
		StatusCompleted, StatusFailed, StatusCancelled, StatusTimedOut,
	}
}

// EndedBadly reports whether the run can be rerun.
func (s RunStatus) EndedBadly() bool {
	return s == StatusFailed || s == StatusCancelled || s == StatusTimedOut
}

// Ended reports whether the run is over.
func (s RunStatus) Ended() bool { return s == StatusCompleted || s.EndedBadly() }
