package manage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sluice/internal/store"
	"sluice/models"
)

// MaxManifestBytes bounds a manifest, as JSON.
const MaxManifestBytes = 8 << 20

// Manifest is a team's configuration by name, so that it can be kept in a file and fits any installation.
// A field that an entry leaves out has its default.
type Manifest struct {
	Secrets     []json.RawMessage `json:"secrets,omitempty" maxItems:"5000" doc:"A team secret's name, and its value unless the stored one is to stay."`
	Endpoints   []json.RawMessage `json:"endpoints,omitempty" maxItems:"5000" doc:"As when an endpoint is created."`
	Templates   []json.RawMessage `json:"templates,omitempty" maxItems:"5000" doc:"As when a template is created, without teamId."`
	Automations []json.RawMessage `json:"automations,omitempty" maxItems:"5000" doc:"In order of precedence. The names endpoint, template or globalTemplate, and repository take the place of ids."`
}

// references is what an automation in a manifest has in place of ids.
type references struct {
	Endpoint       string `json:"endpoint" minLength:"1"`
	Template       string `json:"template,omitempty"`
	GlobalTemplate string `json:"globalTemplate,omitempty"`
	Repository     string `json:"repository,omitempty"`
}

// NameKey is the form in which names are compared. Names that look alike are one: systems differ in how
// they write an accented letter, and text pasted from a page brings no-break spaces.
func NameKey(name string) string { return strings.ReplaceAll(norm.NFC.String(name), "\u00a0", " ") }

// named finds rows by name. The database does not keep names unique, so a name can have several.
type named[T any] struct {
	kind string
	rows map[string][]T
}

func nameAll[T any](kind string, rows []T, name func(T) string) named[T] {
	n := named[T]{kind, make(map[string][]T, len(rows))}
	for _, row := range rows {
		key := NameKey(name(row))
		n.rows[key] = append(n.rows[key], row)
	}
	return n
}

// find blames field for a name that several rows have.
func (n named[T]) find(field, name string) (row T, found bool, err error) {
	switch rows := n.rows[NameKey(name)]; len(rows) {
	case 0:
		return row, false, nil
	case 1:
		return rows[0], true, nil
	default:
		return row, false, models.Invalid(field, "%s", n.ambiguity(name))
	}
}

func (n named[T]) ambiguity(name string) string {
	return fmt.Sprintf("%d %s are named %q: rename all but one first", len(n.rows[NameKey(name)]), n.kind, name)
}

// set makes row the only one of its name.
func (n named[T]) set(name string, row T) { n.rows[NameKey(name)] = []T{row} }

// directory is an inventory by name.
type directory struct {
	secrets            named[models.TeamSecret]
	endpoints          named[models.Endpoint]
	templates, globals named[models.Template]
	repositories       named[models.Connection]
	automations        named[models.Automation]
}

func directoryOf(inv store.Inventory) directory {
	return directory{
		secrets:      nameAll("secrets", inv.Secrets, func(s models.TeamSecret) string { return s.Name }),
		endpoints:    nameAll("endpoints", inv.Endpoints, endpointName),
		templates:    nameAll("templates", ownTemplates(inv), templateName),
		globals:      nameAll("global templates", slices.DeleteFunc(slices.Clone(inv.Templates), isOwn), templateName),
		repositories: nameAll("repositories", inv.Connections, func(c models.Connection) string { return c.Name }),
		automations:  nameAll("automations", inv.Automations, automationName),
	}
}

func endpointName(e models.Endpoint) string     { return e.Name }
func templateName(t models.Template) string     { return t.Name }
func automationName(a models.Automation) string { return a.Name }

func ownTemplates(inv store.Inventory) []models.Template {
	return slices.DeleteFunc(slices.Clone(inv.Templates), func(t models.Template) bool { return !isOwn(t) })
}

func isOwn(t models.Template) bool { return t.TeamID != nil }

func byID[T interface{ Base() models.Row }](rows []T) map[string]T {
	index := make(map[string]T, len(rows))
	for _, row := range rows {
		index[row.Base().ID] = row
	}
	return index
}

// differences lists the top-level fields in which two specs differ as JSON values.
func differences[T any](a, b T) ([]string, error) {
	var before, after map[string]any
	if err := allProblems(convert(a, &before), convert(b, &after)); err != nil {
		return nil, err
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(key string) bool {
		return reflect.DeepEqual(before[key], after[key])
	}), nil
}

// take moves some fields out of f.
func (f fields) take(keys ...string) fields {
	taken := fields{}
	for _, key := range keys {
		if f.has(key) {
			taken[key] = f[key]
			delete(f, key)
		}
	}
	return taken
}

// ordered writes the fields as a JSON object, with the keys named first and the rest sorted.
func (f fields) ordered(first []string) json.RawMessage {
	rest := maps.Clone(f)
	var members [][]byte
	for _, key := range slices.Concat(first, slices.Sorted(maps.Keys(f))) {
		if value := rest.take(key)[key]; value != nil {
			members = append(members, slices.Concat(quoted(key), []byte(":"), value))
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

func quoted(text string) json.RawMessage {
	data, _ := json.Marshal(text) // Text always encodes.
	return data
}
