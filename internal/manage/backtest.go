package manage

import (
	"context"
	"slices"
	"time"

	"sluice/internal/backtest"
	"sluice/models"
)

// defaultBacktest is how far back a backtest goes when it is not told.
const defaultBacktest = 7 * 24 * time.Hour

// Backtest asks what a draft would have made of its endpoint's recorded decisions.
type Backtest struct {
	Automation   Patch[models.AutomationSpec] `json:"automation,omitempty" doc:"A draft. With automationId, the changes to that automation."`
	AutomationID string                       `json:"automationId,omitempty" maxLength:"100" doc:"The automation that the draft would replace. When left out, the endpoint's automation that is most like it."`
	AsNew        bool                         `json:"asNew,omitempty" doc:"Without automationId: replace nothing, and try the draft last."`
	Since        *time.Time                   `json:"since,omitempty" doc:"A week ago when left out."`
}

// BacktestResult is what a Backtest found.
type BacktestResult struct {
	Since    time.Time `json:"since"`
	Replaces *string   `json:"replaces" doc:"The id of the automation whose place the draft took. Null means it was tried last, as a new one is."`
	backtest.Result
}

// BacktestAutomation replays recorded decisions under a draft. It writes nothing.
func (s *Service) BacktestAutomation(ctx context.Context, actor Actor, teamID string, p Patch[Backtest]) (BacktestResult, error) {
	v := s.view(actor)
	if _, err := v.team(ctx, teamID, levelMember); err != nil {
		return BacktestResult{}, err
	}
	in, err := p.decode()
	if err != nil {
		return BacktestResult{}, namedAsOnSave(err)
	}
	d, err := v.draftOf(ctx, teamID, in.AutomationID, in.Automation)
	if err != nil {
		return BacktestResult{}, err
	}
	now := models.Now()
	result := BacktestResult{Since: now.Add(-defaultBacktest)}
	if in.Since != nil {
		result.Since = in.Since.UTC()
	}
	setup, err := v.backtestSetup(ctx, d, in.AutomationID == "" && !in.AsNew)
	if err != nil {
		return BacktestResult{}, err
	}
	if rule := setup.Launch.Rule; rule.Seq != 0 {
		result.Replaces = &rule.ID
	}
	setup.Since, setup.Now = result.Since, now
	result.Result, err = backtest.Run(setup, s.store.Replayable(ctx, d.endpoint, setup.Since, now))
	return result, err
}

func (v view) backtestSetup(ctx context.Context, d draft, findReplaced bool) (backtest.Setup, error) {
	automations, err := v.db.EndpointAutomations(ctx, d.endpoint.ID)
	if err != nil {
		return backtest.Setup{}, err
	}
	saved := make(map[string]*models.AutomationSpec, len(automations))
	for _, a := range automations {
		saved[a.ID] = &a.AutomationSpec
	}
	// Tried last, a draft would only be shadowed: a saved automation took each recorded event.
	if findReplaced && len(automations) > 0 {
		a := slices.MaxFunc(automations, func(a, b models.Automation) int {
			return likeness(a.AutomationSpec, d.rule.AutomationSpec) - likeness(b.AutomationSpec, d.rule.AutomationSpec)
		})
		d.rule.Row, d.rule.Position = a.Row, a.Position
	}
	route, entry, err := v.routeWith(ctx, d)
	if err != nil {
		return backtest.Setup{}, err
	}
	return backtest.Setup{
		Launch: route.Launch(entry, models.Decision{}), Budgets: entry.Budgets, RepositoryOff: entry.RepositoryOff,
		Rules: route.Rules, Saved: saved,
	}, nil
}

// likeness scores what two automations share. Each trait outweighs all of those after it.
func likeness(a, b models.AutomationSpec) (score int) {
	for _, same := range []bool{
		a.Name == b.Name,
		a.Action == b.Action,
		slices.Equal(a.Filters.EventTypes, b.Filters.EventTypes),
		textOf(a.TemplateID) == textOf(b.TemplateID),
	} {
		if score *= 2; same {
			score++
		}
	}
	return score
}
