package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"sluice/models"
)

// DecisionFilter narrows a team's history. A zero field, TeamID aside, matches everything.
type DecisionFilter struct {
	TeamID       string
	EndpointID   string
	AutomationID string
	Outcomes     []models.Outcome
	RunStatus    models.RunStatus
	// EventIDs and Subjects are keys, any of which matches.
	EventIDs []string
	Subjects []string
	// Since is inclusive and Until is not.
	Since, Until time.Time
	// Live leaves out the rows that were taken again.
	Live bool
}

// Decisions lists a team's history. It takes a page from each range, and merges them.
func (s *Store) Decisions(ctx context.Context, f DecisionFilter, p Paging) (Page[models.Decision], error) {
	var pages []any
	for _, query := range s.ranges(ctx, f) {
		query, err := p.window(query.Select("id, created_at, seq"))
		if err != nil {
			return Page[models.Decision]{}, err
		}
		pages = append(pages, query)
	}
	if len(pages) == 0 {
		return Page[models.Decision]{Items: []models.Decision{}}, nil
	}
	p.Cursor = ""
	union := strings.Repeat(" UNION ALL SELECT * FROM (?) AS page", len(pages))[len(" UNION ALL "):]
	merged, _ := p.window(s.read(ctx).Table("("+union+") AS pages", pages...).Select("id")) // Only a cursor can be wrong.
	return page[models.Decision](s.read(ctx).Omit("plan", "corrections").Where("id IN (?)", merged), p)
}

// CountDecisions counts a team's history by outcome.
func (s *Store) CountDecisions(ctx context.Context, f DecisionFilter) (map[models.Outcome]int64, error) {
	counts := map[models.Outcome]int64{}
	for _, query := range s.ranges(ctx, f) {
		var rows []struct {
			Outcome models.Outcome
			Total   int64
		}
		if err := query.Select("outcome, COUNT(*) AS total").Group("outcome").Scan(&rows).Error; err != nil {
			return nil, err
		}
		for _, r := range rows {
			counts[r.Outcome] += r.Total
		}
	}
	return counts, nil
}

// ranges splits a filter into queries that share no row, and that each read one range of one index in order.
// Given the filter whole, both planners will walk a million rows in time order to find a rare few.
func (s *Store) ranges(ctx context.Context, f DecisionFilter) (queries []*gorm.DB) {
	rest, restArgs := f.unindexed()
	add := func(indexed string, args ...any) {
		query := s.read(ctx).Table("decisions").Where(indexed, args...).Where(rest, restArgs...)
		if !f.Since.IsZero() {
			query = query.Where("created_at >= ?", f.Since)
		}
		if !f.Until.IsZero() {
			query = query.Where("created_at < ?", f.Until)
		}
		queries = append(queries, query)
	}
	switch outcomes := f.possibleOutcomes(); {
	case len(outcomes) == 0:
	case len(f.EventIDs) > 0:
		for _, key := range distinct(f.EventIDs) {
			add("event_id = ?", key)
		}
	case len(f.Subjects) > 0:
		for _, key := range distinct(f.Subjects) {
			add("subject_key = ?", key)
		}
	case f.RunStatus != "" && f.RunStatus != models.StatusCompleted:
		add("team_id = ? AND run_status = ? AND run_status NOT IN ('', 'COMPLETED')", f.TeamID, f.RunStatus)
	default:
		owner, id := f.owner()
		for _, outcome := range outcomes {
			add(owner+" = ? AND outcome = ?", id, outcome)
		}
	}
	return queries
}

// owner is the narrowest of the three that the filter names.
func (f DecisionFilter) owner() (column, id string) {
	switch {
	case f.AutomationID != "":
		return "automation_id", f.AutomationID
	case f.EndpointID != "":
		return "endpoint_id", f.EndpointID
	default:
		return "team_id", f.TeamID
	}
}

func (f DecisionFilter) possibleOutcomes() []models.Outcome {
	return slices.DeleteFunc(models.Outcomes(), func(o models.Outcome) bool {
		return len(f.Outcomes) > 0 && !slices.Contains(f.Outcomes, o) || f.RunStatus != "" && o != models.Started && o != models.Starting
	})
}

// unindexed is the whole filter but for its times. The CASE keeps a planner from choosing another index by it.
func (f DecisionFilter) unindexed() (string, []any) {
	tests, args := []string{"team_id = ?"}, []any{f.TeamID}
	add := func(asked bool, test string, values ...any) {
		if asked {
			tests, args = append(tests, test), append(args, values...)
		}
	}
	add(f.EndpointID != "", "endpoint_id = ?", f.EndpointID)
	add(f.AutomationID != "", "automation_id = ?", f.AutomationID)
	add(len(f.Outcomes) > 0, "outcome IN ?", f.Outcomes)
	add(f.RunStatus != "", "run_status = ?", f.RunStatus)
	add(len(f.EventIDs) > 0, "event_id IN ?", f.EventIDs)
	add(len(f.Subjects) > 0, "subject_key IN ?", f.Subjects)
	add(f.Live, "retried_at IS NULL")
	return "CASE WHEN " + strings.Join(tests, " AND ") + " THEN TRUE ELSE FALSE END", args
}

func distinct(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }
