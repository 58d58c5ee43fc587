package store

import (
	"context"
	"encoding/json"
	"time"

	"sluice/models"
)

// SaveVerdict writes what was decided about a row, provided that its outcome is still was.
// Otherwise it returns ErrNotFound.
func (s *Store) SaveVerdict(ctx context.Context, d models.Decision, was models.Outcome) error {
	var plan *string
	if d.Plan != nil {
		text, err := json.Marshal(d.Plan)
		if err != nil {
			return err
		}
		plan = new(string(text))
	}
	return affected(s.write(ctx).Exec(`UPDATE decisions SET outcome = ?, reason = ?, blocked_by = ?, lifts_at = ?, refused = ?,
		due_at = ?, hold = ?, behind = ?, workflow_id = ?, namespace = ?, plan = ?, cost_cents = ?, started_at = ?, watch_at = NULL
		WHERE id = ? AND outcome = ?`,
		d.Outcome, d.Reason, d.BlockedBy, d.LiftsAt, d.Refused,
		d.DueAt, d.Hold, d.Behind, d.WorkflowID, d.Namespace, plan, d.CostCents, d.StartedAt, d.ID, was))
}

// MarkStarted records that Temporal has the run, or returns ErrNotFound when the row is no longer STARTING.
// The run may already have asked for an approval, and an order may already want it watched sooner.
func (s *Store) MarkStarted(ctx context.Context, id string, watchAt time.Time) error {
	return affected(s.write(ctx).Exec(`UPDATE decisions SET outcome = 'STARTED', due_at = NULL, watch_at = COALESCE(watch_at, ?),
		run_status = CASE run_status WHEN '' THEN 'RUNNING' ELSE run_status END
		WHERE id = ? AND outcome = 'STARTING'`, watchAt, id))
}

// UnsentSignals returns the decided signals for d's subject that have not been sent, up to d itself.
func (s *Store) UnsentSignals(ctx context.Context, d models.Decision) ([]models.Decision, error) {
	return find[models.Decision](ctx, s, "seq", "action = 'signal' AND outcome = 'STARTING' AND endpoint_id = ? AND subject_key = ? AND seq <= ?",
		d.EndpointID, d.SubjectKey, d.Seq)
}

// ResolvedBy returns an event that the cancel event d stopped from starting, or "" if there is none.
func (s *Store) ResolvedBy(ctx context.Context, d models.Decision) (string, error) {
	var id string
	err := s.read(ctx).Raw("SELECT id FROM decisions WHERE subject_key = ? AND blocked_by = ? LIMIT 1", d.SubjectKey, d.ID).Scan(&id).Error
	return id, err
}
