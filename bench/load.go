package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	connections = 32
	eventBytes  = 1024
	// samples is how many times a latency is taken.
	samples = 200
	// rounds is how many turns each rate gets.
	rounds = 3
)

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}

// operation does one unit of work.
type operation func(ctx context.Context) error

// perSecond is a rate.
type perSecond float64

func (r perSecond) String() string { return fmt.Sprintf("%.0f/s", float64(r)) }

func rateOf(count int64, since time.Time) perSecond {
	return perSecond(float64(count) / time.Since(since).Seconds())
}

// sustain repeats op on every connection for that long, and returns how often it did.
func sustain(ctx context.Context, duration time.Duration, op operation) (int64, error) {
	until := time.Now().Add(duration)
	return while(ctx, func() bool { return time.Now().Before(until) }, op)
}

// repeat does op that many times, on every connection.
func repeat(ctx context.Context, times int, op operation) error {
	var begun atomic.Int64
	_, err := while(ctx, func() bool { return begun.Add(1) <= int64(times) }, op)
	return err
}

func while(ctx context.Context, more func() bool, op operation) (int64, error) {
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error {
			for ; more(); done.Add(1) {
				if err := op(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return done.Load(), err
}

// drain returns once the work left behind by the operations since a time is done.
type drain func(ctx context.Context, since time.Time, count int64) error

// load is work that is kept up on every connection. drained may be nil.
type load struct {
	op      operation
	drained drain
}

// rates measures loads in turns, after one to warm up, so that a machine whose speed drifts favours none.
// A turn's clock runs until its load has drained, so work left behind counts.
func rates(ctx context.Context, turn time.Duration, loads ...load) ([]perSecond, error) {
	counts, took := make([]int64, len(loads)), make([]time.Duration, len(loads))
	for round := range 1 + rounds {
		for i, l := range loads {
			began, duration := time.Now(), turn
			if round == 0 {
				duration /= 3
			}
			count, err := sustain(ctx, duration, l.op)
			if err == nil && l.drained != nil {
				err = l.drained(ctx, began, count)
			}
			if err != nil {
				return nil, err
			}
			if round > 0 {
				counts[i], took[i] = counts[i]+count, took[i]+time.Since(began)
			}
		}
	}
	measured := make([]perSecond, len(loads))
	for i := range loads {
		measured[i] = perSecond(float64(counts[i]) / took[i].Seconds())
	}
	return measured, nil
}

// medians times each op that many times, in turns and one at a time, with a rest after each so that none queues behind the last.
func medians(ctx context.Context, times int, rest time.Duration, ops ...operation) ([]time.Duration, error) {
	took := make([][]time.Duration, len(ops))
	for range times {
		for i, op := range ops {
			began := time.Now()
			if err := op(ctx); err != nil {
				return nil, err
			}
			took[i] = append(took[i], time.Since(began))
			time.Sleep(rest)
		}
	}
	middle := make([]time.Duration, len(ops))
	for i := range ops {
		slices.Sort(took[i])
		middle[i] = took[i][times/2]
	}
	return middle, nil
}

func median(ctx context.Context, times int, rest time.Duration, op operation) (time.Duration, error) {
	middle, err := medians(ctx, times, rest, op)
	if err != nil {
		return 0, err
	}
	return middle[0], nil
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func ratio[T perSecond | time.Duration](of, to T) string {
	return fmt.Sprintf("%.2f", float64(of)/float64(to))
}

// poll returns once done does.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(150 * time.Millisecond):
		}
	}
}

var lastID atomic.Int64

func newID() string { return "e" + strconv.FormatInt(lastID.Add(1), 10) }

// event returns an alert of about size bytes, padded with small labels as real ones are.
func event(eventType, id string, size int) []byte {
	const label = `{"name":"region","value":"eu-west-1","weight":12},`
	head := `{"type":"` + eventType + `","id":"` + id + `","labels":[`
	const tail = `{}],"severity":"critical","summary":"Disk is almost full"}`
	return []byte(head + strings.Repeat(label, max(size-len(head)-len(tail), 0)/len(label)) + tail)
}

// inOrder runs the steps until one fails, and none after err.
func inOrder(err error, steps ...func() error) error {
	for _, step := range steps {
		if err != nil {
			break
		}
		err = step()
	}
	return err
}
