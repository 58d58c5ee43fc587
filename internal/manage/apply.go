package manage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"sluice/internal/store"
	"sluice/models"
)

// ApplyInput asks for a team's configuration to be made what a manifest says.
type ApplyInput struct {
	Manifest
	DryRun bool `json:"dryRun,omitempty" doc:"Check and plan everything, and change nothing."`
	Prune  bool `json:"prune,omitempty" doc:"Delete the team's endpoints, templates and automations that the manifest lacks."`
}

// Applied is what an apply did, or in a dry run would do.
type Applied struct {
	DryRun    bool   `json:"dryRun"`
	Edits     []Edit `json:"edits" nullable:"false"`
	Unchanged int    `json:"unchanged" doc:"The entries that were already as the manifest says."`
}

// Edit is one step of an apply.
type Edit struct {
	Action string   `json:"action" enum:"create,update,delete"`
	Kind   string   `json:"kind" enum:"secret,endpoint,template,automation"`
	Name   string   `json:"name"`
	Fields []string `json:"fields,omitempty" doc:"What an update changes. An automation's precedence is its position."`
	URL    string   `json:"url,omitempty" doc:"A new endpoint's, outside a dry run."`
	Secret string   `json:"secret,omitempty" doc:"A new endpoint's, if it was generated. Never shown again."`
}

// The actions of an Edit.
const (
	EditCreate = "create"
	EditUpdate = "update"
	EditDelete = "delete"
)

// errNothingToCommit rolls a transaction back without being a failure.
var errNothingToCommit = errors.New("nothing to commit")

// Apply makes all of a manifest's changes or none. A dry run makes them too and rolls them back, so it
// meets every check. A problem's field is a path into the manifest, such as automations[2].filters.match[0].op.
func (s *Service) Apply(ctx context.Context, actor Actor, teamID string, p Patch[ApplyInput]) (Applied, error) {
	// A large manifest is read before the transaction, which holds up every event while it lasts.
	if _, err := s.view(actor).team(ctx, teamID, levelLead); err != nil {
		return Applied{}, err
	}
	in, err := p.decode()
	if err != nil {
		return Applied{}, err
	}
	a := &applier{in: in, kept: map[string]bool{}, updated: map[string]bool{}, result: Applied{DryRun: in.DryRun, Edits: []Edit{}}}
	err = errorOf(inTeam(ctx, s, actor, teamID, levelLead, func(c *change, team models.Team) (nothing, error) {
		a.change, a.team = c, team
		err := a.run(ctx)
		if err == nil && (in.DryRun || len(a.result.Edits) == 0) {
			err = errNothingToCommit
		}
		return nothing{}, err
	}))
	if err != nil && !errors.Is(err, errNothingToCommit) {
		return Applied{}, err
	}
	return a.result, nil
}

// applier is one apply. It matches entries to rows and leaves every rule to the change's own edits.
type applier struct {
	*change
	team models.Team
	in   ApplyInput
	// before is the configuration at the start, and names follows the edits.
	before store.Inventory
	names  directory
	// kept holds the ids of the rows that the manifest has, and updated of the templates that it changed.
	kept, updated map[string]bool
	result        Applied
}

func (a *applier) run(ctx context.Context) (err error) {
	if a.before, err = a.db.Inventory(ctx, a.team.ID); err != nil {
		return err
	}
	a.names = directoryOf(a.before)
	secrets, secretsErr := readSection("secrets", a.in.Secrets)
	endpoints, endpointsErr := readSection("endpoints", a.in.Endpoints)
	templates, templatesErr := readSection("templates", a.in.Templates)
	automations, automationsErr := readSection("automations", a.in.Automations)
	if err := allProblems(secretsErr, endpointsErr, templatesErr, automationsErr); err != nil {
		return err
	}

	// Automations go first, so that one on its way out cannot object to an endpoint's change.
	positions := a.placeAutomations(automations)
	if err := prune(ctx, a, "automation", a.before.Automations, automationName, a.deleteAutomation); err != nil {
		return err
	}
	identified := a.matchEndpointIDs(endpoints)
	err = allProblems(
		forEach(secrets, func(e entry) error { return a.applySecret(ctx, e) }),
		forEach(endpoints, func(e entry) error { return a.applyEndpoint(ctx, e, identified) }),
		forEach(templates, func(e entry) error { return a.applyTemplate(ctx, e) }),
	)
	if err != nil {
		return err
	}
	if err := forEach(automations, func(e entry) error { return a.applyAutomation(ctx, e, positions[e.index]) }); err != nil {
		return err
	}
	if err := prune(ctx, a, "template", ownTemplates(a.before), templateName, a.deleteTemplate); err != nil {
		return err
	}
	return prune(ctx, a, "endpoint", a.before.Endpoints, endpointName, a.deleteEndpoint)
}

