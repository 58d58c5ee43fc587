package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"sluice/models"
)

// AddActivity adds to the hourly counts. Replicas must pass them in the same order, or they can deadlock.
func (s *Store) AddActivity(ctx context.Context, counts []models.ActivityCount) error {
	add := clause.OnConflict{
		Columns:   []clause.Column{{Name: "endpoint_id"}, {Name: "hour"}, {Name: "kind"}, {Name: "label"}, {Name: "detail"}},
		DoUpdates: clause.Set{{Column: clause.Column{Name: "count"}, Value: gorm.Expr("activity_counts.count + excluded.count")}},
	}
	return s.Transact(ctx, func(tx *Store) error {
		if err := tx.write(ctx).Clauses(add).CreateInBatches(counts, rowsPerStatement).Error; err != nil {
			return err
		}
		return tx.addOutcomes(ctx, counts)
	})
}

// addOutcomes keeps the teams' sums in step with their endpoints' counts.
func (s *Store) addOutcomes(ctx context.Context, counts []models.ActivityCount) error {
	type key struct {
		teamID, outcome string
		hour            int64
	}
	sums := map[key]int64{}
	for _, c := range counts {
		if c.Kind == models.ActivityOutcome {
			sums[key{c.TeamID, c.Label, c.Hour.Unix()}] += c.Count
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(sums), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.teamID, b.teamID), cmp.Compare(a.hour, b.hour), cmp.Compare(a.outcome, b.outcome))
	}) {
		err := s.write(ctx).Exec(`INSERT INTO outcome_counts (team_id, hour, outcome, count) VALUES (?, ?, ?, ?)
			ON CONFLICT (team_id, hour, outcome) DO UPDATE SET count = outcome_counts.count + excluded.count`,
			k.teamID, time.Unix(k.hour, 0), k.outcome, sums[k]).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// IgnoredTypes returns the event types that an endpoint's counts name in one hour.
func (s *Store) IgnoredTypes(ctx context.Context, endpointID string, hour time.Time) ([]string, error) {
	var types []string
	err := s.read(ctx).Raw("SELECT DISTINCT label FROM activity_counts WHERE endpoint_id = ? AND hour = ? AND kind = ?",
		endpointID, hour, models.ActivityIgnored).Scan(&types).Error
	return types, err
}
