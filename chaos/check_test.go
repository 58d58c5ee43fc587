package main

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func second(n int) time.Time { return time.Unix(int64(1000+n), 0) }

// add records an event that was sent and answered at a second, and whose run, if it has one, lasted the next.
func (e *evidence) add(l lane, id string, outcome models.Outcome, at int) {
	e.sent[id] = &delivered{
		event:   event{ID: id, Subject: "subject", Scope: "scope", lane: l},
		answers: []answer{{Status: http.StatusAccepted, sent: second(at), heard: second(at)}},
	}
	e.tickets[id] = "evt-" + id
	e.decisions = append(e.decisions, decision{EventID: id, Outcome: outcome})
	if outcome == models.Started {
		e.startRun(id, at)
	}
}

func (e *evidence) startRun(id string, at int) {
	*e.decision(id) = decision{EventID: id, Outcome: models.Started, WorkflowID: "evt-a-" + id, RunStatus: models.StatusCompleted}
	e.runs = append(e.runs, execution{workflowID: "evt-a-" + id, status: models.StatusCompleted, started: second(at), closed: second(at + 1)})
}

func (e *evidence) decision(id string) *decision {
	return &e.decisions[slices.IndexFunc(e.decisions, func(d decision) bool { return d.EventID == id })]
}

func (e *evidence) run(id string) *execution {
	return &e.runs[slices.IndexFunc(e.runs, func(r execution) bool { return r.workflowID == "evt-a-"+id })]
}

func (e *evidence) forget(id string) {
	e.decisions = slices.DeleteFunc(e.decisions, func(d decision) bool { return d.EventID == id })
}

func (e *evidence) forgetRun(id string) {
	e.runs = slices.DeleteFunc(e.runs, func(r execution) bool { return r.workflowID == "evt-a-"+id })
}

func soundEvidence() *evidence {
	e := &evidence{
		limits: limits{concurrent: 2, perDay: 1, budgetCents: runCostCents + 1}, spentCents: runCostCents,
		sent: map[string]*delivered{}, tickets: map[string]string{},
	}
	e.add(laneFree, "free", models.Started, 0)
	e.add(laneQueue, "queue1", models.Started, 0)
	e.add(laneQueue, "queue2", models.Started, 1)
	e.add(laneLimit, "limit1", models.Started, 0)
	e.add(laneLimit, "limit2", models.Started, 0)
	e.add(laneLimit, "limit3", models.Started, 1)
	e.add(laneCap, "cap1", models.Started, 0)
	e.add(laneCap, "cap2", models.SuppressedDailyCap, 1)
	e.add(laneSubject, "subject1", models.Started, 0)
	e.add(laneSubject, "subject2", models.SuppressedSameSubject, 1)
	e.add(laneBudgetA, "paid1", models.Started, 0)
	e.add(laneBudgetB, "paid2", models.SuppressedBudget, 1)
	e.add(laneIncident, "open", models.Started, 0)
	e.add(laneIncident, "note", models.RunSignalled, 1)
	e.decision("note").WorkflowID, e.decision("open").RunStatus = "evt-a-open", models.StatusRunning
	*e.run("open") = execution{workflowID: "evt-a-open", status: models.StatusRunning, signals: []string{"note"}}
	e.add(laneFree, "unheard", "", 0)
	e.forget("unheard")
	e.sent["unheard"].answers = []answer{{}, {Status: http.StatusServiceUnavailable, Error: models.Error{Code: models.CodeUnavailable}}}
	return e
}

func TestSoundRecordsPass(t *testing.T) { require.NoError(t, soundEvidence().check().err()) }

func TestEachBrokenPromiseIsFound(t *testing.T) {
	tests := map[string]struct {
		spoil func(e *evidence)
		want  breach
	}{
		"accepted and not in the ledger": {func(e *evidence) { e.forget("cap2") }, lost},
		"start failed and not in the ledger": {func(e *evidence) {
			e.sent["unheard"].answers[1].Error.Code = models.CodeStartFailed
		}, lost},
		"started without a run":  {func(e *evidence) { e.forgetRun("open"); e.decision("note").Outcome = models.SuppressedNoRun }, lost},
		"failed to start":        {func(e *evidence) { e.decision("cap2").Outcome = models.FailedToStart }, lost},
		"signal never delivered": {func(e *evidence) { e.run("open").signals = nil }, lost},
		"two runs":               {func(e *evidence) { e.runs = append(e.runs, execution{workflowID: "evt-b-open"}) }, doubled},
		"two decisions":          {func(e *evidence) { e.decisions = append(e.decisions, *e.decision("cap2")) }, doubled},
		"two signals":            {func(e *evidence) { e.run("open").signals = []string{"note", "note"} }, doubled},
		"told twice that it started": {func(e *evidence) {
			e.sent["free"].answers = slices.Repeat([]answer{{Status: http.StatusAccepted, Outcome: models.Started}}, 2)
		}, doubled},
		"left pending": {func(e *evidence) { e.decision("cap2").Outcome = models.Pending }, unfinished},
		"left queued":  {func(e *evidence) { e.decision("cap2").Outcome = models.Queued }, unfinished},
		"cancelled and still open": {func(e *evidence) {
			e.add(laneIncident, "resolve", models.RunCancelled, 2)
			e.decision("resolve").WorkflowID = "evt-a-open"
		}, unfinished},
		"past the cap":          {func(e *evidence) { e.startRun("cap2", 1) }, overrun},
		"a subject twice":       {func(e *evidence) { e.startRun("subject2", 1) }, overrun},
		"past the budget":       {func(e *evidence) { e.startRun("paid2", 1); e.spentCents *= 2 }, overrun},
		"past the limit":        {func(e *evidence) { e.run("limit3").started = second(0) }, overrun},
		"a queue overlaps":      {func(e *evidence) { e.run("queue1").closed = second(2) }, overrun},
		"a queue is overtaken":  {func(e *evidence) { e.run("queue1").started, e.run("queue1").closed = second(5), second(6) }, outOfOrder},
		"suppressed under cap":  {func(e *evidence) { e.limits.perDay = 2 }, wronglyHeld},
		"charged twice":         {func(e *evidence) { e.spentCents *= 2 }, disagreement},
		"an end not recorded":   {func(e *evidence) { e.decision("free").RunStatus = models.StatusRunning }, disagreement},
		"a run of no event":     {func(e *evidence) { e.runs = append(e.runs, execution{workflowID: "evt-a-stray"}) }, disagreement},
		"a run of a suppressed": {func(e *evidence) { e.decision("free").Outcome = models.SuppressedInFlight }, disagreement},
		"answered 500":          {func(e *evidence) { e.sent["unheard"].answers[0].Status = http.StatusInternalServerError }, badAnswer},
		"told another outcome":  {func(e *evidence) { e.sent["cap2"].answers[0].Outcome = models.Started }, badAnswer},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			e := soundEvidence()
			test.spoil(e)
			found := e.check()
			require.Equal(t, []breach{test.want}, slices.Collect(maps.Keys(found)), "%v", found)
			require.ErrorContains(t, found.err(), string(test.want))
		})
	}
}

func TestASeedFixesTheEvents(t *testing.T) {
	plan := func(seed uint64) []event { return planEvents(rand.New(rand.NewPCG(seed, 0)), 500) }
	first := plan(1)
	require.Equal(t, first, plan(1))
	require.NotEqual(t, first, plan(2))
}
