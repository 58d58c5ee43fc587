package store

import (
	"context"
	"errors"
	"time"

	"sluice/models"
)

// NextLedgerTeam returns the first team id after the given one that has decisions, or "" after the last.
// It asks the ledger and not the teams, because decisions outlive a deleted team.
func (s *Store) NextLedgerTeam(ctx context.Context, after string) (string, error) {
	var teamID string
	err := s.read(ctx).Raw("SELECT team_id FROM decisions WHERE team_id > ? ORDER BY team_id LIMIT 1", after).Scan(&teamID).Error
	return teamID, err
}

// PruneDecisions deletes up to limit of a team's decisions that did nothing and are older than the cutoff.
// A rerun's row stays: it is the live row of an event that had a run, and so what keeps a redelivery from starting another.
func (s *Store) PruneDecisions(ctx context.Context, teamID string, cutoff time.Time, limit int) (int, error) {
	result := s.write(ctx).Exec(`DELETE FROM decisions WHERE id IN (
		SELECT id FROM decisions WHERE team_id = ? AND outcome IN ? AND created_at < ? AND attempt = 1 LIMIT ?)`,
		teamID, models.RetryableOutcomes(), cutoff, limit)
	return int(result.RowsAffected), result.Error
}

// PruneActivity deletes the hourly counts from before the cutoff.
func (s *Store) PruneActivity(ctx context.Context, cutoff time.Time) error {
	return errors.Join(
		s.write(ctx).Exec("DELETE FROM activity_counts WHERE hour < ?", cutoff).Error,
		s.write(ctx).Exec("DELETE FROM outcome_counts WHERE hour < ?", cutoff).Error,
	)
}
