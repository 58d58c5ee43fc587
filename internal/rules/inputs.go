package rules

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sluice/models"
)

// maxInputsBytes bounds what an automation or a rerun sets, which every run's history then carries.
const maxInputsBytes = 64 << 10

// The names in a run's argument that Sluice sets: the first three always, the rest with a repository.
var (
	runNames        = []string{"description", "ticketId", "event"}
	repositoryNames = []string{"connectionId", "baseBranch", "repository"}
)

func reserved(name string) bool {
	return slices.Contains(runNames, name) || slices.Contains(repositoryNames, name)
}

// CheckInputs checks what an automation sets and maps against its template, which is nil when it
// names none. A signal or a cancellation needs no template and always passes.
func CheckInputs(a models.AutomationSpec, t *Template) error {
	if !starts(a) {
		return nil
	}
	if t == nil {
		const problem = "an automation that starts runs needs a template"
		return &models.Error{Code: models.CodeTemplateRequired, Message: problem, Fields: map[string]string{"templateId": problem}}
	}
	problems := models.Problems{}
	t.checkSettable(a.Inputs, problems)
	for name := range a.Filters.Fields {
		if problem := t.whyNotMappable(name, a.Inputs); problem != "" {
			problems.Addf(fieldPath(name), "%s", problem)
		}
	}
	if len(problems) == 0 {
		t.checkPayload(a, problems)
	}
	return problems.Err()
}

func (t *Template) checkSettable(inputs models.Inputs, problems models.Problems) {
	size := 0
	for name, raw := range inputs {
		size += len(name) + len(raw)
		if problem := t.whyNotSettable(name); problem != "" {
			problems.Addf("inputs."+name, "%s", problem)
		} else if !json.Valid(raw) {
			problems.Addf("inputs."+name, "must be JSON")
		}
	}
	if size > maxInputsBytes {
		problems.Addf("inputs", "must be at most %d bytes in all", maxInputsBytes)
	}
}

func (t *Template) whyNotSettable(name string) string {
	switch {
	case reserved(name):
		return "is set by Sluice on every run"
	case t.declared[name].Connection:
		return "is a connection input, which the automation's repository fills"
	default:
		return ""
	}
}

func (t *Template) whyNotMappable(name string, options models.Inputs) string {
	if problem := t.whyNotSettable(name); problem != "" {
		return problem
	}
	in, declared := t.declared[name]
	switch _, set := options[name]; {
	case !declared:
		return "is not an input that the template declares"
	case !in.takes("string", "number", "integer", "boolean"):
		return "is a list or object input, and an event can fill only text, a number or true/false"
	case set:
		return "is also set in inputs: keep one of the two"
	default:
		return ""
	}
}

// checkPayload validates the payload with stand-ins for all that only an event will tell.
func (t *Template) checkPayload(a models.AutomationSpec, problems models.Problems) {
	payload := t.defaults()
	maps.Copy(payload, a.Inputs)
	var standIns []string
	for name, in := range t.declared {
		_, mapped := a.Filters.Fields[name]
		if mapped || slices.Contains(runNames, name) || t.needsRepository(name) && a.TargetConnectionID != nil {
			payload[name], standIns = in.standIn(), append(standIns, name)
		}
	}
	for _, f := range t.validate(payload, standIns) {
		path := strings.Join(append([]string{"inputs"}, f.at...), ".")
		switch missing := f.problem == missingInput && len(f.at) == 1; {
		case missing && t.needsRepository(f.at[0]):
			problems.Addf("targetConnectionId", "the template's input %s needs a repository", f.at[0])
		case missing:
			problems.Addf(path, "is required by the template: set it here, or map it from the event")
		default:
			problems.Addf(path, "%s", excerpt(f.problem, maxReasonChars))
		}
	}
}

func (t *Template) needsRepository(name string) bool {
	return t.declared[name].Connection || slices.Contains(repositoryNames, name)
}

// defaults leaves out connection inputs: a run acts on no repository that the automation did not name.
func (t *Template) defaults() models.Inputs {
	payload := models.Inputs{}
	for name, in := range t.declared {
		if in.Default != nil && !in.Connection {
			payload[name] = in.Default
		}
	}
	return payload
}

func (in Input) standIn() json.RawMessage {
	switch {
	case in.Default != nil:
		return in.Default
	case len(in.Enum) > 0:
		return in.Enum[0]
	case in.takes("string"):
		return json.RawMessage(`"text"`)
	case in.takes("number", "integer"):
		return json.RawMessage(`1`)
	default:
		return json.RawMessage(`true`)
	}
}
