package manage

import (
	"context"

	"sluice/models"
)

// ListAutomations lists a team's automations, or with an endpointID those on that endpoint.
func (s *Service) ListAutomations(ctx context.Context, actor Actor, teamID, endpointID string, p Paging) (List[models.Automation], error) {
	g, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return List[models.Automation]{}, err
	}
	page, err := s.store.Automations(ctx, teamID, endpointID, p.stored())
	return listOf(page, g.canManage(), asIs), err
}

// GetAutomation returns one of a team's automations.
func (s *Service) GetAutomation(ctx context.Context, actor Actor, teamID, id string) (models.Automation, error) {
	v := s.view(actor)
	if _, err := v.team(ctx, teamID, levelMember); err != nil {
		return models.Automation{}, err
	}
	return v.automation(ctx, teamID, id)
}

func (v view) automation(ctx context.Context, teamID, id string) (models.Automation, error) {
	a, err := v.db.TeamAutomation(ctx, teamID, id)
	return a, missing("automation", err)
}

// CreateAutomation adds an automation, to be tried after the team's others.
func (s *Service) CreateAutomation(ctx context.Context, actor Actor, teamID string, p Patch[models.AutomationSpec]) (models.Automation, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, team models.Team) (models.Automation, error) {
		spec, err := p.onto(models.DefaultAutomation())
		if err != nil {
			return models.Automation{}, err
		}
		position, err := c.db.NextPosition(ctx, team.ID)
		if err != nil {
			return models.Automation{}, err
		}
		return c.createAutomation(ctx, team, spec, position)
	})
}

func (c *change) createAutomation(ctx context.Context, team models.Team, spec models.AutomationSpec, position int64) (models.Automation, error) {
	a := models.Automation{Row: models.NewRow(c.now), TeamID: team.ID, AutomationSpec: spec, Position: position}
	a, err := c.checkSave(ctx, team, a, nil)
	if err != nil {
		return a, err
	}
	if err := c.db.CreateAutomation(ctx, &a); err != nil {
		return a, err
	}
	return a, c.audit(ctx, actionCreate, aboutAutomation(a))
}

// UpdateAutomation changes an automation.
func (s *Service) UpdateAutomation(
	ctx context.Context, actor Actor, teamID, id string, p Patch[models.AutomationSpec],
) (models.Automation, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, team models.Team) (models.Automation, error) {
		was, err := c.automation(ctx, teamID, id)
		if err != nil {
			return was, err
		}
		a := was
		if a.AutomationSpec, err = p.onto(was.AutomationSpec); err != nil {
			return a, err
		}
		return c.updateAutomation(ctx, team, was, a)
	})
}

// updateAutomation stores a, which is was with other settings or another position.
func (c *change) updateAutomation(ctx context.Context, team models.Team, was, a models.Automation) (models.Automation, error) {
	a, err := c.checkSave(ctx, team, a, &was.AutomationSpec)
	if err != nil {
		return a, err
	}
	if err := c.db.UpdateAutomation(ctx, &a); err != nil {
		return a, err
	}
	if err := c.db.WakeAutomation(ctx, a.ID); err != nil {
		return a, err
	}
	return a, c.audit(ctx, actionUpdate, aboutAutomation(a))
}

// DeleteAutomation removes an automation. Its decisions stay, and still count for the endpoint's guards.
func (s *Service) DeleteAutomation(ctx context.Context, actor Actor, teamID, id string) error {
	return errorOf(inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (nothing, error) {
		a, err := c.automation(ctx, teamID, id)
		if err != nil {
			return nothing{}, err
		}
		return nothing{}, c.deleteAutomation(ctx, a)
	}))
}

func (c *change) deleteAutomation(ctx context.Context, a models.Automation) error {
	if err := c.db.DeleteAutomation(ctx, a.ID); err != nil {
		return err
	}
	if err := c.db.WakeAutomation(ctx, a.ID); err != nil {
		return err
	}
	return c.audit(ctx, actionDelete, aboutAutomation(a))
}

func aboutAutomation(a models.Automation) subject {
	return subject{entityAutomation, a.ID, a.TeamID, a}
}
