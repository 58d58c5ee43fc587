package manage

import (
	"context"
	"slices"
	"strings"
	"time"

	"sluice/internal/event"
	"sluice/internal/store"
	"sluice/models"
)

// DecisionFilter narrows a team's history. An empty field matches everything.
type DecisionFilter struct {
	EndpointID   string           `json:"endpointId,omitempty" query:"endpointId"`
	AutomationID string           `json:"automationId,omitempty" query:"automationId"`
	Outcome      string           `json:"outcome,omitempty" query:"outcome" doc:"An outcome, or several with commas between them."`
	RunStatus    models.RunStatus `json:"runStatus,omitempty" query:"runStatus"`
	EventID      string           `json:"eventId,omitempty" query:"eventId" maxLength:"4000" doc:"As the sender wrote it, or its digest."`
	Subject      string           `json:"subject,omitempty" query:"subject" maxLength:"4000" doc:"As the sender wrote it, or its digest."`
	Since        time.Time        `json:"since,omitzero" query:"since" doc:"Inclusive."`
	Until        time.Time        `json:"until,omitzero" query:"until" doc:"Exclusive."`
}

func (f DecisionFilter) stored(teamID string) (store.DecisionFilter, error) {
	stored := store.DecisionFilter{
		TeamID: teamID, EndpointID: f.EndpointID, AutomationID: f.AutomationID, RunStatus: f.RunStatus, Since: f.Since, Until: f.Until,
	}
	problems := models.Problems{}
	for _, name := range strings.FieldsFunc(f.Outcome, func(r rune) bool { return r == ',' }) {
		stored.Outcomes = append(stored.Outcomes, models.Outcome(name))
		if !slices.Contains(models.Outcomes(), models.Outcome(name)) {
			problems.Addf("outcome", "must be one of %v", models.Outcomes())
		}
	}
	if f.RunStatus != "" && !slices.Contains(models.RunStatuses(), f.RunStatus) {
		problems.Addf("runStatus", "must be one of %v", models.RunStatuses())
	}
	if f.EventID != "" {
		stored.EventIDs = event.KeysOf(f.EventID)
	}
	if f.Subject != "" {
		stored.Subjects = event.KeysOf(f.Subject)
	}
	return stored, problems.Err()
}

// ListDecisions lists a team's history.
func (s *Service) ListDecisions(ctx context.Context, actor Actor, teamID string, f DecisionFilter, p Paging) (List[models.Decision], error) {
	g, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return List[models.Decision]{}, err
	}
	filter, err := f.stored(teamID)
	if err != nil {
		return List[models.Decision]{}, err
	}
	page, err := s.store.Decisions(ctx, filter, p.stored())
	return listOf(page, g.canManage(), s.showDecision), err
}

// GetDecision returns one of a team's decisions, having asked Temporal about its run if that is open.
func (s *Service) GetDecision(ctx context.Context, actor Actor, teamID, id string) (models.Decision, error) {
	d, err := s.freshDecision(ctx, actor, teamID, id, levelMember)
	return s.showDecision(d), err
}

func (s *Service) freshDecision(ctx context.Context, actor Actor, teamID, id string, need level) (models.Decision, error) {
	d, err := s.view(actor).decision(ctx, teamID, id, need)
	if err != nil {
		return d, err
	}
	return s.dispatcher.Refresh(ctx, d)
}

func (v view) decision(ctx context.Context, teamID, id string, need level) (models.Decision, error) {
	if _, err := v.team(ctx, teamID, need); err != nil {
		return models.Decision{}, err
	}
	d, err := v.db.TeamDecision(ctx, teamID, id)
	return d, missing("decision", err)
}

func (s *Service) showDecision(d models.Decision) models.Decision {
	d.TemporalURL = s.runs.URL(d)
	return d
}
