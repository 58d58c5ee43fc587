package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"sluice/models"
)

// fault is one thing that a schema has against a payload.
type fault struct {
	// at is the path to the value, which starts with the input's name. It is empty for the whole.
	at      []string
	problem string
}

const missingInput = "is required"

// validate checks a payload against the template's schema. Of the inputs in standIns only the
// presence counts, since their real values are not known yet.
func (t *Template) validate(payload models.Inputs, standIns []string) []fault {
	if t.schema == nil {
		return nil
	}
	document := make(map[string]any, len(payload))
	for name, raw := range payload {
		var err error
		if document[name], err = decode(raw); err != nil {
			return []fault{{[]string{name}, err.Error()}}
		}
	}
	return faultsOf(t.schema.Validate(document), standIns)
}

var english = message.NewPrinter(language.English)

// faultsOf flattens a validation error, leaving out what other values for standIns could put right.
func faultsOf(err error, standIns []string) (faults []fault) {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []fault{{problem: err.Error()}}
	}
	at := failure.InstanceLocation
	if len(at) > 0 && slices.Contains(standIns, at[0]) {
		return nil
	}
	alternatives := false
	switch k := failure.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range k.Missing {
			faults = append(faults, fault{append(slices.Clip(at), name), missingInput})
		}
		return faults
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			faults = append(faults, fault{append(slices.Clip(at), name), "is not declared by the template"})
		}
		return faults
	case *kind.AnyOf, *kind.OneOf, *kind.Not:
		alternatives = true
	}
	if len(failure.Causes) == 0 {
		if alternatives && len(at) == 0 && len(standIns) > 0 {
			return nil
		}
		return []fault{{at, failure.ErrorKind.LocalizedString(english)}}
	}
	for _, cause := range failure.Causes {
		found := faultsOf(cause, standIns)
		if alternatives && len(found) == 0 {
			return nil
		}
		faults = append(faults, found...)
	}
	return faults
}

// describeFaults sorts them, because the validator walks maps and a reason should not vary.
func describeFaults(faults []fault) string {
	const maxFaultChars = 200
	lines := make([]string, len(faults))
	for i, f := range faults {
		lines[i] = excerpt(cmp.Or(strings.Join(f.at, "/"), "the whole")+": "+f.problem, maxFaultChars)
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "; ")
}

// decode reads JSON as the validator wants it, and refuses numbers that would stall or crash it.
func decode(raw json.RawMessage) (any, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil, errors.New("must be JSON")
	}
	return value, checkNumbers(value)
}

func checkNumbers(value any) error {
	switch v := value.(type) {
	case json.Number:
		return checkNumber(string(v))
	case map[string]any:
		return checkNumbers(slices.Collect(maps.Values(v)))
	case []any:
		for _, item := range v {
			if err := checkNumbers(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// encode is for values that always marshal: text, and what was read from valid JSON.
func encode(value any) json.RawMessage {
	raw, _ := json.Marshal(value)
	return raw
}
