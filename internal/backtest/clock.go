package backtest

import (
	"cmp"
	"container/heap"
	"time"
)

// beforeEvents is the rank of a run's start or end, which an event woken at the same moment must see.
const beforeEvents = -1

// clock is the replay's time, with what is due to happen in it.
type clock struct {
	now time.Time
	due alarms
}

type alarm struct {
	at   time.Time
	rank int64
	ring func()
}

// schedule has ring called at a time. Alarms of one moment ring in order of rank.
func (c *clock) schedule(at time.Time, rank int64, ring func()) {
	heap.Push(&c.due, alarm{at, rank, ring})
}

// advance rings all that is due up to and including to.
func (c *clock) advance(to time.Time) {
	for len(c.due) > 0 && !c.due[0].at.After(to) {
		next := heap.Pop(&c.due).(alarm)
		c.set(next.at)
		next.ring()
	}
	c.set(to)
}

func (c *clock) set(to time.Time) {
	if to.After(c.now) {
		c.now = to
	}
}

// alarms is a heap.Interface.
type alarms []alarm

func (a alarms) Len() int      { return len(a) }
func (a alarms) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *alarms) Push(x any)   { *a = append(*a, x.(alarm)) }

func (a alarms) Less(i, j int) bool {
	return cmp.Or(a[i].at.Compare(a[j].at), cmp.Compare(a[i].rank, a[j].rank)) < 0
}

func (a *alarms) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
