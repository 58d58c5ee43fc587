package store

import (
	"context"
	"time"

	"sluice/models"
)

// A queued row sleeps until its due_at is set. Only the head of a line is woken by what it waits
// for; each of the others is woken by the row it is behind. So a wake costs the same however long the line.
const sleepingHeads = "outcome = 'QUEUED' AND behind IS NULL AND "

// wake makes rows due as of their arrival, so that they go ahead of any backlog that came after them.
func (s *Store) wake(ctx context.Context, where string, args ...any) (bool, error) {
	result := s.write(ctx).Exec("UPDATE decisions SET due_at = created_at WHERE "+where, args...)
	return result.RowsAffected > 0, result.Error
}

// WakeAutomation has an automation's waiting events looked at again. Call it in the Change that edits or deletes it.
func (s *Store) WakeAutomation(ctx context.Context, automationID string) error {
	_, err := s.wake(ctx, sleepingHeads+"automation_id = ?", automationID)
	return err
}

// WakeBudgetHolds wakes the events that wait for budget.
func (s *Store) WakeBudgetHolds(ctx context.Context) error {
	_, err := s.wake(ctx, sleepingHeads+"hold = 'budget'")
	return err
}

// WakeFollowers wakes the rows directly behind one, and reports whether there were any.
func (s *Store) WakeFollowers(ctx context.Context, id string) (bool, error) {
	return s.wake(ctx, "behind = ?", id)
}

// WakeHeldBy wakes the events that a run was holding, in its scope or in its automation.
func (s *Store) WakeHeldBy(ctx context.Context, run models.Decision, inScope, inAutomation []models.Hold) error {
	_, err := s.wake(ctx, sleepingHeads+"endpoint_id = ? AND scope_key = ? AND hold IN ?", run.EndpointID, run.ScopeKey, inScope)
	if err == nil {
		_, err = s.wake(ctx, sleepingHeads+"automation_id = ? AND hold IN ?", run.AutomationID, inAutomation)
	}
	return err
}

// Undecided returns an endpoint's oldest rows that want a decision: new ones, and queued ones that were woken.
func (s *Store) Undecided(ctx context.Context, endpointID string, now time.Time, limit int) ([]models.Decision, error) {
	var rows []models.Decision
	err := s.read(ctx).Raw(`
		SELECT * FROM (SELECT * FROM decisions WHERE outcome = 'PENDING' AND endpoint_id = ? ORDER BY seq LIMIT ?) AS fresh
		UNION ALL
		SELECT * FROM (SELECT * FROM decisions WHERE outcome = 'QUEUED' AND endpoint_id = ? AND due_at <= ? ORDER BY seq + 0 LIMIT ?) AS woken
		ORDER BY seq LIMIT ?`, endpointID, limit, endpointID, now, limit, limit).Scan(&rows).Error
	return rows, err
}

// Postpone keeps a row whose workflow is not getting through from taking the others' turns.
// A queued row is left alone: for it, being due also means being woken.
func (s *Store) Postpone(ctx context.Context, id string, until time.Time) error {
	return s.write(ctx).Exec("UPDATE decisions SET due_at = ? WHERE id = ? AND outcome IN ('PENDING', 'STARTING')", until, id).Error
}

// QueuedInScope returns the rows of d's automation that wait to start in d's scope, d aside.
func (s *Store) QueuedInScope(ctx context.Context, d models.Decision) ([]models.Decision, error) {
	return find[models.Decision](ctx, s, "seq", queuedStarts+"endpoint_id = ? AND scope_key = ?"+ofAutomation+" AND id <> ?",
		d.EndpointID, d.ScopeKey, d.AutomationID, d.ID)
}

// QueuedForSubject returns the rows that wait to start for d's subject.
func (s *Store) QueuedForSubject(ctx context.Context, d models.Decision) ([]models.Decision, error) {
	return find[models.Decision](ctx, s, "seq", queuedStarts+"endpoint_id = ? AND subject_key = ?", d.EndpointID, d.SubjectKey)
}
