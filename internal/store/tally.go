package store

import (
	"context"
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
		return tx.write(ctx).Clauses(add).CreateInBatches(counts, rowsPerStatement).Error
	})
}

// IgnoredTypes returns the event types that an endpoint's counts name in one hour.
func (s *Store) IgnoredTypes(ctx context.Context, endpointID string, hour time.Time) ([]string, error) {
	var types []string
	err := s.read(ctx).Raw("SELECT DISTINCT label FROM activity_counts WHERE endpoint_id = ? AND hour = ? AND kind = ?",
		endpointID, hour, models.ActivityIgnored).Scan(&types).Error
	return types, err
}
