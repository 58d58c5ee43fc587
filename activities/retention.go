package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"

	"sluice/internal/ledger"
	"sluice/models"
)

// Retention holds the activity of the daily clean-up.
type Retention struct {
	Ledger *ledger.Ledger
	// Keep is the worker's setting and not the workflow's input, so reaching Temporal is not enough to erase the history.
	Keep time.Duration
}

// PruneResult is what a clean-up did.
type PruneResult struct {
	Pruned int `json:"pruned"`
}

// Prune deletes the old decisions that started nothing.
func (a *Retention) Prune(ctx context.Context) (PruneResult, error) {
	pruned, err := a.Ledger.Prune(ctx, models.Now().Add(-a.Keep), func(pruned int) { activity.RecordHeartbeat(ctx, pruned) })
	if err != nil {
		return PruneResult{}, ledgerUnavailable(ctx, err)
	}
	return PruneResult{Pruned: pruned}, nil
}
