package manage

import (
	"context"
	"errors"
	"slices"

	"sluice/internal/store"
	"sluice/models"
)

// Label is the id and the name of something a team has.
type Label = store.Label

// Labels is a list of them, by name.
type Labels []Label

// Name returns the name for an id, or nothing if what had it was deleted.
func (l Labels) Name(id string) string {
	if i := slices.IndexFunc(l, func(label Label) bool { return label.ID == id }); i >= 0 {
		return l[i].Name
	}
	return ""
}

// Directory names all that a team's decisions and automations can refer to.
type Directory struct{ Endpoints, Automations, Templates Labels }

// Directory returns a team's directory.
func (s *Service) Directory(ctx context.Context, actor Actor, teamID string) (d Directory, err error) {
	if _, err = s.view(actor).team(ctx, teamID, levelMember); err != nil {
		return d, err
	}
	if d.Endpoints, err = s.store.EndpointLabels(ctx, teamID); err != nil {
		return d, err
	}
	if d.Automations, err = s.store.AutomationLabels(ctx, teamID); err != nil {
		return d, err
	}
	d.Templates, err = s.store.TemplateLabels(ctx, teamID)
	return d, err
}

// Admins tells a team's member whom to ask for what only an ADMIN may do.
func (s *Service) Admins(ctx context.Context, actor Actor, teamID string) ([]string, error) {
	const enough = 3
	if _, err := s.view(actor).team(ctx, teamID, levelMember); err != nil {
		return nil, err
	}
	return s.store.AdminEmails(ctx, enough)
}

// turnedAway are the answers that leave no decision. A bad signature is counted by its cause instead.
var turnedAway = []models.Code{
	models.CodeTooLarge, models.CodeRateLimited, models.CodeEndpointDisabled, models.CodeTeamInactive, models.CodeInboundDisabled,
	models.CodeInvalidEvent, models.CodeUnsupportedEvent, models.CodeTypeMissing, models.CodeUnavailable, models.CodeInternal,
}

// Obstacles returns the commonest reasons why a team's calls started nothing in the last day.
func (s *Service) Obstacles(ctx context.Context, actor Actor, teamID string, limit int) ([]models.ActivityCount, error) {
	if _, err := s.view(actor).team(ctx, teamID, levelMember); err != nil {
		return nil, err
	}
	day, err := s.countedPeriod(ctx, Period{})
	if err != nil {
		return nil, err
	}
	return s.store.Obstacles(ctx, teamID, turnedAway, day.Since, limit)
}

// Explanation is a decision with what it refers to.
type Explanation struct {
	models.Decision
	// Blocker is nil when nothing blocked the decision, or that one has been pruned.
	Blocker *models.Decision
	// Others are the latest of the event's other decisions.
	Others []models.Decision
	// Approvers holds an email for each user who gave a verdict and still exists.
	Approvers map[string]string
}

// ExplainDecision is GetDecision with all that it takes to understand the result.
func (s *Service) ExplainDecision(ctx context.Context, actor Actor, teamID, id string) (Explanation, error) {
	d, err := s.GetDecision(ctx, actor, teamID, id)
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{Decision: d, Approvers: map[string]string{}}
	if d.BlockedBy != nil {
		blocker, err := s.store.TeamDecision(ctx, teamID, *d.BlockedBy)
		if err == nil {
			e.Blocker = &blocker
		} else if !errors.Is(err, store.ErrNotFound) {
			return e, err
		}
	}
	sameEvent := store.DecisionFilter{TeamID: teamID, EndpointID: d.EndpointID, EventIDs: []string{d.EventID}}
	page, err := s.store.Decisions(ctx, sameEvent, store.Paging{Limit: 10})
	if err != nil {
		return e, err
	}
	e.Others = slices.DeleteFunc(page.Items, func(other models.Decision) bool { return other.ID == id })
	users, err := s.store.UsersByID(ctx, each(d.Approvals, func(a models.Approval) string { return a.DecidedBy }))
	for userID, user := range users {
		e.Approvers[userID] = user.Email
	}
	return e, err
}

// TemporalUp reports whether Temporal answered this process's last probe.
func (s *Service) TemporalUp() bool { return s.runs.Healthy() }
