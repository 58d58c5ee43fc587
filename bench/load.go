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
	samples = 300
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

// rate warms op up and then measures it. The clock runs until drained has returned, so work left behind counts.
func rate(ctx context.Context, duration time.Duration, op operation, drained drain) (measured perSecond, err error) {
	for _, d := range []time.Duration{duration / 4, duration} {
		began := time.Now()
		count, err := sustain(ctx, d, op)
		if err == nil && drained != nil {
			err = drained(ctx, began, count)
		}
		if err != nil {
			return 0, err
		}
		measured = rateOf(count, began)
	}
	return measured, nil
}

// median times op that many times, one at a time, with a rest after each so that none queues behind the last.
func median(ctx context.Context, times int, rest time.Duration, op operation) (time.Duration, error) {
	took := make([]time.Duration, times)
	for i := range took {
		began := time.Now()
		if err := op(ctx); err != nil {
			return 0, err
		}
		took[i] = time.Since(began)
		time.Sleep(rest)
	}
	slices.Sort(took)
	return took[times/2], nil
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
