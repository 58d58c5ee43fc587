package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/manage"
	"sluice/models"
)

// retryBatch is how many decisions go by between two lines of progress.
const retryBatch = 100

func retryCommand(con *console.Console) *cobra.Command {
	var (
		flags       filterFlags
		all, dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "retry [ID]",
		Short: "Decide again on events that were suppressed or failed to start",
		Long: `Decide again on one event that was suppressed or failed to start, or on all that the filters
select, oldest first. Every guard applies again. In bulk, superseded and resolved events are left out.`,
		Example: "  sluice retry --outcome SUPPRESSED_BUDGET --since 24h --dry-run",
		Args:    cobra.MaximumNArgs(1),
	}
	s := inTeam(con, cmd, func(ctx context.Context, s *session, args []string) error {
		bulk := all || !flags.empty()
		switch {
		case len(args) == 1 && (bulk || dryRun):
			return errors.New("the filters, --all and --dry-run are for a retry in bulk, which takes no id")
		case len(args) == 1:
			d, err := post[models.Decision](ctx, s, decisionPath(args[0])+"/retry", nil)
			if err != nil {
				return err
			}
			return s.explain(d)
		case !bulk && !dryRun:
			return errors.New("say what to retry: a decision's id, a filter such as --outcome, or --all")
		}
		filter, err := flags.resolve(ctx, s)
		if err != nil {
			return err
		}
		total, err := s.retryAll(ctx, manage.BulkRetry{DecisionFilter: filter, DryRun: dryRun, Limit: retryBatch})
		if err != nil {
			return err
		}
		return s.reportRetries(total)
	})
	s.offerJSON(cmd)
	flags.declare(cmd, s)
	cmd.Flags().BoolVar(&all, "all", false, "retry in bulk with no filter")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count what would be retried, and change nothing")
	return cmd
}

// retryAll returns the sum of its batches.
func (s *session) retryAll(ctx context.Context, request manage.BulkRetry) (manage.BulkProgress, error) {
	total := manage.BulkProgress{DryRun: request.DryRun, SkippedBecause: map[string]int64{}}
	for {
		batch, err := post[manage.BulkProgress](ctx, s, "/decisions/retry", request)
		if err != nil {
			return total, err
		}
		if request.Cursor == "" {
			total.Matched, total.ByOutcome = batch.Matched, batch.ByOutcome
		}
		total.Retried, total.Skipped, total.Remaining = total.Retried+batch.Retried, total.Skipped+batch.Skipped, batch.Remaining
		for reason, count := range batch.SkippedBecause {
			total.SkippedBecause[reason] += count
		}
		if batch.NextCursor == nil {
			return total, nil
		}
		s.Notef("%d of %d done\n", total.Retried+total.Skipped, total.Matched)
		request.Cursor = *batch.NextCursor
	}
}

func (s *session) reportRetries(total manage.BulkProgress) error {
	switch {
	case s.asJSON:
		if err := s.JSON(total); err != nil {
			return err
		}
	case total.DryRun:
		s.Printf("Would retry %d.\n", total.Matched)
		printCounts(s, total.ByOutcome)
	default:
		s.Printf("Retried %d and skipped %d. sluice decisions shows the new outcomes.\n", total.Retried, total.Skipped)
		printCounts(s, total.SkippedBecause)
	}
	if total.Skipped > 0 {
		return fmt.Errorf("%d could not be retried", total.Skipped)
	}
	return nil
}

func printCounts[K ~string](s *session, counts map[K]int64) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		s.Printf("%7d  %s\n", counts[key], key)
	}
}
