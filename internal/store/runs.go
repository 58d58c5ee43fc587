package store

import (
	"context"
	"time"

	"sluice/models"
)

// OpenRuns returns an endpoint's runs that are not recorded as over, in any of the scopes or for any of the subjects.
func (s *Store) OpenRuns(ctx context.Context, endpointID string, scopes, subjects []string) ([]models.Decision, error) {
	var runs []models.Decision
	for column, keys := range map[string][]string{"scope_key": scopes, "subject_key": subjects} {
		if len(keys) == 0 {
			continue
		}
		var found []models.Decision
		if err := s.read(ctx).Where(openRuns+"endpoint_id = ? AND "+column+" IN ?", endpointID, keys).Find(&found).Error; err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	return runs, nil
}

// RunsToWatch returns the runs that Temporal is due to be asked about.
func (s *Store) RunsToWatch(ctx context.Context, now time.Time, limit int) ([]models.Decision, error) {
	var runs []models.Decision
	err := s.read(ctx).Omit("facts").Where("watch_at <= ? AND outcome <> 'STARTING'", now).Order("watch_at").Limit(limit).Find(&runs).Error
	return runs, err
}

// AwaitScope has the open runs in d's scope watched closely, from watchAt.
func (s *Store) AwaitScope(ctx context.Context, d models.Decision, watchAt time.Time) error {
	return s.await(ctx, watchAt, "endpoint_id = ? AND scope_key = ?", d.EndpointID, d.ScopeKey)
}

// AwaitAutomation has the open runs of d's automation watched closely, from watchAt.
func (s *Store) AwaitAutomation(ctx context.Context, d models.Decision, watchAt time.Time) error {
	return s.await(ctx, watchAt, "automation_id = ?", d.AutomationID)
}

func (s *Store) await(ctx context.Context, watchAt time.Time, where string, args ...any) error {
	return s.write(ctx).Exec("UPDATE decisions SET awaited = TRUE, watch_at = ? WHERE "+openRuns+"awaited = FALSE AND "+where,
		append([]any{watchAt}, args...)...).Error
}

// OrderCancel asks the watcher to cancel an open run, and to terminate it at terminateAt if that is set.
// It returns ErrNotFound when the run is over. An earlier deadline stands.
func (s *Store) OrderCancel(ctx context.Context, id string, now time.Time, terminateAt *time.Time) error {
	return affected(s.write(ctx).Exec(`UPDATE decisions SET cancel_due = TRUE, watch_at = ?, terminate_at = COALESCE(terminate_at, ?)
		WHERE `+openRuns+"id = ?", now, terminateAt, id))
}

// SaveWatch records a look at a run that is still open, and clears its orders as delivered. If the row was
// given a new order since it was read, nothing is written and the run is looked at again.
func (s *Store) SaveWatch(ctx context.Context, run models.Decision, status models.RunStatus, next time.Time) error {
	return s.write(ctx).Exec(`UPDATE decisions SET watch_at = ?, cancel_due = FALSE, verdict_due = FALSE,
		run_status = CASE run_status WHEN 'AWAITING_APPROVAL' THEN run_status ELSE ? END
		WHERE id = ? AND watch_at = ?`, next, status, run.ID, run.WatchAt).Error
}

// DeferWatch puts off a run that Temporal did not answer about, and keeps its orders.
func (s *Store) DeferWatch(ctx context.Context, run models.Decision, next time.Time) error {
	return s.write(ctx).Exec("UPDATE decisions SET watch_at = ? WHERE id = ? AND watch_at = ?", next, run.ID, run.WatchAt).Error
}

// SaveRunStatus moves an open run between RUNNING and NO_WORKER.
func (s *Store) SaveRunStatus(ctx context.Context, id string, status models.RunStatus) error {
	return s.write(ctx).Exec("UPDATE decisions SET run_status = ? WHERE id = ? AND run_status IN ('RUNNING', 'NO_WORKER')", status, id).Error
}

// EndRun records a run as over. It reports whether this call was the one to do so, and whether an event waited for the run.
func (s *Store) EndRun(ctx context.Context, id string, seen models.Observation, costCents int64) (ended, awaited bool, err error) {
	var rows []bool
	err = s.write(ctx).Raw(`UPDATE decisions SET run_status = ?, ended_at = ?, reason = ?, cost_cents = ?, watch_at = NULL
		WHERE id = ? AND ended_at IS NULL RETURNING awaited`, seen.Status, seen.EndedAt, seen.Reason, costCents, id).Scan(&rows).Error
	return len(rows) > 0, len(rows) > 0 && rows[0], err
}
