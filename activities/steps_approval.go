package activities

import (
	"cmp"
	"context"
	"time"

	"sluice/models"
)

// maxMessageLength bounds an approval's message, in characters, once its placeholders are filled in.
const maxMessageLength = 8000

func approvalTimeout(s *models.ApprovalStep) time.Duration {
	return time.Duration(cmp.Or(s.TimeoutMinutes, 24*60)) * time.Minute
}

func isApproval(s models.Step) bool { return s.Approval != nil }

// RequestApproval writes an approval step's question to the ledger, where leads see it.
func (a *Steps) RequestApproval(ctx context.Context, in StepInput) error {
	s, err := a.admit(ctx, in, isApproval)
	if err != nil {
		return err
	}
	values, err := a.values(ctx, s, in)
	if err != nil {
		return err
	}
	message, err := values.Text(s.Approval.Message)
	if err != nil {
		return s.failf("message: %v", err)
	}
	message = models.Excerpt(message, maxMessageLength)
	approval := models.Approval{Step: s.Name, Message: message, ExpiresAt: models.Now().Add(approvalTimeout(s.Approval))}
	if err := a.Store.RequestApproval(ctx, s.decision.ID, approval); err != nil {
		return ledgerUnavailable(ctx, err)
	}
	return nil
}

// VerdictInput asks how an approval step stands.
type VerdictInput struct {
	StepInput
	// TimedOut ends the wait even when nobody has answered.
	TimedOut bool `json:"timedOut,omitempty"`
}

// ReadVerdict returns the ledger's verdict on an approval step, which is empty while the step should wait on.
func (a *Steps) ReadVerdict(ctx context.Context, in VerdictInput) (models.Verdict, error) {
	s, err := a.admit(ctx, in.StepInput, isApproval)
	if err != nil {
		return "", err
	}
	approval, asked := s.decision.Approval(s.Name)
	if !asked {
		return "", refuseStep("step " + s.Name + " has not asked for approval")
	}
	if approval.Verdict == "" && !in.TimedOut {
		return "", nil
	}
	if approval, err = a.Store.CloseApproval(ctx, s.decision.ID, s.Name, models.Now()); err != nil {
		return "", ledgerUnavailable(ctx, err)
	}
	return approval.Verdict, nil
}
