package main

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"sluice/models"
)

// breach is a kind of broken promise.
type breach string

const (
	lost         breach = "lost"
	doubled      breach = "done twice"
	unfinished   breach = "unfinished"
	overrun      breach = "guard overrun"
	wronglyHeld  breach = "held back without cause"
	outOfOrder   breach = "out of order"
	disagreement breach = "records disagree"
	badAnswer    breach = "wrong answer"
)

type findings map[breach][]string

func (f findings) add(kind breach, format string, args ...any) {
	f[kind] = append(f[kind], fmt.Sprintf(format, args...))
}

func (f findings) err() (err error) {
	for _, kind := range slices.Sorted(maps.Keys(f)) {
		cases := slices.Sorted(slices.Values(f[kind]))
		err = errors.Join(err, fmt.Errorf("%s, %d times:\n  %s", kind, len(cases), strings.Join(cases[:min(len(cases), 5)], "\n  ")))
	}
	return err
}

// story is what the three records say of one event.
type story struct {
	*delivered
	// decision is the live row, or zero.
	decision decision
	runs     []execution
	// signalled are the workflow ids that took the event's signal, once for each time.
	signalled []string
	// cancelled means that a cancel decision names the event's run.
	cancelled bool
}

// acceptedAt is when a sender first heard a 2xx, or zero.
func (d *delivered) acceptedAt() time.Time {
	if i := slices.IndexFunc(d.answers, answer.accepted); i >= 0 {
		return d.answers[i].heard
	}
	return time.Time{}
}

func (d *delivered) firstSentAt() time.Time {
	return slices.MinFunc(d.answers, func(a, b answer) int { return a.sent.Compare(b.sent) }).sent
}

func (e evidence) check() findings {
	f, lanes := findings{}, map[lane][]*story{}
	for _, s := range e.stories(f) {
		s.checkAnswers(f)
		s.checkRun(f)
		s.checkSignal(f)
		if s.decision.Outcome != "" {
			lanes[s.lane] = append(lanes[s.lane], s)
		}
	}
	e.checkGuards(f, lanes)
	return f
}

// stories joins the records by event, and reports what belongs to none.
func (e evidence) stories(f findings) map[string]*story {
	stories, byDigest := map[string]*story{}, map[string]*story{}
	for id, d := range e.sent {
		stories[id] = &story{delivered: d}
		byDigest[digest(e.tickets[id])] = stories[id]
	}
	for _, d := range e.decisions {
		switch s := stories[d.EventID]; {
		case s == nil:
			f.add(disagreement, "%s has a decision, and was never sent", d.EventID)
		case d.RetriedAt != nil:
		case s.decision.Outcome != "":
			f.add(doubled, "%s has two decisions", d.EventID)
		default:
			s.decision = d
		}
		if target := byDigest[digest(d.WorkflowID)]; d.Outcome == models.RunCancelled && target != nil {
			target.cancelled = true
		}
	}
	for _, run := range e.runs {
		if s := byDigest[digest(run.workflowID)]; s != nil {
			s.runs = append(s.runs, run)
		} else {
			f.add(disagreement, "run %s belongs to no event", run.workflowID)
		}
		for _, id := range run.signals {
			if s := stories[id]; s != nil {
				s.signalled = append(s.signalled, run.workflowID)
			} else {
				f.add(disagreement, "run %s has a signal that nobody sent", run.workflowID)
			}
		}
	}
	return stories
}

func (s *story) checkAnswers(f findings) {
	outcome, told := s.decision.Outcome, 0
	if outcome == models.Pending || outcome == models.Starting || outcome == models.Queued {
		f.add(unfinished, "%s is %s", s.ID, outcome)
	}
	for _, a := range s.answers {
		switch {
		case a.Status != 0 && !a.accepted() && a.Status != http.StatusServiceUnavailable:
			f.add(badAnswer, "%s was answered %s", s.ID, a)
		// A start that failed is answered only once the event is on disk.
		case outcome == "" && (a.accepted() || a.Error.Code == models.CodeStartFailed):
			f.add(lost, "%s was answered %s, and has no decision", s.ID, a)
		case a.Outcome != "" && a.Outcome != models.Queued && a.Outcome != outcome:
			f.add(badAnswer, "%s was answered %s, and is %s", s.ID, a.Outcome, outcome)
		}
		if a.Outcome != "" {
			told++
		}
	}
	if told > 1 {
		f.add(doubled, "%s was answered as new %d times", s.ID, told)
	}
}

func (s *story) checkRun(f findings) {
	d := s.decision
	switch {
	case d.Outcome == models.FailedToStart:
		f.add(lost, "%s is %s, though nothing here refuses a start", s.ID, d.Outcome)
	case len(s.runs) > 1:
		f.add(doubled, "%s has %d runs", s.ID, len(s.runs))
	case len(s.runs) == 0 && d.Outcome == models.Started:
		f.add(lost, "%s is STARTED, and Temporal has no run", s.ID)
	case len(s.runs) == 0:
	case d.Outcome != models.Started || d.WorkflowID != s.runs[0].workflowID:
		f.add(disagreement, "%s has run %s, and its decision is %q", s.ID, s.runs[0].workflowID, d.Outcome)
	// An incident stays open when its resolution never arrived.
	case s.runs[0].closed.IsZero() && (s.lane != laneIncident || s.cancelled):
		f.add(unfinished, "the run of %s, %s, is still open", s.ID, d.WorkflowID)
	case d.RunStatus != s.runs[0].status:
		f.add(disagreement, "the run of %s is %s in the ledger, and %q in Temporal", s.ID, d.RunStatus, s.runs[0].status)
	}
}

func (s *story) checkSignal(f findings) {
	switch signalled := s.decision.Outcome == models.RunSignalled; {
	case len(s.signalled) > 1:
		f.add(doubled, "%s was signalled %d times", s.ID, len(s.signalled))
	case signalled && !slices.Contains(s.signalled, s.decision.WorkflowID):
		f.add(lost, "%s is RUN_SIGNALLED, and its run has no such signal", s.ID)
	case !signalled && len(s.signalled) > 0:
		f.add(disagreement, "%s was signalled, and its decision is %q", s.ID, s.decision.Outcome)
	}
}
