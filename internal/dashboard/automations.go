package dashboard

import (
	"cmp"
	"slices"

	"sluice/internal/manage"
	"sluice/models"
)

type automationsPage struct {
	listing[models.Automation]
	Directory manage.Directory
	Endpoint  control
}

func (v *visit) automations() error {
	const pageSize = 100
	endpointID := v.query("endpointId")
	list, err := v.Manage.ListAutomations(v.ctx, v.actor, v.team.ID, endpointID, manage.Paging{Limit: pageSize, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	slices.SortFunc(list.Items, byPosition)
	p := automationsPage{listing: listed(v, list)}
	if p.Directory, err = v.Manage.Directory(v.ctx, v.actor, v.team.ID); err != nil {
		return err
	}
	options := optional("Every endpoint", labelOptions(p.Directory.Endpoints))
	p.Endpoint = control{field: field{Name: "endpointId", Label: "Endpoint", Options: options}, Value: endpointID}
	return v.show("automations", "Automations", p)
}

func byPosition(a, b models.Automation) int { return cmp.Compare(a.Position, b.Position) }

// automationsInOrder returns an endpoint's automations as they are tried.
func (v *visit) automationsInOrder(endpointID string) ([]models.Automation, error) {
	automations, err := everything(func(p manage.Paging) (manage.List[models.Automation], error) {
		return v.Manage.ListAutomations(v.ctx, v.actor, v.team.ID, endpointID, p)
	})
	slices.SortFunc(automations, byPosition)
	return automations, err
}

// newAutomation starts from one that takes every event, so that a first run needs no typing.
func (v *visit) newAutomation() error {
	directory, err := v.Manage.Directory(v.ctx, v.actor, v.team.ID)
	if err != nil {
		return err
	}
	if len(directory.Endpoints) == 0 {
		return v.redirect(v.at("/endpoints/new"), flash{Notice: "An automation reacts to an endpoint's events, so add an endpoint first."})
	}
	spec := models.DefaultAutomation()
	spec.Filters = models.Filters{EndpointID: cmp.Or(v.query("endpointId"), directory.Endpoints[0].ID), EventTypes: []string{"*"}}
	if len(directory.Automations) == 0 {
		spec.Name = "Run on every event"
	}
	if id := v.query("templateId"); id != "" {
		spec.TemplateID = &id
	} else if len(directory.Templates) == 1 {
		spec.TemplateID = &directory.Templates[0].ID
	}
	return v.workOn("", "New automation", spec, directory)
}

func (v *visit) editAutomation() error {
	a, err := v.Manage.GetAutomation(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	directory, err := v.Manage.Directory(v.ctx, v.actor, v.team.ID)
	if err != nil {
		return err
	}
	return v.workOn(a.ID, a.Name, a.AutomationSpec, directory)
}

// workOn does what the pressed button asks, and draws the form again unless that was to save it.
func (v *visit) workOn(id, title string, spec models.AutomationSpec, directory manage.Directory) error {
	a, err := v.openAutomation(id, spec, directory)
	if err != nil {
		return err
	}
	t, err := v.openTester(a)
	if err != nil {
		return err
	}
	switch a.values.Get("do") {
	case "save":
		if err = v.saveAutomation(a); err == nil {
			return nil
		}
	case "test":
		t.Trial, err = v.trySample(a)
	case "backtest":
		t.Backtest, err = v.backtest(a)
	}
	if err != nil && a.refuse(err) != nil {
		return err
	}
	p := a.page()
	t.Controls, t.Since = a.controls(sampleFields), a.control(sinceField)
	p.Tester = t
	return v.render(v.statusFor(a.refused), "automation", title, p)
}

func (v *visit) saveAutomation(a *automationForm) error {
	doc, err := a.document()
	if err != nil {
		return err
	}
	if a.id != "" {
		_, err = v.Manage.UpdateAutomation(v.ctx, v.actor, v.team.ID, a.id, doc.patch())
		return v.saved(err, v.at("/automations"), "Automation saved.")
	}
	next := v.at("/automations")
	if len(a.directory.Automations) == 0 {
		// The checklist there has the last step.
		next = v.at("")
	}
	_, err = v.Manage.CreateAutomation(v.ctx, v.actor, v.team.ID, doc.patch())
	return v.saved(err, next, "Automation created.")
}

func (v *visit) switchAutomation() error {
	patch, notice := v.switched("Automation")
	_, err := v.Manage.UpdateAutomation(v.ctx, v.actor, v.team.ID, v.id(), patch)
	return v.acted(err, v.origin(), notice)
}

func (v *visit) deleteAutomation() error {
	return v.acted(v.Manage.DeleteAutomation(v.ctx, v.actor, v.team.ID, v.id()), v.at("/automations"), "Automation deleted.")
}
