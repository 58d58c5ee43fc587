package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"sluice/internal/store"
	"sluice/models"
)

// Export returns the manifest that Apply would find nothing to do for. It holds no secret's value,
// and of each entry only what differs from the defaults or the preset.
func (s *Service) Export(ctx context.Context, actor Actor, teamID string) (Manifest, error) {
	if _, err := s.view(actor).team(ctx, teamID, levelMember); err != nil {
		return Manifest{}, err
	}
	var inv store.Inventory
	err := s.store.Transact(ctx, func(tx *store.Store) (err error) {
		inv, err = tx.Inventory(ctx, teamID)
		return err
	})
	if err != nil {
		return Manifest{}, err
	}
	x := exporter{directoryOf(inv), byID(inv.Endpoints), byID(inv.Templates), byID(inv.Connections)}
	var (
		m    Manifest
		errs [4]error
	)
	m.Secrets, errs[0] = entriesOf(inv.Secrets, exportSecret)
	m.Endpoints, errs[1] = entriesOf(inv.Endpoints, x.endpoint)
	m.Templates, errs[2] = entriesOf(ownTemplates(inv), x.template)
	m.Automations, errs[3] = entriesOf(inv.Automations, x.automation)
	return m, cmp.Or(errs[:]...)
}

func entriesOf[T any](rows []T, export func(T) (json.RawMessage, error)) ([]json.RawMessage, error) {
	entries := make([]json.RawMessage, len(rows))
	for i, row := range rows {
		var err error
		if entries[i], err = export(row); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

type exporter struct {
	names        directory
	endpoints    map[string]models.Endpoint
	templates    map[string]models.Template
	repositories map[string]models.Connection
}

func exportSecret(s models.TeamSecret) (json.RawMessage, error) {
	return fields{"name": quoted(s.Name)}.ordered(nil), nil
}

func (x exporter) endpoint(e models.Endpoint) (json.RawMessage, error) {
	all, err := fieldsOf(e.EndpointSpec)
	if err != nil {
		return nil, err
	}
	base, err := startingPoint(all)
	if err != nil {
		return nil, err
	}
	entry, err := departures(base, e.EndpointSpec)
	if err != nil {
		return nil, err
	}
	// What chose the starting point must choose it again.
	switch delete(entry, "preset"); {
	case e.Preset != "":
		entry["preset"] = all["preset"]
	case e.Format == models.FormatCloudEvents:
		entry["format"] = all["format"]
	default:
		entry["typePointer"] = all["typePointer"]
	}
	entry["id"] = quoted(e.ID)
	err = x.names.endpoints.label(entry, "name", e.Name)
	return entry.ordered(fieldOrder[models.EndpointSpec]("name", "id")), err
}

func (x exporter) template(t models.Template) (json.RawMessage, error) {
	t.TeamID = nil
	entry, err := departures(models.DefaultTemplate(), t.TemplateSpec)
	if err != nil {
		return nil, err
	}
	err = x.names.templates.label(entry, "name", t.Name)
	return entry.ordered(fieldOrder[models.TemplateSpec]()), err
}

// automation leaves out a template that was deleted or a repository that is no longer shared: neither has a name here.
func (x exporter) automation(a models.Automation) (json.RawMessage, error) {
	entry, err := departures(models.DefaultAutomation(), a.AutomationSpec)
	if err != nil {
		return nil, err
	}
	filters, err := fieldsOf(a.Filters)
	if err != nil {
		return nil, err
	}
	entry.take("templateId", "targetConnectionId")
	filters.take("endpointId")
	entry["filters"] = filters.ordered(fieldOrder[models.Filters]())

	errs := []error{
		x.names.automations.label(entry, "name", a.Name),
		x.names.endpoints.label(entry, "endpoint", x.endpoints[a.Filters.EndpointID].Name),
	}
	if t, ok := x.templates[textOf(a.TemplateID)]; ok && isOwn(t) {
		errs = append(errs, x.names.templates.label(entry, "template", t.Name))
	} else if ok {
		errs = append(errs, x.names.globals.label(entry, "globalTemplate", t.Name))
	}
	if c, ok := x.repositories[textOf(a.TargetConnectionID)]; ok {
		errs = append(errs, x.names.repositories.label(entry, "repository", c.Name))
	}
	return entry.ordered(fieldOrder[models.AutomationSpec](fieldOrder[references]("name")...)), cmp.Or(errs...)
}

// label writes a name into an entry, and fails unless that name leads back to one row.
func (n named[T]) label(entry fields, field, name string) error {
	entry[field] = quoted(NameKey(name))
	if _, _, err := n.find(field, name); err != nil {
		return conflict("an export goes by name, and %s", n.ambiguity(name))
	}
	return nil
}

// departures returns the fields that turn base into spec.
func departures[T any](base, spec T) (fields, error) {
	all, err := fieldsOf(spec)
	if err != nil {
		return nil, err
	}
	keys, err := differences(base, spec)
	entry := fields{}
	for _, key := range keys {
		if entry[key] = all[key]; !all.has(key) {
			entry[key] = json.RawMessage("null")
		}
	}
	return entry, err
}

// fieldOrder lists T's JSON keys as they are declared, which is the order they read best in.
func fieldOrder[T any](first ...string) []string {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		first = append(first, key)
	}
	return first
}
