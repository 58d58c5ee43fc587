package main

import (
	"context"
	"fmt"
	"time"
)

// core holds an empty installation against the two baselines.
func (b *bench) core(ctx context.Context) error {
	return b.withSubject(ctx, func(s *subject) error {
		w, err := s.prepareWork(ctx, 1)
		if err != nil {
			return err
		}
		header("Work", "Sluice", "Baseline", "Ratio")
		if err := withBareHandler(ctx, func(post operation) error { return b.againstHandler(ctx, w, post) }); err != nil {
			return err
		}
		return b.withBareTemporal(ctx, func(bare *runner) error { return b.againstTemporal(ctx, w, bare) })
	})
}

func (b *bench) againstHandler(ctx context.Context, w work, post operation) error {
	got, err := rates(ctx, b.duration/3, load{op: post}, w.ignored, w.redelivered)
	if err == nil {
		rateRow("Verified, selected by nothing", got[1], got[0])
		rateRow("Redelivery", got[2], got[0])
	}
	return err
}

func (b *bench) againstTemporal(ctx context.Context, w work, bare *runner) error {
	took, err := medians(ctx, samples, latencyRest, bare.pair, w.stepsExecuting, w.workflowExecuting)
	if err != nil {
		return err
	}
	timeRow("Post to a steps run executing, p50", took[1], took[0])
	timeRow("Post to a team's workflow executing, p50", took[2], took[0])
	got, err := rates(ctx, b.duration, load{bare.pair, bare.completing(benchQueue, 2)}, w.stepsRuns, w.workflowRuns)
	if err != nil {
		return err
	}
	rateRow("Every event starts a steps run", got[1], got[0])
	rateRow("Every event starts a team's workflow", got[2], got[0])
	accepted, run, err := w.burst(ctx, b.burst)
	if err == nil {
		rateRow(fmt.Sprintf("A burst of %d, accepted on disk", b.burst), accepted, got[0])
		rateRow("The burst's runs, all completed", run, got[0])
	}
	return err
}

func rateRow(work string, got, against perSecond) {
	row(work, got.String(), against.String(), ratio(got, against))
}

func timeRow(work string, got, against time.Duration) {
	row(work, millis(got), millis(against), ratio(got, against))
}
