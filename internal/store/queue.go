package store

import (
	"context"
	"time"

	"sluice/models"
)

// A queued row sleeps until its due_at is set. Only the head of a line is woken by what it waits
// for; each of the others is woken by the row it is behind. So a wake costs the same however long the line.
const sleepingHeads = "outcome = 'QUEUED' AND behind IS NULL AND "

func (s *Store) wake(ctx context.Context, now time.Time, where string, args ...any) (bool, error) {
	result := s.write(ctx).Exec("UPDATE decisions SET due_at = ? WHERE "+where, append([]any{now}, args...)...)
	return result.RowsAffected > 0, result.Error
}

// WakeAutomation has an automation's waiting events looked at again. Call it in the Change that edits or deletes it.
func (s *Store) WakeAutomation(ctx context.Context, automationID string) error {
	_, err := s.wake(ctx, models.Now(), sleepingHeads+"automation_id = ?", automationID)
	return err
}

// WakeBudgetHolds wakes the events that wait for budget.
func (s *Store) WakeBudgetHolds(ctx context.Context) error {
	_, err := s.wake(ctx, models.Now(), sleepingHeads+"hold = 'budget'")
	return err
}

// WakeFollowers wakes the rows directly behind one, and reports whether there were any.
func (s *Store) WakeFollowers(ctx context.Context, id string, now time.Time) (bool, error) {
	return s.wake(ctx, now, "behind = ?", id)
}

// WakeAfterRun wakes the events that a run held, by its scope or by its automation's limits.
func (s *Store) WakeAfterRun(ctx context.Context, run models.Decision, now time.Time) error {
	_, err := s.wake(ctx, now, "outcome = 'QUEUED' AND endpoint_id = ? AND scope_key = ? AND behind IS NULL",
		run.EndpointID, run.ScopeKey)
	if err == nil {
		_, err = s.wake(ctx, now, sleepingHeads+"hold IN ('concurrency', 'daily_cap') AND automation_id = ?", run.AutomationID)
	}
	return err
}
