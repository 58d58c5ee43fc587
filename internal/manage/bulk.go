package manage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sluice/internal/store"
	"sluice/models"
)

// BulkRetry selects decisions to take again.
type BulkRetry struct {
	DecisionFilter
	DryRun bool   `json:"dryRun" doc:"Count what would be taken, and change nothing."`
	Limit  int    `json:"limit" minimum:"1" maximum:"500" doc:"How many decisions this call goes through. 500 when left out."`
	Cursor string `json:"cursor,omitempty" maxLength:"200" doc:"The nextCursor of the call before, which had the same filters."`
}

// BulkProgress is how far one call of a bulk retry came.
type BulkProgress struct {
	DryRun    bool                     `json:"dryRun"`
	Matched   int64                    `json:"matched" doc:"The decisions that were left to go through when this call began."`
	ByOutcome map[models.Outcome]int64 `json:"byOutcome,omitempty" doc:"The same by outcome, for a call without a cursor."`
	Retried   int64                    `json:"retried"`
	Skipped   int64                    `json:"skipped" doc:"Those that could not be taken again."`
	// SkippedBecause counts the skipped by the message that a single retry would have given.
	SkippedBecause map[string]int64 `json:"skippedBecause,omitempty"`
	Remaining      int64            `json:"remaining"`
	NextCursor     *string          `json:"nextCursor" doc:"Null when nothing remains."`
}

// bulkCursor is where a bulk retry stands between two calls.
type bulkCursor struct {
	// until is fixed by the first call, so that the rows which the retry makes are never taken by it.
	until time.Time
	// remaining saves counting the rest again for every batch.
	remaining int64
	after     string
}

const bulkCursorFormat = "%x.%x.%s"

func (c bulkCursor) String() string {
	return fmt.Sprintf(bulkCursorFormat, c.until.UnixMicro(), c.remaining, c.after)
}

func parseBulkCursor(text string) (bulkCursor, error) {
	var c bulkCursor
	var micros int64
	_, err := fmt.Sscanf(text, bulkCursorFormat, &micros, &c.remaining, &c.after)
	if c.until = time.UnixMicro(micros); err != nil || micros < 0 || c.until.Year() >= 10000 {
		return c, models.Invalid("cursor", "is not a nextCursor that a bulk retry gave")
	}
	return c, nil
}

// RetryDecisions takes one batch of the matching decisions again, oldest first. It leaves out those that
// a later event superseded or resolved, and does not wait for the new outcomes.
func (s *Service) RetryDecisions(ctx context.Context, actor Actor, teamID string, p Patch[BulkRetry]) (BulkProgress, error) {
	v := s.view(actor)
	g, err := v.team(ctx, teamID, levelLead)
	if err != nil {
		return BulkProgress{}, err
	}
	in, err := p.onto(BulkRetry{Limit: store.MaxLimit})
	if err != nil {
		return BulkProgress{}, err
	}
	filter, err := in.stored(teamID)
	if err != nil {
		return BulkProgress{}, err
	}
	progress := BulkProgress{DryRun: in.DryRun, SkippedBecause: map[string]int64{}}
	if filter.Live, filter.Outcomes = true, worthRetrying(filter.Outcomes); len(filter.Outcomes) == 0 {
		return progress, nil
	}

	var cursor bulkCursor
	if in.Cursor != "" {
		cursor, err = parseBulkCursor(in.Cursor)
	} else {
		cursor, progress.ByOutcome, err = s.startBulk(ctx, filter)
	}
	progress.Matched, progress.Remaining = cursor.remaining, cursor.remaining
	if err != nil || in.DryRun {
		return progress, err
	}
	if err := v.mayLaunch(ctx, g.Team, nil); err != nil {
		return progress, err
	}

	filter.Until = cursor.until
	page, err := s.store.Decisions(ctx, filter, store.Paging{Limit: in.Limit, Cursor: cursor.after, OldestFirst: true})
	if err != nil {
		return progress, err
	}
	refusals, err := s.ledger.RetryAll(ctx, page.Items, s.sanction(ctx, actor, actionRetry))
	if err != nil {
		return progress, err
	}
	for _, refusal := range refusals {
		progress.SkippedBecause[refusal.Message]++
	}
	progress.Retried, progress.Skipped, progress.Remaining = int64(len(page.Items)-len(refusals)), int64(len(refusals)), 0
	if page.NextCursor != "" {
		progress.Remaining = max(cursor.remaining-int64(len(page.Items)), 1)
		progress.NextCursor = new(bulkCursor{cursor.until, progress.Remaining, page.NextCursor}.String())
	}
	return progress, nil
}

// worthRetrying narrows the outcomes asked for, or all if none were, to those a bulk retry takes.
func worthRetrying(asked []models.Outcome) []models.Outcome {
	return slices.DeleteFunc(models.RetryableOutcomes(), func(o models.Outcome) bool {
		return o == models.SuppressedSuperseded || o == models.SuppressedResolved || len(asked) > 0 && !slices.Contains(asked, o)
	})
}

func (s *Service) startBulk(ctx context.Context, filter store.DecisionFilter) (bulkCursor, map[models.Outcome]int64, error) {
	if now := models.Now(); filter.Until.IsZero() || filter.Until.After(now) {
		filter.Until = now
	}
	counts, err := s.store.CountDecisions(ctx, filter)
	cursor := bulkCursor{until: filter.Until}
	for _, n := range counts {
		cursor.remaining += n
	}
	return cursor, counts, err
}
