package dashboard

import (
	"cmp"
	"encoding/json"
	"slices"

	"sluice/internal/rules"
	"sluice/models"
)

// The paths that the form treats on their own.
const (
	endpointPath = "filters.endpointId"
	matchPath    = "filters.match"
	mappingPath  = "filters.fields"
	inputsPath   = "inputs"
)

const whenStarting = "action " + string(models.ActionStart)

var namingFields = []field{
	{Name: "name", Label: "Name", Placeholder: "Remediate critical alerts"},
	{Name: "enabled", Label: "Switched on", Kind: checkbox},
}

func triggerFields(endpoints []option) []field {
	return []field{
		{Name: endpointPath, Label: "Endpoint", Options: endpoints, Redraw: true, Half: true},
		{
			Name: "filters.eventTypes", Label: "Event types", Kind: lines, Half: true,
			Help: "One to a line. * is any text, and a leading ! excludes.",
		},
	}
}

func actionFields(templates, repositories []option) []field {
	return []field{
		{Name: "action", Label: "Action", Redraw: true, Half: true, Options: []option{
			{string(models.ActionStart), "Start a run"},
			{string(models.ActionSignal), "Signal the subject's run"},
			{string(models.ActionCancel), "Cancel the subject's run"},
		}},
		{Name: "signalName", Label: "Signal name", When: "action " + string(models.ActionSignal), Half: true},
		{Name: "templateId", Label: "Template", Options: optional("Choose one…", templates), When: whenStarting, Redraw: true, Half: true},
		{Name: "targetConnectionId", Label: "Repository", Options: optional("None", repositories), When: whenStarting},
	}
}

var guardFields = []field{
	{Name: "whileRunning", Label: "While the scope has a run in flight", Options: optional("As the endpoint says", whileRunningOptions), Half: true},
	{Name: "scopePointer", Label: "Scope", Kind: pointers, Placeholder: "The endpoint's", Half: true},
	{Name: "sameSubjectMinutes", Label: "One run per subject, for minutes", Kind: number, Placeholder: "For good", Help: "0 turns this guard off.", Half: true},
	{Name: "cooldownMinutes", Label: "Cooldown per scope, minutes", Kind: number, Half: true},
	{Name: "maxRunsPerDay", Label: "Runs in 24 hours", Kind: number, Placeholder: "No cap", Half: true},
	{Name: "maxConcurrentRuns", Label: "Runs at once", Kind: number, Placeholder: "No limit", Help: "Events past it are queued.", Half: true},
	{Name: "onLimit", Label: "At the cooldown, the cap or the budget", Options: []option{
		{string(models.LimitSuppress), "Suppress the event"}, {string(models.LimitQueue), "Queue it until the limit lifts"},
	}},
}

// extraInputs holds what an automation sets beyond the inputs that its template declares.
var extraInputs = field{Name: "otherInputs", Label: "Other options", Kind: code, Help: "A JSON object of inputs that the template does not declare."}

// inputField is the control for one input of a template's schema.
func inputField(in rules.Input) field {
	f := field{Name: inputsPath + "." + in.Name, Label: cmp.Or(in.Title, in.Name), Help: in.Description, Kind: code, Half: true}
	if in.Required {
		f.Label += " (required)"
	}
	choices := in.Enum
	switch in.Type {
	case "string":
		f.Kind = prose
	case "number", "integer":
		f.Kind = literal
	case "boolean":
		choices = []json.RawMessage{encode(true), encode(false)}
	default:
		f.Half = false
	}
	f.Placeholder = f.Kind.format(in.Default)
	if choices != nil {
		f.Kind, f.Half, f.Options = code, true, []option{{"", "Not set"}}
		if in.Default != nil {
			f.Options[0].Label = "Default (" + text.format(in.Default) + ")"
		}
		for _, choice := range choices {
			f.Options = append(f.Options, option{code.format(choice), text.format(choice)})
		}
	}
	return f
}

// settableInputs leaves out those that the automation's repository fills.
func settableInputs(t models.Template) ([]rules.Input, error) {
	compiled, err := rules.CompileTemplate(t)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(compiled.Inputs(), func(in rules.Input) bool { return in.Connection }), nil
}
