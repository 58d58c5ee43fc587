package manage

import (
	"context"
	"maps"
	"slices"
	"time"

	"sluice/internal/ledger"
	"sluice/internal/store"
	"sluice/models"
)

// outcomeWithin is how long someone who takes an event again waits to hear what came of it.
const outcomeWithin = 4 * time.Second

// RerunInput corrects a run that ended badly.
type RerunInput struct {
	Inputs models.Inputs `json:"inputs,omitempty" doc:"Laid over the run's payload."`
}

// order is what the audit log keeps of something done to a decision. The facts stay in the ledger.
type order struct {
	AutomationID string `json:"automationId"`
	EventID      string `json:"eventId"`
	// NewDecisionID is the row that takes the event again.
	NewDecisionID string   `json:"newDecisionId,omitempty"`
	Corrected     []string `json:"correctedInputs,omitempty"`
}

// sanction authorises and audits orders inside the ledger's transactions. An order that makes a new row is a launch.
func (s *Service) sanction(ctx context.Context, actor Actor, did action) ledger.Sanction {
	// A bulk retry asks about one automation many times in a transaction, which holds the configuration still.
	var allowed *change
	var allowedFor string
	return func(tx *store.Store, d, touched models.Decision) (err error) {
		launches := touched.ID != d.ID
		if allowed == nil || allowed.db != tx || allowedFor != d.AutomationID {
			if allowed, err = s.mayOrder(ctx, tx, actor, d, launches); err != nil {
				return err
			}
			allowedFor = d.AutomationID
		}
		details := order{AutomationID: d.AutomationID, EventID: d.EventID}
		if launches {
			details.NewDecisionID, details.Corrected = touched.ID, slices.Sorted(maps.Keys(touched.Corrections))
		}
		return allowed.audit(ctx, did, subject{entityDecision, d.ID, d.TeamID, details})
	}
}

// mayOrder returns a change only if the actor may give an order about d.
func (s *Service) mayOrder(ctx context.Context, tx *store.Store, actor Actor, d models.Decision, launches bool) (*change, error) {
	c, err := s.begin(ctx, tx, actor)
	if err != nil {
		return nil, err
	}
	g, err := c.team(ctx, d.TeamID, levelLead)
	if err != nil {
		return nil, err
	}
	if !launches {
		return c, nil
	}
	a, err := c.automation(ctx, d.TeamID, d.AutomationID)
	if err != nil {
		return nil, err
	}
	if err := c.mayLaunch(ctx, g.Team, a.TargetConnectionID); err != nil {
		return nil, err
	}
	return c, nil
}

// RetryDecision decides a suppressed or failed event again, and returns the new decision. That is
// still PENDING if its turn has not come within a few seconds.
func (s *Service) RetryDecision(ctx context.Context, actor Actor, teamID, id string) (models.Decision, error) {
	old, err := s.view(actor).decision(ctx, teamID, id, levelLead)
	if err != nil {
		return old, err
	}
	next, err := s.ledger.Retry(ctx, old, s.sanction(ctx, actor, actionRetry))
	if err != nil {
		return models.Decision{}, err
	}
	return s.outcomeOf(ctx, next), nil
}

// Rerun starts another run for an event whose run ended badly, and returns the new decision.
func (s *Service) Rerun(ctx context.Context, actor Actor, teamID, id string, p Patch[RerunInput]) (models.Decision, error) {
	old, err := s.freshDecision(ctx, actor, teamID, id, levelLead)
	if err != nil {
		return old, err
	}
	in, err := p.decode()
	if err != nil {
		return models.Decision{}, err
	}
	next, err := s.ledger.Rerun(ctx, old, in.Inputs, s.sanction(ctx, actor, actionRerun))
	if err != nil {
		return models.Decision{}, err
	}
	return s.outcomeOf(ctx, next), nil
}

// CancelRun has a decision's run cancelled, or takes a waiting event out of its queue. The order is
// on disk when it returns, and the run ends a moment later.
func (s *Service) CancelRun(ctx context.Context, actor Actor, teamID, id string) (models.Decision, error) {
	d, err := s.freshDecision(ctx, actor, teamID, id, levelLead)
	if err != nil {
		return d, err
	}
	if err := s.ledger.OrderCancel(ctx, d, s.sanction(ctx, actor, actionCancel)); err != nil {
		return models.Decision{}, err
	}
	return s.GetDecision(ctx, actor, teamID, id)
}

// ApproveRun lets a run that awaits approval go on.
func (s *Service) ApproveRun(ctx context.Context, actor Actor, teamID, id string) (models.Decision, error) {
	return s.giveVerdict(ctx, actor, teamID, id, models.Approved, actionApprove)
}

// RejectRun ends a run that awaits approval.
func (s *Service) RejectRun(ctx context.Context, actor Actor, teamID, id string) (models.Decision, error) {
	return s.giveVerdict(ctx, actor, teamID, id, models.Rejected, actionReject)
}

func (s *Service) giveVerdict(ctx context.Context, actor Actor, teamID, id string, verdict models.Verdict, did action) (models.Decision, error) {
	d, err := s.view(actor).decision(ctx, teamID, id, levelLead)
	if err != nil {
		return d, err
	}
	err = s.store.Own(ctx, d.EndpointID, func(tx *store.Store) error {
		if err := s.sanction(ctx, actor, did)(tx, d, d); err != nil {
			return err
		}
		return tx.RecordVerdict(ctx, d.ID, verdict, actor.ID, models.Now())
	})
	if err != nil {
		return models.Decision{}, err
	}
	s.dispatcher.Nudge()
	return s.GetDecision(ctx, actor, teamID, id)
}

// outcomeOf waits briefly for a new row's outcome. The row is on disk, so whatever happens it is the answer.
func (s *Service) outcomeOf(ctx context.Context, d models.Decision) models.Decision {
	if !s.runs.Healthy() {
		return d
	}
	if decided, err := s.dispatcher.Await(ctx, d, outcomeWithin); err == nil {
		d = decided
	}
	return s.showDecision(d)
}