func prune[T interface{ Base() models.Row }](
	ctx context.Context, a *applier, kind string, rows []T, name func(T) string, remove func(context.Context, T) error,
) error {
	for _, row := range rows {
		if !a.stays(row.Base().ID) {
			if err := remove(ctx, row); err != nil {
				return err
			}
			a.record(Edit{Action: EditDelete, Kind: kind, Name: name(row)})
		}
	}
	return nil
}

// stays reports whether one of the team's rows outlasts the apply.
func (a *applier) stays(id string) bool { return !a.in.Prune || a.kept[id] }

// record adds an edit to the result. An update of no fields counts as unchanged.
func (a *applier) record(edit Edit) {
	if edit.Action == EditUpdate && len(edit.Fields) == 0 {
		a.result.Unchanged++
		return
	}
	a.result.Edits = append(a.result.Edits, edit)
}

// entry is one item of a manifest's section.
type entry struct {
	section string
	index   int
	name    string
	sent    fields
}

func (e entry) path() string { return fmt.Sprintf("%s[%d]", e.section, e.index) }

func readSection(section string, items []json.RawMessage) ([]entry, error) {
	entries := make([]entry, len(items))
	first := make(map[string]entry, len(items))
	for i := range entries {
		entries[i] = entry{section: section, index: i}
	}
	return entries, forEach(entries, func(e entry) error {
		if json.Unmarshal(items[e.index], &e.sent) != nil || e.sent == nil {
			return models.Errorf(models.CodeInvalidRequest, "must be an object with a name")
		}
		if e.name = NameKey(e.sent.text("name")); e.name == "" {
			return models.Invalid("name", "is required, as text")
		}
		if other, seen := first[e.name]; seen {
			return models.Invalid("name", "is the name of %s too", other.path())
		}
		e.sent["name"] = quoted(e.name)
		entries[e.index], first[e.name] = e, e
		return nil
	})
}

// forEach goes on after an entry that is invalid, so that one attempt shows many mistakes.
func forEach(entries []entry, do func(entry) error) error {
	problems := models.Problems{}
	for _, e := range entries {
		err := do(e)
		refusal, refused := errors.AsType[*models.Error](err)
		switch {
		case err == nil:
			continue
		case !refused:
			return err
		}
		here := e.locate(refusal)
		if refusal.Code != models.CodeInvalidRequest {
			return &models.Error{Code: refusal.Code, Message: here.Err().Error(), Fields: here}
		}
		if maps.Copy(problems, here); len(problems) >= maxProblems {
			break
		}
	}
	return problems.Err()
}

// manifestFields turns the ids that an automation's checks speak of into the names a manifest has.
var manifestFields = strings.NewReplacer(".filters.endpointId", ".endpoint", ".templateId", ".template", ".targetConnectionId", ".repository")

// locate gives a refusal's fields as paths into the manifest.
func (e entry) locate(refusal *models.Error) models.Problems {
	if len(refusal.Fields) == 0 {
		return models.Problems{e.path(): refusal.Message}
	}
	problems := models.Problems{}
	for field, problem := range refusal.Fields {
		problems[e.path()+manifestFields.Replace("."+field)] = problem
	}
	return problems
}
