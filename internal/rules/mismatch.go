package rules

import (
	"fmt"
	"slices"
	"strings"

	"sluice/models"
)

// Mismatch is why a rule did not select an event. Its text is built only when asked for.
type Mismatch struct {
	// Unknown means that nothing failed, but a condition turns on a value that was never recorded.
	Unknown bool

	rule *Rule
	// condition is nil when it was the type that did not match.
	condition *condition
	seen      evidence
	eventType string
}

// Filter names the automation and the filter of it that failed. It holds none of the sender's text.
func (m *Mismatch) Filter() string {
	const maxRuleChars = 60
	filter := "eventTypes"
	if m.condition != nil {
		filter = m.condition.label
	}
	return excerpt(m.rule.Name, maxRuleChars) + ": " + filter
}

// String says which filter failed and what it saw, on one line.
func (m *Mismatch) String() string {
	if m.condition == nil {
		patterns := excerpt(strings.Join(m.rule.Filters.EventTypes, ", "), maxLabelChars)
		return fmt.Sprintf("the type %s is not selected by eventTypes (%s)", show(models.Value{Kind: models.Text, Text: m.eventType}), patterns)
	}
	verdict := "does not hold"
	if m.Unknown {
		verdict = "cannot be judged"
	}
	var sightings []string
	for _, leaf := range m.condition.leaves {
		if sighting := m.sighting(leaf); !slices.Contains(sightings, sighting) {
			sightings = append(sightings, sighting)
		}
	}
	index := slices.Index(m.rule.conditions, m.condition)
	return excerpt(fmt.Sprintf("match[%d], %s, %s: %s", index, m.condition.label, verdict, strings.Join(sightings, "; ")), maxReasonChars)
}

func (m *Mismatch) sighting(leaf *condition) string {
	name := pointerLabel(leaf.pointer)
	switch value, known := m.seen.value(&leaf.pointer); {
	case !known:
		return name + " was never recorded"
	case value.Kind == models.Null && leaf.pointer.PerElement():
		return "there is no list to read " + name + " from"
	case value.Kind == models.Null:
		return name + " is missing"
	case value.Kind == models.Object:
		return name + " is an object"
	case value.Kind == models.List && !leaf.pointer.PerElement():
		return name + " is a list"
	default:
		return name + " is " + show(value)
	}
}
