// Package backtest replays an endpoint's recorded decisions under a draft automation, and tells what
// would have gone otherwise. It rules with the code that rules on live events, over a history that it
// keeps in memory, and writes nothing.
//
// Only the draft's events are decided afresh. Other automations' runs start and end as recorded.
package backtest

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"sluice/internal/rules"
	"sluice/models"
)

// The outcomes that only a backtest gives.
const (
	// Unknown means that the outcome turns on a value that was never recorded.
	Unknown models.Outcome = "unknown"
	// Ignored means that no automation would select the event.
	Ignored models.Outcome = "ignored"
	// Shadowed means that another automation would take the event.
	Shadowed models.Outcome = "shadowed"
)

const (
	// MaxRows bounds one backtest's time and memory.
	MaxRows = 200_000
	// MaxChanges is how many changes are listed. All are counted.
	MaxChanges = 200
)

// Setup is the endpoint as it would be with the draft saved and switched on.
type Setup struct {
	// Launch is the draft's. The replay fills in each event's ticket and facts.
	Launch  rules.Launch
	Budgets []rules.Budget
	// RepositoryOff means that the team that owns the draft's repository has inbound events off.
	RepositoryOff bool
	// Rules are the enabled automations in the order they are tried, the draft among them.
	Rules []*rules.Rule
	// Saved holds the endpoint's automations by id as they are stored, on or off.
	Saved map[string]*models.AutomationSpec
	// Rows made before Since are not replayed, but their runs count for the guards.
	Since, Now time.Time
}

// Result is what a backtest found.
type Result struct {
	Decisions int                    `json:"decisions" doc:"The recorded decisions that were gone through."`
	Outcomes  map[models.Outcome]int `json:"outcomes" doc:"What would become of the events that the draft selects or used to. Besides a decision's outcomes: unknown, ignored and shadowed."`
	Changed   int                    `json:"changed" doc:"How many events would go otherwise, or might."`
	Changes   []Change               `json:"changes" doc:"Up to 200 of them, oldest first."`
	// AssumedRuns counts the replayed runs that had no recorded run to take their length from.
	AssumedRuns int        `json:"assumedRuns" doc:"Runs that never happened, taken to last as long as the endpoint's runs had on average."`
	StoppedAt   *time.Time `json:"stoppedAt" doc:"Where the replay stopped, when there were more than 200,000 decisions."`
}

// Change is one event that would go otherwise.
type Change struct {
	DecisionID string         `json:"decisionId"`
	EventID    string         `json:"eventId"`
	Subject    string         `json:"subject"`
	CreatedAt  time.Time      `json:"createdAt"`
	Was        models.Outcome `json:"was"`
	Would      models.Outcome `json:"would"`
	Reason     string         `json:"reason"`
}

// Run replays decisions, which come oldest first. Its only error is theirs.
func Run(setup Setup, decisions iter.Seq2[models.Decision, error]) (Result, error) {
	r := newReplay(setup)
	end := setup.Now
	for d, err := range decisions {
		if err != nil {
			return Result{}, err
		}
		if r.result.Decisions == MaxRows {
			end, r.result.StoppedAt = d.CreatedAt, &d.CreatedAt
			break
		}
		r.clock.advance(d.CreatedAt)
		r.arrive(d)
	}
	r.clock.advance(end)
	for _, e := range r.waiting.own {
		r.report(e, models.Queued, e.reason)
	}
	slices.SortFunc(r.result.Changes, func(a, b Change) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.DecisionID, b.DecisionID))
	})
	return r.result, nil
}

// report counts an event's outcome, and lists it if that is news.
func (r *replay) report(e *entry, would models.Outcome, reason string) {
	r.result.Outcomes[would]++
	if would == e.change.Was && e.takenFrom == "" {
		return
	}
	if would == e.change.Was {
		reason = "The draft would take the event from " + e.takenFrom + "."
	}
	if r.result.Changed++; len(r.result.Changes) < MaxChanges {
		change := e.change
		change.Would, change.Reason = would, reason
		r.result.Changes = append(r.result.Changes, change)
	}
}
