package manage

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"sluice/internal/event"
	"sluice/internal/rules"
	"sluice/internal/store"
	"sluice/models"
)

// draft is an automation that has passed the checks on its settings, with what it refers to.
type draft struct {
	// rule holds the automation, its defaults filled in.
	rule     *rules.Rule
	endpoint models.Endpoint
	reader   *event.Reader
	// template and connection are nil when the automation names none.
	template   *rules.Template
	connection *models.Connection
}

// readDraft checks an automation that is not being saved. It needs no name, and has no position.
func (v view) readDraft(ctx context.Context, teamID string, p Patch[models.AutomationSpec]) (draft, error) {
	base := models.DefaultAutomation()
	base.Name = "draft"
	spec, err := p.onto(base)
	if err != nil {
		return draft{}, err
	}
	return v.compile(ctx, models.Automation{Row: models.NewRow(models.Now()), TeamID: teamID, AutomationSpec: spec})
}

// compile runs every check on an automation's settings. It does not ask whether anything may be launched.
func (v view) compile(ctx context.Context, a models.Automation) (draft, error) {
	var d draft
	err := allProblems(v.compileFilters(ctx, a, &d), v.compileRun(ctx, a, &d))
	return d, err
}

func (v view) compileFilters(ctx context.Context, a models.Automation, d *draft) (err error) {
	if d.endpoint, err = v.db.TeamEndpoint(ctx, a.TeamID, a.Filters.EndpointID); err != nil {
		return badReference("filters.endpointId", "is not one of the team's endpoints", err)
	}
	if d.reader, err = event.NewReader(d.endpoint.EndpointSpec); err != nil {
		return err
	}
	a.WhileRunning = cmp.Or(a.WhileRunning, d.endpoint.WhileRunning)
	d.rule, err = rules.Compile(a, d.reader)
	return err
}

func (v view) compileRun(ctx context.Context, a models.Automation, d *draft) (err error) {
	if a.TargetConnectionID != nil {
		conn, err := v.openConnection(ctx, a.TeamID, *a.TargetConnectionID)
		if err != nil {
			return badReference("targetConnectionId", "is not a repository that the team owns or has shared with it", err)
		}
		d.connection = &conn
	}
	if a.TemplateID != nil {
		t, err := v.db.Template(ctx, *a.TemplateID)
		if err == nil && t.TeamID != nil && *t.TeamID != a.TeamID {
			err = store.ErrNotFound
		}
		if err != nil {
			return unusableTemplate(err)
		}
		if d.template, err = rules.CompileTemplate(t); err != nil {
			return err
		}
	}
	return rules.CheckInputs(a.AutomationSpec, d.template)
}

// unusableTemplate gives another team's template the answer that a missing one gets.
func unusableTemplate(err error) error {
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	const problem = "the template must be a global one or the team's own"
	return &models.Error{Code: models.CodeTemplateRequired, Message: problem, Fields: map[string]string{"templateId": problem}}
}

// checkSave returns a as it is to be stored. Was is nil for a new automation.
func (v view) checkSave(ctx context.Context, team models.Team, a models.Automation, was *models.AutomationSpec) (models.Automation, error) {
	// Switching off must work whatever has become of the template or the repository.
	if !a.Enabled && was != nil && sameRun(a.AutomationSpec, *was) {
		var d draft
		if err := v.compileFilters(ctx, a, &d); err != nil {
			return a, err
		}
		return d.rule.Automation, nil
	}
	d, err := v.compile(ctx, a)
	if err != nil {
		return a, err
	}
	if a.Enabled {
		if err := d.usable(team); err != nil {
			return a, err
		}
		err = v.mayLaunch(ctx, team, a.TargetConnectionID)
	}
	return d.rule.Automation, err
}

// usable refuses to switch on an automation whose every event would fail to start.
func (d draft) usable(team models.Team) error {
	problems := models.Problems{}
	if d.connection != nil && !d.connection.Active {
		problems.Addf("targetConnectionId", "is an inactive repository")
	}
	if d.template != nil && d.rule.Action == models.ActionStart {
		if !d.template.Active {
			problems.Addf("templateId", "is an inactive template")
		}
		if err := rules.CheckQueues(d.template.TemplateSpec, &team); err != nil {
			problems.Addf("templateId", "cannot start: %v", err)
		}
	}
	return problems.Err()
}

// sameRun reports whether two automations agree on everything that involves a template or a repository.
func sameRun(a, b models.AutomationSpec) bool {
	run := func(s models.AutomationSpec) fields {
		// Through JSON, so that spacing and an empty map make no difference. A spec that was decoded encodes.
		f, _ := fieldsOf(models.AutomationSpec{
			Action: s.Action, TemplateID: s.TemplateID, TargetConnectionID: s.TargetConnectionID,
			Inputs: s.Inputs, Filters: models.Filters{Fields: s.Filters.Fields},
		})
		return f
	}
	return reflect.DeepEqual(run(a), run(b))
}
