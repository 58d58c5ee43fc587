package rules

import (
	"fmt"
	"time"

	"sluice/models"
)

// InFlightWindow is how long an open run suppresses its scope's events. A queued event waits without limit.
const InFlightWindow = 24 * time.Hour

// Budget is a capped organization that pays for a run.
type Budget struct {
	OrganizationID string
	// Whose is how a reason names the organization, such as "team's".
	Whose    string
	CapCents int64
}

// Case is one event that asks to start a run.
type Case struct {
	Automation models.AutomationSpec
	Budgets    []Budget
	CostCents  int64
	// Queued is true when the event has been waiting and is being looked at again.
	Queued bool
	// Rerun is true when a person asked for another run of an event that had one.
	Rerun   bool
	Now     time.Time
	History History
}

// block is one guard's objection.
type block struct {
	// outcome is what the event becomes unless it waits.
	outcome models.Outcome
	// hold is set where the automation lets the event wait.
	hold    models.Hold
	reason  string
	by      *models.Prior
	liftsAt *time.Time
}

// guards are in order of precedence: the first that suppresses names the outcome.
var guards = []func(Case) *block{
	resolved,
	superseded,
	budget,
	sameSubject,
	cooldown,
	inFlight,
	dailyCap,
	concurrency,
}

func resolved(c Case) *block {
	if c.Rerun {
		return nil
	}
	if cancel := c.History.LaterCancel(); cancel != nil {
		return &block{outcome: models.SuppressedResolved, by: cancel, reason: ReasonResolved}
	}
	return nil
}

// superseded only meets an event that is decided out of its turn, as Decide again does.
func superseded(c Case) *block {
	if !c.displacing() || c.Rerun {
		return nil
	}
	if later := c.History.LaterWaitingInScope(); later != nil {
		return &block{outcome: models.SuppressedSuperseded, by: later, reason: ReasonSuperseded}
	}
	return nil
}

func budget(c Case) *block {
	for _, b := range c.Budgets {
		left := b.CapCents - c.History.Spent(b.OrganizationID)
		if left > 0 && left >= c.CostCents {
			continue
		}
		reason := fmt.Sprintf("The %s organization has no budget left this month.", b.Whose)
		if left > 0 {
			reason = fmt.Sprintf("The %s organization has less budget left this month than the run's cost of %d cents.", b.Whose, c.CostCents)
		}
		year, month, _ := c.Now.UTC().Date()
		nextMonth := time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
		return &block{outcome: models.SuppressedBudget, hold: c.onLimit(models.HoldBudget), reason: reason, liftsAt: &nextMonth}
	}
	return nil
}

func sameSubject(c Case) *block {
	window := c.Automation.SameSubjectMinutes
	if c.Rerun || window != nil && *window == 0 {
		return nil
	}
	if run := c.History.LastRunForSubject(); run != nil {
		if window == nil {
			return &block{outcome: models.SuppressedSameSubject, by: run, reason: "A run has already started for this subject."}
		}
		if lifts := run.StartedAt.Add(minutes(*window)); lifts.After(c.Now) {
			reason := fmt.Sprintf("A run started for this subject within the last %s.", count(*window, "minute"))
			return &block{outcome: models.SuppressedSameSubject, by: run, reason: reason, liftsAt: &lifts}
		}
	}
	if waiting := c.History.WaitingForSubject(c.displacing()); waiting != nil {
		return &block{outcome: models.SuppressedSameSubject, by: waiting, reason: "An earlier event for this subject is waiting to start."}
	}
	return nil
}

func cooldown(c Case) *block {
	if c.Rerun || c.Automation.CooldownMinutes == 0 {
		return nil
	}
	run := c.History.LastRunInScope()
	if run == nil {
		return nil
	}
	lifts := run.StartedAt.Add(minutes(c.Automation.CooldownMinutes))
	if !lifts.After(c.Now) {
		return nil
	}
	reason := fmt.Sprintf("A run started for this scope within the cooldown of %s.", count(c.Automation.CooldownMinutes, "minute"))
	return &block{outcome: models.SuppressedCooldown, hold: c.onLimit(models.HoldCooldown), by: run, reason: reason, liftsAt: &lifts}
}

func inFlight(c Case) *block {
	mode := c.Automation.WhileRunning
	if mode == models.WhileAllow {
		return nil
	}
	run := c.History.OpenRunInScope()
	if run == nil {
		return nil
	}
	b := &block{outcome: models.SuppressedInFlight, by: run, reason: "A run for this scope is still in flight."}
	if mode.Waits() {
		b.hold = models.HoldScope
	} else if c.Now.Sub(*run.StartedAt) >= InFlightWindow {
		return nil
	}
	return b
}

func dailyCap(c Case) *block {
	const day = 24 * time.Hour
	limit := c.Automation.MaxRunsPerDay
	if limit == nil {
		return nil
	}
	run := c.History.NthLastRun(*limit, c.Now.Add(-day))
	if run == nil {
		return nil
	}
	reason := fmt.Sprintf("The automation has reached its cap of %s in 24 hours.", count(*limit, "run"))
	return &block{outcome: models.SuppressedDailyCap, hold: c.onLimit(models.HoldDailyCap), by: run, reason: reason, liftsAt: new(run.StartedAt.Add(day))}
}

func concurrency(c Case) *block {
	limit := c.Automation.MaxConcurrentRuns
	if limit == nil {
		return nil
	}
	run := c.History.NthOpenRun(*limit)
	if run == nil {
		return nil
	}
	return &block{hold: models.HoldConcurrency, by: run, reason: fmt.Sprintf("The automation has reached its limit of %s at once.", count(*limit, "run"))}
}

func (c Case) onLimit(hold models.Hold) models.Hold {
	if c.Automation.OnLimit == models.LimitQueue {
		return hold
	}
	return ""
}

// displacing reports whether the event takes the place of the automation's waiting one, which only a new arrival does.
func (c Case) displacing() bool { return !c.Queued && c.Automation.WhileRunning.Displaces() }

func minutes(n int) time.Duration { return time.Duration(n) * time.Minute }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
