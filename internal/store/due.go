package store

import (
	"context"
	"slices"
	"time"

	"sluice/models"
)

// Due returns the unfinished rows that have wanted their workflow for longest. When those are limit or
// more, the oldest rows of the endpoints they leave out come first, so one sender's backlog holds up no other.
func (s *Store) Due(ctx context.Context, now time.Time, limit int) ([]models.Decision, error) {
	oldest, err := s.due(ctx, limit, "due_at <= ?", now)
	if err != nil || len(oldest) < limit {
		return oldest, err
	}
	others, err := s.dueEndpoints(ctx, now)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(id string) bool {
		return slices.ContainsFunc(oldest, func(d models.Decision) bool { return d.EndpointID == id })
	})
	var rows []models.Decision
	for _, id := range others {
		more, err := s.due(ctx, max(limit/len(others), 1), "endpoint_id = ? AND due_at <= ?", id, now)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	return append(rows, oldest...), nil
}

func (s *Store) due(ctx context.Context, limit int, where string, args ...any) ([]models.Decision, error) {
	var rows []models.Decision
	err := s.read(ctx).Omit("plan").Where(where, args...).Order("due_at, seq").Limit(limit).Find(&rows).Error
	return rows, err
}

// dueEndpoints skips from one endpoint to the next in the index, where DISTINCT would read the whole backlog.
func (s *Store) dueEndpoints(ctx context.Context, now time.Time) ([]string, error) {
	var ids []string
	err := s.read(ctx).Raw(`WITH RECURSIVE seen (id) AS (
			SELECT MIN(endpoint_id) FROM decisions WHERE due_at IS NOT NULL
			UNION ALL
			SELECT (SELECT MIN(endpoint_id) FROM decisions WHERE due_at IS NOT NULL AND endpoint_id > seen.id) FROM seen WHERE id IS NOT NULL)
		SELECT id FROM seen WHERE (SELECT MIN(due_at) FROM decisions WHERE due_at IS NOT NULL AND endpoint_id = seen.id) <= ?`, now).Scan(&ids).Error
	return ids, err
}
