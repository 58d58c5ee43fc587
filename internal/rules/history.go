package rules

import (
	"time"

	"sluice/models"
)

// History is the endpoint's other decisions as one event sees them: "the subject", "the scope" and
// "the automation" are that event's. The ledger answers from SQL, and a backtest from memory.
// A run counts from the decision to start it, and a waiting event is a queued one that would start a run.
//
// Where displacing is true, the automation's own waiting events in the scope are left out: this event takes their place.
type History interface {
	// Spent is what the organization has been charged this month.
	Spent(organizationID string) int64
	// LaterCancel is a cancel event for the subject that arrived after this event.
	LaterCancel() *models.Prior

	// LastRunForSubject and LastRunInScope are the most recently started runs, ended or not.
	LastRunForSubject() *models.Prior
	LastRunInScope() *models.Prior
	// OpenRunInScope is the most recently started run that is not known to be over.
	OpenRunInScope() *models.Prior
	// NthLastRun is the automation's nth most recent run, if it started after since.
	NthLastRun(n int, since time.Time) *models.Prior
	// NthOpenRun is one of the automation's open runs, if it has n or more.
	NthOpenRun(n int) *models.Prior

	// WaitingForSubject and WaitingInScope are the nearest waiting events ahead of this one.
	WaitingForSubject(displacing bool) *models.Prior
	WaitingInScope(displacing, ownOnly bool) *models.Prior
	// WaitingForLimit is the nearest event ahead that one of the automation's own limits holds.
	WaitingForLimit(displacing bool) *models.Prior
	// LaterWaitingInScope is a waiting event of the automation that arrived after this one.
	LaterWaitingInScope() *models.Prior
	// Waiting reports whether at least that many events wait on the automation.
	Waiting(atLeast int) bool
}
