package rules

import (
	"fmt"
	"slices"
	"time"

	"sluice/models"
)

// MaxWaiting is how many events may wait on one automation.
const MaxWaiting = 100_000

// The reasons that the ledger also gives, when a later event ends a waiting one.
const (
	ReasonResolved   = "A cancel event for this subject arrived after this event."
	ReasonSuperseded = "A later event for this scope took this event's place."
)

// Ruling is what the guards say of a Case.
type Ruling struct {
	// Outcome is STARTING, QUEUED or a suppression.
	Outcome   models.Outcome
	Reason    string
	BlockedBy *string
	LiftsAt   *time.Time
	Hold      models.Hold
	// Behind is the waiting event that this one follows. Without one it heads its line,
	// and is to be looked at again at LiftsAt or when a run that holds it ends.
	Behind *string
	// Displaces means that the automation's waiting events in the scope give way to this one.
	Displaces bool
	// Replaces means that the scope's open runs are to be cancelled.
	Replaces bool
}

// holdOrder picks what an event waits for when several things hold it. The run in flight comes after the
// limits, so that replace cancels it only for an event that is otherwise free to start. It comes before
// concurrency, so that an event stuck in its scope does not hold up the automation's other scopes.
var holdOrder = []models.Hold{models.HoldCooldown, models.HoldBudget, models.HoldDailyCap, models.HoldScope, models.HoldConcurrency}

// Guard passes the case through every guard.
func (c Case) Guard() Ruling {
	var holds []*block
	var suppression *block
	for _, guard := range guards {
		switch b := guard(c); {
		case b == nil:
		case b.hold != "":
			holds = append(holds, b)
		case !c.Queued || b.outcome == models.SuppressedResolved:
			return b.ruling()
		case suppression == nil:
			suppression = b
		}
	}
	ruling, waits := c.wait(holds)
	switch {
	case waits && !c.Queued && c.History.Waiting(MaxWaiting):
		return Ruling{Outcome: models.SuppressedInFlight, Reason: fmt.Sprintf("%d events already wait on the automation.", MaxWaiting)}
	case waits:
		// A waiting event is only suppressed at its turn: what would suppress it now may be gone by then.
		ruling.Replaces = ruling.Replaces && suppression == nil
	case suppression != nil:
		return suppression.ruling()
	default:
		ruling.Outcome = models.Starting
	}
	ruling.Displaces = c.displacing()
	return ruling
}

// wait puts the event in line behind an earlier one, or at the head of a line, if anything holds it.
func (c Case) wait(holds []*block) (Ruling, bool) {
	a := c.Automation
	limited := a.MaxConcurrentRuns != nil || a.OnLimit == models.LimitQueue
	if limited || a.WhileRunning.Waits() {
		if ahead := c.History.WaitingInScope(c.displacing(), !a.WhileRunning.Waits()); ahead != nil {
			return behind(ahead, &block{hold: models.HoldScope, reason: "An earlier event for this scope is waiting."}), true
		}
	}
	var first *block
	if len(holds) > 0 {
		first = slices.MinFunc(holds, func(x, y *block) int { return slices.Index(holdOrder, x.hold) - slices.Index(holdOrder, y.hold) })
	}
	if limited && (first == nil || first.hold.AutomationWide()) {
		if ahead := c.History.WaitingForLimit(c.displacing()); ahead != nil {
			if first == nil {
				first = &block{hold: ahead.Hold, reason: "Earlier events are waiting for the automation's limit."}
			}
			return behind(ahead, first), true
		}
	}
	if first == nil {
		return Ruling{}, false
	}
	ruling := first.ruling()
	ruling.Replaces = first.hold == models.HoldScope && a.WhileRunning == models.WhileReplace
	return ruling, true
}

func behind(ahead *models.Prior, b *block) Ruling {
	return Ruling{Outcome: models.Queued, Hold: b.hold, Reason: b.reason, BlockedBy: &ahead.ID, Behind: &ahead.ID}
}

func (b *block) ruling() Ruling {
	r := Ruling{Outcome: b.outcome, Reason: b.reason, LiftsAt: b.liftsAt, Hold: b.hold}
	if b.hold != "" {
		r.Outcome = models.Queued
	}
	if b.by != nil {
		r.BlockedBy = &b.by.ID
	}
	return r
}
