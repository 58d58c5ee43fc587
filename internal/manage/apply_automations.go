package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"sluice/models"
)

func (a *applier) applyTemplate(ctx context.Context, e entry) error {
	if e.sent.has("teamId") {
		return models.Invalid("teamId", "has no place in a manifest, whose templates are the team's")
	}
	spec, err := merge(models.DefaultTemplate(), e.sent)
	if err != nil {
		return err
	}
	spec.TeamID = &a.team.ID
	t, found, err := a.names.templates.find("name", e.name)
	if err != nil {
		return err
	}
	edit := Edit{Action: EditUpdate, Kind: "template", Name: e.name}
	if !found {
		edit.Action = EditCreate
		t, err = a.createTemplate(ctx, a.team, spec)
	} else if edit.Fields, err = differences(t.TemplateSpec, spec); len(edit.Fields) > 0 {
		t, err = a.updateTemplate(ctx, a.team, t, spec)
	}
	if err != nil {
		return err
	}
	a.names.templates.set(e.name, t)
	a.kept[t.ID], a.updated[t.ID] = true, len(edit.Fields) > 0
	a.record(edit)
	return nil
}

// placeAutomations returns each entry's position. The entries share out, in their order, the places that
// they already hold and new ones at the end, so several manifests for one team do not reorder each other.
func (a *applier) placeAutomations(entries []entry) []int64 {
	var last int64
	if n := len(a.before.Automations); n > 0 {
		last = a.before.Automations[n-1].Position
	}
	positions := make([]int64, len(entries))
	for i, e := range entries {
		namesakes := a.names.automations.rows[e.name]
		for _, was := range namesakes {
			a.kept[was.ID], positions[i] = true, was.Position
		}
		if len(namesakes) == 0 {
			last++
			positions[i] = last
		}
	}
	slices.Sort(positions)
	return positions
}

func (a *applier) applyAutomation(ctx context.Context, e entry, position int64) error {
	spec, err := a.readAutomation(e.sent)
	if err != nil {
		return err
	}
	was, found, err := a.names.automations.find("name", e.name)
	if err != nil {
		return err
	}
	if !found {
		a.record(Edit{Action: EditCreate, Kind: "automation", Name: e.name})
		_, err := a.createAutomation(ctx, a.team, spec, position)
		return err
	}

	wanted := was
	wanted.AutomationSpec, wanted.Position = spec, position
	changed, err := differences(was, wanted)
	switch {
	case err != nil:
	case len(changed) > 0:
		_, err = a.updateAutomation(ctx, a.team, was, wanted)
	case was.Enabled && a.updated[textOf(was.TemplateID)]:
		// The entry is the same, but its template may no longer take what it gives.
		_, err = a.compile(ctx, was)
	}
	for i, field := range changed {
		changed[i] = manifestFields.Replace("." + field)[1:]
	}
	a.record(Edit{Action: EditUpdate, Kind: "automation", Name: e.name, Fields: changed})
	return err
}

// readAutomation returns an entry's settings with ids in place of its names.
func (a *applier) readAutomation(sent fields) (models.AutomationSpec, error) {
	var filters fields
	if json.Unmarshal(sent["filters"], &filters) != nil || filters == nil {
		return models.AutomationSpec{}, models.Invalid("filters", "is required, as an object with eventTypes")
	}
	if sent.has("templateId") || sent.has("targetConnectionId") || filters.has("endpointId") {
		return models.AutomationSpec{}, models.Errorf(models.CodeInvalidRequest,
			"has an id where a manifest takes a name: use endpoint, template or globalTemplate, and repository")
	}
	refs, refsErr := merge(references{}, sent.take(fieldOrder[references]()...))
	filters["endpointId"] = quoted("")
	sent["filters"] = filters.ordered(nil)
	spec, err := merge(models.DefaultAutomation(), sent)
	if err := allProblems(refsErr, err); err != nil {
		return spec, err
	}
	if refs.Template != "" && refs.GlobalTemplate != "" {
		return spec, models.Invalid("globalTemplate", "cannot be set beside template")
	}

	always := func(string) bool { return true }
	endpoint, endpointErr := resolve(a.names.endpoints, "endpoint", refs.Endpoint, a.stays)
	own, ownErr := resolve(a.names.templates, "template", refs.Template, a.stays)
	global, globalErr := resolve(a.names.globals, "globalTemplate", refs.GlobalTemplate, always)
	repository, repositoryErr := resolve(a.names.repositories, "repository", refs.Repository, always)
	if ownErr != nil && a.names.globals.rows[NameKey(refs.Template)] != nil {
		ownErr = models.Invalid("template", "names a global template: write globalTemplate for that")
	}
	spec.Filters.EndpointID = endpoint.ID
	spec.WhileRunning = cmp.Or(spec.WhileRunning, endpoint.WhileRunning)
	if id := cmp.Or(own.ID, global.ID); id != "" {
		spec.TemplateID = &id
	}
	if repository.ID != "" {
		spec.TargetConnectionID = &repository.ID
	}
	return spec, allProblems(endpointErr, ownErr, globalErr, repositoryErr)
}

// resolve returns the row that a reference names, or a zero one if there is no reference.
func resolve[T interface{ Base() models.Row }](among named[T], field, name string, stays func(id string) bool) (T, error) {
	row, found, err := among.find(field, name)
	switch {
	case err != nil || name == "":
		return row, err
	case !found:
		return row, models.Invalid(field, "none of the %s is named %q", among.kind, name)
	case !stays(row.Base().ID):
		return row, models.Invalid(field, "%q is not in the manifest, so it would be pruned", name)
	}
	return row, nil
}
