package dispatch

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestAtTheDeadlineLoadIsToldFromTrouble(t *testing.T) {
	started := models.Standing{Outcome: models.Started}
	open := func(deciding bool) *flight {
		f := &flight{done: make(chan struct{})}
		f.deciding.Store(deciding)
		return f
	}
	over := func(standing models.Standing, err error) *flight {
		f := open(false)
		f.standing, f.err = standing, err
		close(f.done)
		return f
	}
	expired, cancel := context.WithCancel(t.Context())
	cancel()

	for name, c := range map[string]struct {
		flight     *flight
		late, down bool
		want       Result
	}{
		"decided":                         {flight: over(started, nil), want: Result{Standing: started}},
		"decided after a wait for a slot": {flight: over(started, nil), late: true, want: Result{Standing: started}},
		"no slot":                         {want: Result{Waiting: true}},
		"a slot too late to finish":       {flight: open(false), late: true, want: Result{Waiting: true}},
		"behind other events":             {flight: open(true), want: Result{Waiting: true}},
		"an unanswered start":             {flight: open(false), want: Result{Stalled: true}},
		"a failed start":                  {flight: over(models.Standing{}, errors.New("unavailable")), late: true, want: Result{Stalled: true}},
		"Temporal down":                   {down: true, want: Result{Stalled: true}},
		"Temporal down since the slot":    {flight: open(false), late: true, down: true, want: Result{Stalled: true}},
	} {
		require.Equal(t, c.want, result(expired, expired, c.flight, c.late, func() bool { return !c.down }), name)
	}
}
