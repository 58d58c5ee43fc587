package main

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// lane is one endpoint, whose automations try one guard.
type lane string

const (
	laneFree     lane = "free"
	laneSteps    lane = "steps"
	laneQueue    lane = "queue"
	laneLimit    lane = "limit"
	laneCap      lane = "cap"
	laneSubject  lane = "subject"
	laneBudgetA  lane = "budget-a"
	laneBudgetB  lane = "budget-b"
	laneIncident lane = "incident"
)

// mix is each lane's share of the events, in percent.
var mix = []struct {
	lane  lane
	share int
}{
	{laneFree, 5},
	{laneSteps, 3},
	{laneQueue, 3},
	{laneLimit, 2},
	{laneCap, 20},
	{laneSubject, 30},
	{laneBudgetA, 15},
	{laneBudgetB, 15},
	{laneIncident, 7},
}

// The event types. Only incidents have the last two.
const (
	typeOpen    = "open"
	typeNote    = "note"
	typeResolve = "resolve"
)

const runCostCents = 7

// limits are the guards' settings.
type limits struct {
	concurrent, perDay int
	budgetCents        int64
}

// limitsFor grows the limits with the load, so that each is reached in the thick of the faults.
func limitsFor(events int) limits {
	return limits{concurrent: 2 + events/4000, perDay: 1 + events/50, budgetCents: int64(1+events/40)*runCostCents + 3}
}

// event is what a sender has to say, and how it behaves.
type event struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Subject string `json:"subject"`
	Scope   string `json:"scope"`

	lane    lane
	replica int
	// insistent sends again until it gets a 2xx. Other senders never do.
	insistent bool
	// twin sends a second copy at the same moment, to the next replica.
	twin bool
	// echo, unless zero, sends a copy that long after the last answer.
	echo time.Duration
}

func planEvents(random *rand.Rand, count int) []event {
	var wheel []lane
	for _, m := range mix {
		for range m.share {
			wheel = append(wheel, m.lane)
		}
	}
	events, seen := make([]event, count), map[lane]int{}
	for i := range events {
		l := wheel[random.IntN(len(wheel))]
		e := newEvent(l, seen[l])
		e.replica, e.insistent, e.twin = random.IntN(2), random.IntN(2) == 0, random.IntN(10) == 0
		if random.IntN(10) == 0 {
			e.echo = time.Duration(1+random.IntN(5000)) * time.Millisecond
		}
		switch l {
		case laneQueue:
			e.Scope = fmt.Sprint("scope-", random.IntN(3+count/2000))
		case laneSubject:
			// Subjects move on with the load, so that there are new ones to race for under every fault.
			e.Subject = fmt.Sprint("subject-", (seen[l]+random.IntN(20))/10)
		case laneIncident:
			// Four incidents at a time go through their lives side by side.
			e.Subject = fmt.Sprint("incident-", seen[l]/16*4+seen[l]%4)
			e.Type = []string{typeOpen, typeNote, typeNote, typeResolve}[seen[l]/4%4]
		}
		events[i] = e
		seen[l]++
	}
	return events
}

// newEvent is sent once, and has a subject and a scope of its own.
func newEvent(l lane, n int) event {
	id := fmt.Sprintf("%s-%d", l, n)
	return event{ID: id, Type: typeOpen, Subject: id, Scope: id, lane: l}
}
