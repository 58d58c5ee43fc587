package store

import (
	"context"
	"iter"
	"time"

	"sluice/models"
)

// guardMemory is the furthest back that a cooldown, a daily cap or a month's budget looks.
const guardMemory = 31 * 24 * time.Hour

// Replayable yields an endpoint's decisions from since until just before until, oldest first. Ahead of
// them come the earlier runs that can bear on their guards, without their facts.
func (s *Store) Replayable(ctx context.Context, endpoint models.Endpoint, since, until time.Time) iter.Seq2[models.Decision, error] {
	return func(yield func(models.Decision, error) bool) {
		if !s.yieldEarlierRuns(ctx, endpoint.ID, since, yield) {
			return
		}
		filter := DecisionFilter{TeamID: endpoint.TeamID, EndpointID: endpoint.ID, Since: since, Until: until}
		for paging := (Paging{Limit: MaxLimit, OldestFirst: true}); ; {
			page, err := s.Decisions(ctx, filter, paging)
			if err != nil {
				yield(models.Decision{}, err)
				return
			}
			for _, d := range page.Items {
				if !yield(d, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
			// The cursor is the bound from here on. Given two, SQLite may seek to the earlier and scan from there.
			paging.Cursor, filter.Since = page.NextCursor, time.Time{}
		}
	}
}

// yieldEarlierRuns streams one query, because each page would look up the later subjects again.
// It reports whether to go on.
func (s *Store) yieldEarlierRuns(ctx context.Context, endpointID string, since time.Time, yield func(models.Decision, error) bool) bool {
	db := s.read(ctx)
	rows, err := db.Raw(`
		SELECT seq, id, created_at, automation_id, action, subject_key, scope_key, outcome, run_status, cost_cents, started_at, ended_at
		FROM decisions WHERE `+startedRuns+`endpoint_id = ? AND created_at < ? AND (
			ended_at IS NULL OR ended_at > ?
			OR subject_key IN (SELECT subject_key FROM decisions WHERE endpoint_id = ? AND outcome IN ? AND created_at >= ?))
		ORDER BY created_at, seq`, endpointID, since, since.Add(-guardMemory), endpointID, models.Outcomes(), since).Rows()
	if err != nil {
		yield(models.Decision{}, err)
		return false
	}
	defer rows.Close()
	for rows.Next() {
		var d models.Decision
		if err := db.ScanRows(rows, &d); !yield(d, err) || err != nil {
			return false
		}
	}
	if err := rows.Err(); err != nil {
		yield(models.Decision{}, err)
		return false
	}
	return true
}
