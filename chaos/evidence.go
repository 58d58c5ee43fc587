package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"sluice/internal/client"
	"sluice/models"
)

// patience is how long a mended installation may go without progress. It is past Sluice's longest wait between two looks at a run.
const patience = time.Minute

// evidence is three records that were kept apart: the senders', the ledger's and Temporal's.
type evidence struct {
	limits limits
	sent   map[string]*delivered
	// tickets maps an event's id to its ticket, whose digest ends the id of any run it has.
	tickets    map[string]string
	decisions  []decision
	spentCents int64
	runs       []execution
}

type decision struct {
	EventID, WorkflowID string
	Outcome             models.Outcome
	RunStatus           models.RunStatus
	RetriedAt           *time.Time
}

// execution is one run as Temporal lists it. closed is zero while it is open.
type execution struct {
	workflowID      string
	status          models.RunStatus
	started, closed time.Time
	// signals are the ids of the events whose signals its history holds.
	signals []string
}

var statuses = map[enums.WorkflowExecutionStatus]models.RunStatus{
	enums.WORKFLOW_EXECUTION_STATUS_RUNNING:   models.StatusRunning,
	enums.WORKFLOW_EXECUTION_STATUS_COMPLETED: models.StatusCompleted,
	enums.WORKFLOW_EXECUTION_STATUS_CANCELED:  models.StatusCancelled,
}

// audit lets Sluice finish by itself, and then holds the records against each other.
func (w *world) audit(ctx context.Context, s *senders) error {
	began := time.Now()
	if err := w.drain(ctx); err != nil {
		// The check below names the rows.
		say("%v", err)
	}
	drained := time.Since(began)
	var e evidence
	// The last runs have yet to end, and Temporal's list lags behind its runs.
	err := eventually(ctx, patience, func() (err error) {
		pause(ctx, time.Second)
		if e, err = w.gather(ctx, s); err != nil {
			return err
		}
		return e.check().err()
	})
	say("the backlog was worked off %s after the last call", drained.Round(100*time.Millisecond))
	e.summarize()
	return err
}

// drain waits until no row is unfinished or queued, for as long as their number keeps falling.
func (w *world) drain(ctx context.Context) error {
	for least := -1.0; least != 0; {
		err := eventually(ctx, patience, func() error {
			left, err := w.replicas[0].sum(ctx, "sluice_unfinished_decisions", "sluice_queued_decisions")
			if err == nil && least >= 0 && left >= least {
				return fmt.Errorf("%.0f decisions have not moved for %s", left, patience)
			}
			if err == nil {
				least = left
			}
			return err
		})
		if err != nil {
			return err
		}
		pause(ctx, 200*time.Millisecond)
	}
	return nil
}

// sum adds up series of the replica's metrics.
func (r *replica) sum(ctx context.Context, series ...string) (total float64, err error) {
	_, page, err := get(ctx, r.metricsURL)
	if err != nil {
		return 0, err
	}
	for _, name := range series {
		match := regexp.MustCompile("(?m)^" + regexp.QuoteMeta(name) + " (.+)$").FindSubmatch(page)
		if match == nil {
			return 0, fmt.Errorf("the metrics have no %s", name)
		}
		value, err := strconv.ParseFloat(string(match[1]), 64)
		if err != nil {
			return 0, err
		}
		total += value
	}
	return total, nil
}

func get(ctx context.Context, url string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := web.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

func (w *world) gather(ctx context.Context, s *senders) (evidence, error) {
	t := s.tenant
	e := evidence{limits: t.limits, sent: s.record, tickets: map[string]string{}}
	for id, d := range s.record {
		e.tickets[id] = models.Ticket(t.endpoints[d.lane], id)
	}
	for _, teamID := range []string{t.teamID, t.budgetTeamID} {
		for cursor := new(""); cursor != nil; {
			page, err := client.Call[client.List[decision]](ctx, t.admin, http.MethodGet, "/teams/"+teamID+"/decisions?limit=500&cursor="+url.QueryEscape(*cursor), nil)
			if err != nil {
				return e, fmt.Errorf("list the decisions: %w", err)
			}
			e.decisions, cursor = append(e.decisions, page.Items...), page.NextCursor
		}
	}
	organization, spentErr := client.Call[struct{ SpentCents int64 }](ctx, t.admin, http.MethodGet, "/organizations/"+t.organizationID, nil)
	runs, runsErr := w.team.executions(ctx)
	e.spentCents, e.runs = organization.SpentCents, runs
	return e, errors.Join(spentErr, runsErr)
}

// executions lists every run that Temporal has. Two runs under one workflow id are two entries.
func (t *teamWorker) executions(ctx context.Context) (runs []execution, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{
		PageSize: 1000, Query: fmt.Sprintf("TaskQueue IN ('%s', '%s')", teamQueue, models.StepsQueue),
	}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := t.client.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("list Temporal's runs: %w", err)
		}
		for _, info := range page.GetExecutions() {
			run := execution{workflowID: info.GetExecution().GetWorkflowId(), status: statuses[info.GetStatus()], started: info.GetStartTime().AsTime()}
			if info.GetCloseTime() != nil {
				run.closed = info.GetCloseTime().AsTime()
			}
			if info.GetType().GetName() == incidentWorkflow {
				if run.signals, err = t.signals(ctx, run.workflowID, info.GetExecution().GetRunId()); err != nil {
					return nil, err
				}
			}
			runs = append(runs, run)
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	return runs, nil
}

func (t *teamWorker) signals(ctx context.Context, workflowID, runID string) (eventIDs []string, err error) {
	for history := t.client.GetWorkflowHistory(ctx, workflowID, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		entry, err := history.Next()
		if err != nil {
			return nil, fmt.Errorf("read the history of %s: %w", workflowID, err)
		}
		for _, payload := range entry.GetWorkflowExecutionSignaledEventAttributes().GetInput().GetPayloads() {
			var signal struct{ Note string }
			if err := json.Unmarshal(payload.GetData(), &signal); err != nil {
				return nil, err
			}
			eventIDs = append(eventIDs, signal.Note)
		}
	}
	return eventIDs, nil
}

// digest is the part that a ticket and its run's workflow id share.
func digest(id string) string { return id[strings.LastIndexByte(id, '-')+1:] }

func (e evidence) summarize() {
	calls, accepted, signals := map[string]int{}, 0, 0
	for _, d := range e.sent {
		for _, a := range d.answers {
			calls[a.String()]++
		}
		if !d.acceptedAt().IsZero() {
			accepted++
		}
	}
	outcomes := map[models.Outcome]int{}
	for _, d := range e.decisions {
		outcomes[d.Outcome]++
	}
	for _, run := range e.runs {
		signals += len(run.signals)
	}
	say("senders: %d events, %d of them answered 2xx; calls %v", len(e.sent), accepted, calls)
	say("ledger: %d decisions %v", len(e.decisions), outcomes)
	say("Temporal: %d runs, %d signals", len(e.runs), signals)
}

func (a answer) String() string {
	if a.Status == 0 {
		return "unanswered"
	}
	return strings.TrimSpace(fmt.Sprint(a.Status, " ", a.Error.Code))
}
