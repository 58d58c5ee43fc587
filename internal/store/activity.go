package store

import (
	"context"
	"time"

	"sluice/models"
)

// Activity returns an endpoint's counts for the hours from since up to until, newest first.
func (s *Store) Activity(ctx context.Context, teamID, endpointID string, since, until time.Time) ([]models.ActivityCount, error) {
	counts := []models.ActivityCount{}
	err := s.read(ctx).Where("team_id = ? AND endpoint_id = ? AND hour >= ? AND hour < ?", teamID, endpointID, since, until).
		Order("hour DESC, kind, count DESC, label, detail").Find(&counts).Error
	return counts, err
}

// OutcomeCount is how many decisions reached one outcome in one hour.
type OutcomeCount struct {
	Hour    time.Time      `json:"hour"`
	Outcome models.Outcome `json:"outcome"`
	Count   int64          `json:"count"`
}

// OutcomeCounts sums a team's endpoints, or with an endpointID takes that one, oldest hour first.
func (s *Store) OutcomeCounts(ctx context.Context, teamID, endpointID string, since, until time.Time) ([]OutcomeCount, error) {
	query := s.read(ctx).Table("outcome_counts").Select("hour, outcome, count")
	if endpointID != "" {
		query = s.read(ctx).Table("activity_counts").Select("hour, label AS outcome, count").
			Where("endpoint_id = ? AND kind = ?", endpointID, models.ActivityOutcome)
	}
	counts := []OutcomeCount{}
	err := query.Where("team_id = ? AND hour >= ? AND hour < ?", teamID, since, until).Order("hour, outcome").Scan(&counts).Error
	return counts, err
}
