package dashboard

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"sluice/internal/manage"
	"sluice/internal/rules"
	"sluice/models"
)

// automationForm is the automation as it is being typed. Every button posts the whole form and gets
// it back redrawn, so rows, options and the tester need no script.
type automationForm struct {
	form
	// id is empty until the automation is saved.
	id        string
	directory manage.Directory

	trigger, action []field
	inputs          []rules.Input
	conditions      []conditionRow
	mappings        []mapping
}

// openAutomation reads the posted form, or else fills it from spec.
func (v *visit) openAutomation(id string, spec models.AutomationSpec, directory manage.Directory) (*automationForm, error) {
	repositories, err := everything(func(p manage.Paging) (manage.List[models.Connection], error) {
		return v.Manage.ListConnections(v.ctx, v.actor, v.team.ID, p)
	})
	if err != nil {
		return nil, err
	}
	var repositoryOptions []option
	for _, repo := range repositories {
		repositoryOptions = append(repositoryOptions, option{repo.ID, repo.Name})
	}
	a := &automationForm{
		id: id, directory: directory,
		trigger: triggerFields(labelOptions(directory.Endpoints)), action: actionFields(labelOptions(directory.Templates), repositoryOptions),
	}
	if v.posted() {
		a.values = v.r.PostForm
		edit := rowEdit{a.values.Get("add"), a.values.Get("remove")}
		a.conditions, a.mappings = readRows(a.values, matchPath, edit, maxNesting), readMappings(a.values, edit)
	} else {
		a.values = url.Values{}
		a.fill(a.settings(), spec)
		a.conditions, a.mappings = rowsOf(spec.Filters.Match), mappingsOf(spec.Filters.Fields)
	}

	if id := a.values.Get("templateId"); a.is(models.ActionStart) && directory.Templates.Name(id) != "" {
		t, err := v.Manage.GetTemplate(v.ctx, v.actor, id)
		if err != nil {
			return nil, err
		}
		if a.inputs, err = settableInputs(t.Template); err != nil {
			return nil, err
		}
	}
	if !v.posted() {
		a.fillOptions(spec.Inputs)
	}
	return a, nil
}

func (a *automationForm) is(action models.Action) bool {
	return a.values.Get("action") == string(action)
}

func (a *automationForm) settings() []field {
	return slices.Concat(namingFields, a.trigger, a.action, guardFields)
}

// fillOptions puts a value that its own control would change or lose, such as empty text, among the other options.
func (a *automationForm) fillOptions(inputs models.Inputs) {
	rest := maps.Clone(inputs)
	for _, in := range a.inputs {
		f, stored := inputField(in), inputs[in.Name]
		typed := f.Kind.format(stored)
		if again, _ := f.Kind.parse(typed); typed != "" && indented(again) == indented(stored) {
			a.values.Set(f.Name, typed)
			delete(rest, in.Name)
		}
	}
	if len(rest) > 0 {
		a.values.Set(extraInputs.Name, indented(encode(rest)))
	}
}

// document returns the automation that the form describes.
func (a *automationForm) document() (document, error) {
	problems := models.Problems{}
	doc := a.read(a.settings(), problems)
	a.conditions = withoutBlanks(a.conditions)
	doc[matchPath], doc[mappingPath] = encode(conditionsOf(a.conditions)), encode(mappedFields(a.mappings, problems))

	inputs := models.Inputs{}
	if extra := a.read([]field{extraInputs}, problems)[extraInputs.Name]; extra != nil && !slices.Equal(extra, null) {
		if json.Unmarshal(extra, &inputs) != nil {
			problems.Addf(extraInputs.Name, "must be a JSON object")
		}
	}
	for _, in := range a.inputs {
		f := inputField(in)
		if value := a.read([]field{f}, problems)[f.Name]; value != nil && !slices.Equal(value, null) {
			inputs[in.Name] = value
		}
	}
	doc[inputsPath] = encode(inputs)
	return doc, problems.Err()
}

// automationPage is the form as it is drawn.
type automationPage struct {
	ID                                       string
	Form                                     *automationForm
	Naming, Trigger, Action, Options, Guards []control
	Conditions                               *conditionList
	Mappings                                 []mappingControls
	// Starts and Maps say which parts the action has.
	Starts, Maps, NoTemplates bool
	InputNames                []string
	Tester                    tester
}

func (a *automationForm) page() automationPage {
	p := automationPage{
		ID: a.id, Form: a, Starts: a.is(models.ActionStart), Maps: !a.is(models.ActionCancel), NoTemplates: len(a.directory.Templates) == 0,
		Naming: a.controls(namingFields), Trigger: a.controls(a.trigger), Action: a.controls(a.action), Guards: a.controls(guardFields),
		Conditions: a.drawRows(a.conditions, matchPath), Mappings: a.drawMappings(a.mappings),
	}
	for _, in := range a.inputs {
		mapped := slices.ContainsFunc(a.mappings, func(m mapping) bool { return m.input == in.Name })
		// An input is set or mapped, so a mapped one needs its option only while that is still to be cleared.
		if c := a.control(inputField(in)); !mapped || c.Value != "" || c.Problem != "" {
			p.Options = append(p.Options, c)
		}
		p.InputNames = append(p.InputNames, in.Name)
	}
	if a.values.Get(extraInputs.Name) != "" {
		p.Options = append(p.Options, a.control(extraInputs))
	}
	return p
}
