package models

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// Hold is what a queued event waits for.
type Hold string

// The holds.
const (
	HoldScope       Hold = "scope"
	HoldCooldown    Hold = "cooldown"
	HoldConcurrency Hold = "concurrency"
	HoldDailyCap    Hold = "daily_cap"
	HoldBudget      Hold = "budget"
	// HoldRun is a signal's: its run has not started yet.
	HoldRun Hold = "run"
)

// Decision is one row of the ledger: an event that an automation selected, and what came of it.
type Decision struct {
	Row
	TeamID       string  `json:"teamId"`
	EndpointID   string  `json:"endpointId"`
	AutomationID string  `json:"automationId"`
	Action       Action  `json:"action"`
	EventID      string  `json:"eventId"`
	TicketID     string  `json:"ticketId"`
	SubjectKey   string  `json:"-"`
	ScopeKey     string  `json:"-"`
	Facts        Facts   `json:"facts" gorm:"serializer:json"`
	Outcome      Outcome `json:"outcome"`
	Reason       string  `json:"reason"`

	BlockedBy *string    `json:"blockedBy" doc:"The decision that stopped or holds this one."`
	LiftsAt   *time.Time `json:"liftsAt"`
	RetriedAt *time.Time `json:"retriedAt" doc:"When a newer decision took this event again."`

	// FirstSeq is the Seq of the event's first row, on the rows that take it again.
	FirstSeq *int64 `json:"-"`
	// Attempt counts the event's runs: a rerun raises it.
	Attempt int `json:"attempt"`
	// Corrections are the inputs that a rerun lays over the payload.
	Corrections Inputs `json:"-" gorm:"serializer:json"`
	// Refused marks a start that Temporal turned down, which a sender is told with a 503.
	Refused bool `json:"-"`

	// DueAt is when an unfinished row next needs its workflow. A queued row with none sleeps until it is woken.
	DueAt *time.Time `json:"-"`
	Hold  Hold       `json:"-"`
	// Behind is the queued row whose leaving wakes this one. The head of a line has none.
	Behind *string `json:"-"`

	Run
}

// Run is the part of a decision that describes its run.
type Run struct {
	WorkflowID string `json:"workflowId" nullable:"true"`
	// Namespace is where the run is. Empty is Sluice's own.
	Namespace   string    `json:"-"`
	RunStatus   RunStatus `json:"runStatus" nullable:"true"`
	TemporalURL string    `json:"temporalUrl" nullable:"true" gorm:"-"`
	Plan        *Plan     `json:"-" gorm:"serializer:json"`
	CostCents   int64     `json:"costCents"`
	// StartedAt is set from the decision to start, and is what makes the row count for the guards.
	StartedAt *time.Time `json:"startedAt"`
	EndedAt   *time.Time `json:"endedAt"`
	Approvals []Approval `json:"approvals,omitempty" gorm:"serializer:json"`

	// WatchAt is when to ask Temporal about the run next.
	WatchAt *time.Time `json:"-"`
	// Awaited means a queued event waits for the run to end, so it is watched closely.
	Awaited bool `json:"-"`
	// CancelDue and VerdictDue are orders that are on disk but have not reached Temporal yet.
	CancelDue   bool       `json:"-"`
	VerdictDue  bool       `json:"-"`
	TerminateAt *time.Time `json:"-"`
}

// InFlight reports whether a run was decided and is not recorded as over.
func (r Run) InFlight() bool { return r.StartedAt != nil && r.EndedAt == nil }

// Arrival is the event's place in line, which taking it again does not change.
func (d Decision) Arrival() int64 {
	if d.FirstSeq != nil {
		return *d.FirstSeq
	}
	return d.Seq
}

// RunWorkflowID is the id that the decision's run has, or would have.
func (d Decision) RunWorkflowID() string {
	id := ticketPrefix + d.AutomationID[:8] + "-" + strings.TrimPrefix(d.TicketID, ticketPrefix)
	if d.Attempt > 1 {
		id += "-" + strconv.Itoa(d.Attempt)
	}
	return id
}

const ticketPrefix = "evt-"

// Ticket names an event across all endpoints. It is the ledger's key and the decision workflow's id.
func Ticket(endpointID, eventID string) string {
	sum := sha256.Sum256([]byte(endpointID + "#" + eventID))
	return ticketPrefix + hex.EncodeToString(sum[:12])
}

// DecisionPath is where the dashboard shows a decision.
func DecisionPath(teamID, decisionID string) string {
	return "/teams/" + teamID + "/decisions/" + decisionID
}

// AutomationWide reports whether the hold stops all of an automation's events, and not one scope's.
func (h Hold) AutomationWide() bool {
	return h == HoldConcurrency || h == HoldDailyCap || h == HoldBudget
}
