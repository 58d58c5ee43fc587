package rules

import (
	"maps"
	"slices"
	"strings"

	"sluice/internal/event"
	"sluice/models"
)

// Recollection is what a rule would have recorded of an event, as far as another's record tells.
type Recollection struct {
	Facts models.Facts
	// ScopeKey is empty when the record does not tell the rule's scope.
	ScopeKey string
	// Unrecorded names the mapped inputs whose values the record does not tell.
	Unrecorded []string
}

// Recall is [Rule.Extract] for an event of which only a decision is left. recorder is the
// automation that made the decision, and nil when that is gone. Its mapping and scope are taken to
// be what they were then.
func (r *Rule) Recall(d models.Decision, recorder *models.AutomationSpec) Recollection {
	if recorder == nil {
		recorder = &models.AutomationSpec{ScopePointer: r.ScopePointer}
	}
	known := make(map[string]models.Value, len(d.Facts.Values))
	maps.Copy(known, d.Facts.Values)
	for input, value := range d.Facts.Fields {
		if pointer, mapped := recorder.Filters.Fields[input]; mapped {
			known[pointer] = value
		}
	}

	recalled := Recollection{Facts: d.Facts, ScopeKey: r.recallScope(d.ScopeKey, recorder.ScopePointer, known)}
	recalled.Facts.Values, recalled.Facts.Fields = known, map[string]models.Value{}
	for _, f := range r.fields {
		value, recorded := known[f.pointer.String()]
		if !recorded {
			// Where nothing says that the input came from elsewhere, a field of the same name is the same field.
			pointer, mapped := recorder.Filters.Fields[f.input]
			if value, recorded = d.Facts.Fields[f.input]; mapped {
				recorded = pointer == f.pointer.String()
			}
		}
		if !recorded {
			recalled.Unrecorded = append(recalled.Unrecorded, f.input)
		} else if value.Scalar() {
			recalled.Facts.Fields[f.input] = value
		}
	}
	return recalled
}

func (r *Rule) recallScope(recordedKey string, recordedPointer models.Pointers, known map[string]models.Value) string {
	endpointKey := recordedKey
	if _, key, own := strings.Cut(recordedKey, scopeSeparator); own {
		if len(r.scope) > 0 && slices.Equal(r.ScopePointer, recordedPointer) {
			return r.scopeKey(key)
		}
		endpointKey = ""
	}
	var parts []string
	for _, pointer := range r.scope {
		value, recorded := known[pointer.String()]
		if !recorded {
			return ""
		}
		parts = append(parts, value.Text)
	}
	switch {
	case len(parts) > 0 && !slices.Contains(parts, ""):
		return r.scopeKey(event.NameOf(parts...).Key)
	case endpointKey == "":
		return ""
	default:
		return r.scopeKey(endpointKey)
	}
}
