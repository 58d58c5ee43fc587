package main

import (
	"context"
	"fmt"
	"time"
)

// memory reads the process's resident size when idle, and after each tenth of a load in which every event starts a run.
func (b *bench) memory(ctx context.Context) error {
	return b.withSubject(ctx, func(s *subject) error {
		d := s.automate(ctx, s.endpoint(ctx, nil), "steps", s.stepsTemplate, nil)
		report := func(when, runs string) error {
			resident, err := s.ResidentBytes(ctx)
			row(when, runs, fmt.Sprintf("%d MB", resident/1e6))
			return err
		}
		header("After", "Runs", "Resident")
		time.Sleep(b.duration)
		err := inOrder(s.err, func() error { return report("idle", "") })
		for i := 1; i <= 10 && err == nil; i++ {
			began := time.Now()
			var runs int64
			if runs, err = sustain(ctx, b.soak/10, d.posting("steps", started)); err == nil {
				err = report((b.soak / 10 * time.Duration(i)).String(), rateOf(runs, began).String())
			}
		}
		return err
	})
}
