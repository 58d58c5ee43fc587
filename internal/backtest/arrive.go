package backtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/internal/rules"
	"sluice/models"
)

// replay is the state of one backtest.
type replay struct {
	Setup
	draft *rules.Rule
	// ahead and after are the automations tried before and after the draft.
	ahead, after []*rules.Rule

	clock   clock
	runs    runs
	waiting waiting
	// cancels holds, by subject, the place in line of the latest cancel event.
	cancels map[string]int64
	// taken holds the tickets that started a run in the replay, or wait to.
	taken  map[string]bool
	result Result
}

func newReplay(setup Setup) *replay {
	at := slices.Index(setup.Rules, setup.Launch.Rule)
	return &replay{
		Setup: setup, draft: setup.Launch.Rule, ahead: setup.Rules[:at], after: setup.Rules[at+1:],
		runs: newRuns(), waiting: newWaiting(), cancels: map[string]int64{}, taken: map[string]bool{},
		result: Result{Outcomes: map[models.Outcome]int{}, Changes: []Change{}},
	}
}

// entry is one decision on its way through the replay. It keeps no facts, since many can wait at once.
type entry struct {
	change                 Change
	seq, arrival           int64
	ticket, subject, scope string
	// own marks the draft's events, and those of the automation that it would replace.
	own bool
	// takenFrom names the other automation that decided the event, if that is still on.
	takenFrom string

	recorded recordedRun
	// plan is how starting the run would fail. It is nil where it would not.
	plan *refusal

	waits  bool
	hold   models.Hold
	reason string
	// rulings counts the times the guards have looked at the event, so that a stale wake can be told.
	rulings int
}

type refusal struct {
	outcome models.Outcome
	reason  string
}

// recordedRun is what the ledger says of an event's run.
type recordedRun struct {
	startedAt, endedAt *time.Time
	cancelled          bool
	costCents          int64
}

func (r *replay) entryOf(d models.Decision) *entry {
	was := d.Outcome
	if was == models.Starting && d.Action == models.ActionSignal {
		was = models.RunSignalled
	} else if was == models.Starting {
		was = models.Started
	}
	return &entry{
		change: Change{DecisionID: d.ID, EventID: d.EventID, Subject: d.Facts.Subject, CreatedAt: d.CreatedAt, Was: was},
		seq:    d.Seq, arrival: d.Arrival(), ticket: d.TicketID, subject: d.SubjectKey, scope: d.ScopeKey,
		own:      d.AutomationID == r.draft.ID,
		recorded: recordedRun{d.StartedAt, d.EndedAt, d.RunStatus == models.StatusCancelled, d.CostCents},
	}
}

// arrive finds out whose event a decision would be, and replays it if it is the draft's.
func (r *replay) arrive(d models.Decision) {
	e := r.entryOf(d)
	defer r.runs.observe(e.recorded)
	if d.CreatedAt.Before(r.Since) {
		r.asRecorded(e, d)
		return
	}
	r.result.Decisions++
	if d.Attempt > 1 {
		// A person asked for this run, and no automation's settings change that.
		r.asRecorded(e, d)
		return
	}
	if r.taken[d.TicketID] {
		// The draft would have run the event the first time, so nobody would have decided it again.
		return
	}

	recalled := r.draft.Recall(d, r.Saved[d.AutomationID])
	mismatch := r.draft.Judge(recalled.Facts)
	switch first := firstToSelect(r.ahead, d); {
	case mismatch != nil && !mismatch.Unknown && !e.own:
		r.asRecorded(e, d)
	case first != nil && !e.own:
		if mismatch == nil {
			r.result.Outcomes[Shadowed]++
		}
		r.asRecorded(e, d)
	case first != nil:
		r.report(e, Shadowed, fmt.Sprintf("%q is tried first and would take the event.", first.Name))
		r.asRecorded(e, d)
	case mismatch != nil && mismatch.Unknown:
		r.report(e, Unknown, "The filter "+mismatch.String()+".")
		r.asRecorded(e, d)
	case mismatch != nil:
		r.letGo(e, d, mismatch)
	case recalled.ScopeKey == "" && r.draft.Action == models.ActionStart:
		r.report(e, Unknown, "The scope that the draft would count by was never recorded.")
		r.asRecorded(e, d)
	default:
		r.take(e, d, recalled)
	}
}

// firstToSelect passes over a rule that the record cannot judge, unless that rule made the record:
// it saw the whole event at the time, and let it by.
func firstToSelect(all []*rules.Rule, d models.Decision) *rules.Rule {
	for _, rule := range all {
		if mismatch := rule.Judge(d.Facts); mismatch == nil || mismatch.Unknown && rule.ID == d.AutomationID {
			return rule
		}
	}
	return nil
}

// letGo reports an event that the automation selected and the draft does not.
func (r *replay) letGo(e *entry, d models.Decision, mismatch *rules.Mismatch) {
	outcome, reason := Ignored, "The draft does not select the event: "+mismatch.String()+"."
	for _, rule := range r.after {
		if other := rule.Judge(d.Facts); other == nil {
			r.report(e, Shadowed, fmt.Sprintf("%s %q would take it.", reason, rule.Name))
			return
		} else if other.Unknown {
			outcome = Unknown
		}
	}
	if outcome == Unknown {
		reason += " Whether a later automation would turns on a value that was never recorded."
	}
	r.report(e, outcome, reason)
}

func (r *replay) take(e *entry, d models.Decision, recalled rules.Recollection) {
	if by := r.Saved[d.AutomationID]; !e.own && by != nil && by.Enabled {
		e.takenFrom = fmt.Sprintf("%q", by.Name)
	}
	e.own, e.scope = true, recalled.ScopeKey
	switch {
	case r.RepositoryOff:
		r.report(e, models.SuppressedPrecondition, "Inbound events are switched off for the team that owns the repository.")
	case r.draft.Action == models.ActionStart:
		r.decide(e, func() *refusal { return r.plan(d, recalled) })
	default:
		r.act(e)
	}
}

func (r *replay) plan(d models.Decision, recalled rules.Recollection) *refusal {
	launch := r.Launch
	launch.TicketID, launch.Facts = d.TicketID, recalled.Facts
	switch _, err := launch.Plan(); {
	case err == nil:
		return nil
	case len(recalled.Unrecorded) > 0:
		return &refusal{Unknown, fmt.Sprintf("Nothing was recorded for %s, and as it stands %v.", strings.Join(recalled.Unrecorded, ", "), err)}
	default:
		return &refusal{models.FailedToStart, models.Sentence(err.Error())}
	}
}
