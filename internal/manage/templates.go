package manage

import (
	"context"

	"sluice/internal/placeholder"
	"sluice/internal/rules"
	"sluice/internal/store"
	"sluice/models"
)

// Template is a template as one user sees it.
type Template struct {
	models.Template
	CanManage bool `json:"canManage" doc:"Whether the caller may change this template."`
}

// ListTemplates lists the global templates and those of the actor's teams, or with a teamID of that team.
func (s *Service) ListTemplates(ctx context.Context, actor Actor, teamID string, p Paging) (List[Template], error) {
	v := s.view(actor)
	page, err := v.templates(ctx, teamID, p.stored())
	if err != nil {
		return List[Template]{}, err
	}
	roles, err := v.roles(ctx)
	canCreate := actor.IsAdmin()
	for id, role := range roles {
		canCreate = canCreate || role == models.RoleLead && (teamID == "" || teamID == id)
	}
	return listOf(page, canCreate, func(t models.Template) Template {
		return Template{t, actor.IsAdmin() || roles[textOf(t.TeamID)] == models.RoleLead}
	}), err
}

func (v view) templates(ctx context.Context, teamID string, p store.Paging) (store.Page[models.Template], error) {
	switch {
	case teamID != "":
		if _, err := v.team(ctx, teamID, levelMember); err != nil {
			return store.Page[models.Template]{}, err
		}
		return v.db.TemplatesForTeam(ctx, teamID, p)
	case v.actor.IsAdmin():
		return v.db.Templates(ctx, p)
	}
	return v.db.TemplatesForUser(ctx, v.actor.ID, p)
}

// GetTemplate returns a global template, or one of the actor's teams'.
func (s *Service) GetTemplate(ctx context.Context, actor Actor, id string) (Template, error) {
	t, owner, err := s.view(actor).template(ctx, id, levelMember)
	return Template{t, owner.canManage()}, err
}

func (v view) template(ctx context.Context, id string, need level) (models.Template, grant, error) {
	t, err := v.db.Template(ctx, id)
	if err != nil {
		return t, grant{}, missing("template", err)
	}
	owner, err := v.templateOwner(ctx, t.TeamID, need)
	if models.CodeOf(err) == models.CodeNotFound {
		err = notFound("template")
	}
	if err != nil {
		return models.Template{}, grant{}, err
	}
	return t, owner, nil
}

// templateOwner is view.team, where a nil id is the installation: everyone reads its templates and
// an ADMIN manages them.
func (v view) templateOwner(ctx context.Context, teamID *string, need level) (grant, error) {
	switch {
	case teamID != nil:
		return v.team(ctx, *teamID, need)
	case v.actor.IsAdmin():
		return grant{level: levelAdmin}, nil
	case need > levelMember:
		return grant{}, models.Errorf(models.CodeForbidden, "only an ADMIN may manage global templates: a team's own has a teamId")
	}
	return grant{level: levelMember}, nil
}

// CreateTemplate adds a template: a team's, or with no teamId a global one.
func (s *Service) CreateTemplate(ctx context.Context, actor Actor, p Patch[models.TemplateSpec]) (Template, error) {
	return asUser(ctx, s, actor, func(c *change) (Template, error) {
		sent, err := p.fields()
		if err != nil {
			return Template{}, err
		}
		var teamID *string
		if sent.has("teamId") && !sent.null("teamId") {
			teamID = new(sent.text("teamId"))
		}
		owner, err := c.templateOwner(ctx, teamID, levelLead)
		if err != nil {
			return Template{}, err
		}
		spec, err := merge(models.DefaultTemplate(), sent)
		if err != nil {
			return Template{}, err
		}
		t, err := c.createTemplate(ctx, owner.Team, spec)
		return Template{t, true}, err
	})
}

// createTemplate takes the team that spec names, which is zero for a global template.
func (c *change) createTemplate(ctx context.Context, team models.Team, spec models.TemplateSpec) (models.Template, error) {
	t := models.Template{Row: models.NewRow(c.now), TemplateSpec: spec}
	if err := checkTemplate(spec, team, true); err != nil {
		return t, err
	}
	if err := c.db.CreateTemplate(ctx, &t); err != nil {
		return t, err
	}
	return t, c.audit(ctx, actionCreate, aboutTemplate(t))
}

// UpdateTemplate changes a template. Runs that have started keep it as it was.
func (s *Service) UpdateTemplate(ctx context.Context, actor Actor, id string, p Patch[models.TemplateSpec]) (Template, error) {
	return asUser(ctx, s, actor, func(c *change) (Template, error) {
		t, owner, err := c.template(ctx, id, levelLead)
		if err != nil {
			return Template{}, err
		}
		spec, err := p.onto(t.TemplateSpec)
		if err != nil {
			return Template{}, err
		}
		t, err = c.updateTemplate(ctx, owner.Team, t, spec)
		return Template{t, true}, err
	})
}

func (c *change) updateTemplate(ctx context.Context, team models.Team, t models.Template, spec models.TemplateSpec) (models.Template, error) {
	if (spec.TeamID == nil) != (t.TeamID == nil) || textOf(spec.TeamID) != textOf(t.TeamID) {
		return t, models.Invalid("teamId", "cannot be changed: create a template in the other team")
	}
	// A team that has lost a queue must still be able to switch its template off.
	if err := checkTemplate(spec, team, spec.Active); err != nil {
		return t, err
	}
	t.TemplateSpec = spec
	if err := c.db.UpdateTemplate(ctx, &t); err != nil {
		return t, err
	}
	return t, c.audit(ctx, actionUpdate, aboutTemplate(t))
}

func checkTemplate(spec models.TemplateSpec, team models.Team, queues bool) error {
	_, schemaErr := rules.CompileTemplate(models.Template{TemplateSpec: spec})
	errs := []error{schemaErr, placeholder.CheckTemplate(spec)}
	if queues {
		errs = append(errs, rules.CheckQueues(spec, &team))
	}
	return allProblems(errs...)
}

// DeleteTemplate removes a template. The events of an automation that names it then fail to start.
func (s *Service) DeleteTemplate(ctx context.Context, actor Actor, id string) error {
	return errorOf(asUser(ctx, s, actor, func(c *change) (nothing, error) {
		t, _, err := c.template(ctx, id, levelLead)
		if err != nil {
			return nothing{}, err
		}
		return nothing{}, c.deleteTemplate(ctx, t)
	}))
}

func (c *change) deleteTemplate(ctx context.Context, t models.Template) error {
	if err := c.db.DeleteTemplate(ctx, t.ID); err != nil {
		return err
	}
	return c.audit(ctx, actionDelete, aboutTemplate(t))
}

func aboutTemplate(t models.Template) subject {
	return subject{entityTemplate, t.ID, textOf(t.TeamID), t.TemplateSpec}
}
