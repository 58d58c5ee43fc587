package ledger

import (
	"context"
	"time"
)

// pruneBatch keeps each delete short, so that events are not held up behind it.
const pruneBatch = 1000

// Prune deletes the suppressed and failed decisions, and the hourly counts, from before the cutoff.
// It calls progress with the running total after each batch.
func (l *Ledger) Prune(ctx context.Context, cutoff time.Time, progress func(pruned int)) (pruned int, err error) {
	for teamID := ""; ; {
		if teamID, err = l.store.NextLedgerTeam(ctx, teamID); err != nil {
			return pruned, err
		}
		if teamID == "" {
			return pruned, l.store.PruneActivity(ctx, cutoff)
		}
		for n := pruneBatch; n == pruneBatch; {
			if n, err = l.store.PruneDecisions(ctx, teamID, cutoff, pruneBatch); err != nil {
				return pruned, err
			}
			pruned += n
			progress(pruned)
		}
	}
}
