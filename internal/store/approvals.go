package store

import (
	"context"
	"slices"
	"time"

	"sluice/models"
)

// RequestApproval has a run await a verdict. It does nothing when the step has asked before.
func (s *Store) RequestApproval(ctx context.Context, decisionID string, approval models.Approval) error {
	return s.changeApprovals(ctx, decisionID, func(run *models.Run) error {
		if _, asked := run.Approval(approval.Step); !asked {
			run.Approvals = append(run.Approvals, approval)
			run.RunStatus = models.StatusAwaitingApproval
		}
		return nil
	})
}

// RecordVerdict answers the approval that a run awaits, and leaves an order to tell the run.
// Of racing callers one wins; the others get CodeConflict, as when nothing awaits a verdict.
func (s *Store) RecordVerdict(ctx context.Context, decisionID string, verdict models.Verdict, actorID string, now time.Time) error {
	return s.changeApprovals(ctx, decisionID, func(run *models.Run) error {
		at := slices.IndexFunc(run.Approvals, func(a models.Approval) bool { return a.Verdict == "" })
		if at < 0 {
			return errNotAwaiting
		}
		approval := &run.Approvals[at]
		if !now.Before(approval.ExpiresAt) {
			return models.Errorf(models.CodeConflict, "the approval has timed out")
		}
		approval.Verdict, approval.DecidedBy, approval.DecidedAt = verdict, actorID, &now
		run.RunStatus, run.VerdictDue, run.WatchAt = models.StatusRunning, true, &now
		return nil
	})
}

// CloseApproval ends a step's wait and returns its verdict, which is Expired unless someone gave one.
func (s *Store) CloseApproval(ctx context.Context, decisionID, step string, now time.Time) (models.Approval, error) {
	var closed models.Approval
	err := s.changeApprovals(ctx, decisionID, func(run *models.Run) error {
		at := slices.IndexFunc(run.Approvals, func(a models.Approval) bool { return a.Step == step })
		if at < 0 {
			return errNotAwaiting
		}
		approval := &run.Approvals[at]
		if approval.Verdict == "" {
			approval.Verdict, approval.DecidedAt = models.Expired, &now
		}
		// A late repeat must not hide that a later step is waiting.
		if at == len(run.Approvals)-1 {
			run.RunStatus = models.StatusRunning
		}
		closed = *approval
		return nil
	})
	return closed, err
}

var errNotAwaiting = models.Errorf(models.CodeConflict, "the run is not awaiting approval")

// changeApprovals edits an open run's approvals, status and orders.
func (s *Store) changeApprovals(ctx context.Context, decisionID string, change func(*models.Run) error) error {
	return s.Transact(ctx, func(tx *Store) error {
		// Writing the row locks it in both databases, so what is read next holds until the commit.
		if err := tx.write(ctx).Exec("UPDATE decisions SET approvals = approvals WHERE id = ?", decisionID).Error; err != nil {
			return err
		}
		decision, err := tx.Decision(ctx, decisionID)
		if err != nil {
			return err
		}
		if !decision.InFlight() {
			return errNotAwaiting
		}
		if err := change(&decision.Run); err != nil {
			return err
		}
		return affected(tx.write(ctx).Model(&decision).
			Select("approvals", "run_status", "verdict_due", "watch_at").UpdateColumns(&decision))
	})
}
