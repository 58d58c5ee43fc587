package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"sluice/models"
)

const (
	senderCount = 32
	// backOff keeps senders that are refused at once from using up the events during a fault.
	backOff = 250 * time.Millisecond
)

// answer is what one delivery heard. Status is 0 when it heard nothing.
type answer struct {
	Status  int
	Outcome models.Outcome
	Error   models.Error

	sent, heard time.Time
}

func (a answer) accepted() bool { return a.Status/100 == 2 }

func (a answer) took() time.Duration { return a.heard.Sub(a.sent) }

// senders deliver events, and keep their own record of every answer.
type senders struct {
	world  *world
	tenant *tenant
	echoes sync.WaitGroup

	mu     sync.Mutex
	record map[string]*delivered
}

// delivered is an event with its answers.
type delivered struct {
	event
	answers []answer
}

func newSenders(w *world, t *tenant) *senders {
	return &senders{world: w, tenant: t, record: map[string]*delivered{}}
}

// serve delivers events until the channel is closed, and returns when the last copy is answered.
func (s *senders) serve(ctx context.Context, events <-chan event) {
	var working sync.WaitGroup
	for range senderCount {
		working.Go(func() {
			for e := range events {
				s.deliver(ctx, e)
			}
		})
	}
	working.Wait()
	s.echoes.Wait()
}

func (s *senders) deliver(ctx context.Context, e event) {
	if e.twin {
		s.echoes.Go(func() { s.post(ctx, e, e.replica+1, nil) })
	}
	for attempt := 0; !s.post(ctx, e, e.replica+attempt, nil).accepted(); attempt++ {
		if pause(ctx, backOff); !e.insistent || ctx.Err() != nil {
			break
		}
	}
	if e.echo > 0 {
		s.echoes.Go(func() { pause(ctx, e.echo); s.post(ctx, e, e.replica+1, nil) })
	}
}

// post makes one call.
func (s *senders) post(ctx context.Context, e event, replica int, header http.Header) answer {
	a := answer{sent: time.Now()}
	sender := s.tenant.sender(s.world.replicas[replica%len(s.world.replicas)], e.lane)
	body, _ := json.Marshal(e) // It holds only text.
	if response, err := sender.Send(ctx, body, header); err == nil {
		a.Status = response.Status
		if json.Unmarshal(response.Body, &a) != nil {
			a.Error.Code = "UNREADABLE"
		}
	}
	a.heard = time.Now()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.record[e.ID] == nil {
		s.record[e.ID] = &delivered{event: e}
	}
	s.record[e.ID].answers = append(s.record[e.ID].answers, a)
	return a
}

// steadily sends one new event of the free lane at each interval for that long, and returns their answers.
func (s *senders) steadily(ctx context.Context, interval, length time.Duration) ([]answer, error) {
	first := len(s.record)
	answers := make([]answer, max(length/interval, 1))
	var calls sync.WaitGroup
	for i := range answers {
		calls.Go(func() { answers[i] = s.post(ctx, newEvent(laneFree, first+i), 0, nil) })
		pause(ctx, interval)
	}
	calls.Wait()
	return answers, ctx.Err()
}

// untilStarted sends new events of the free lane until one starts its run.
func (s *senders) untilStarted(ctx context.Context) error {
	return eventually(ctx, time.Minute, func() error {
		if s.post(ctx, newEvent(laneFree, len(s.record)), 0, nil).Outcome != models.Started {
			return errors.New("new events do not start their runs")
		}
		return nil
	})
}
