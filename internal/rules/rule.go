// Package rules decides what an event leads to: which automation selects it, what is recorded of
// it, what its run is given, and which guard stops it.
//
// It is pure. The receiver, the decision workflow, the tester and the backtest all call this code,
// which is why they agree.
package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/internal/event"
	"sluice/models"
)

const (
	maxTypePatterns = 50
	maxFields       = 20
	maxNameChars    = 200
)

// Rule is a compiled automation. It is safe for concurrent use.
type Rule struct {
	models.Automation

	types      []typePattern
	conditions []*condition
	// reads are the distinct pointers that the conditions read.
	reads  []event.Pointer
	fields []field
	scope  []event.Pointer
	// uncut is a length in bytes up to which no value is shortened, whatever else the event holds.
	uncut int
}

type typePattern struct {
	matches func(string) bool
	exclude bool
}

type field struct {
	input   string
	pointer event.Pointer
}

// Compile checks an automation's filters, scope and action against the reader of its endpoint.
// Its error names each field that is wrong. What depends on the template is for [CheckInputs].
func Compile(a models.Automation, reader *event.Reader) (*Rule, error) {
	c := compiler{rule: &Rule{Automation: a}, reader: reader, problems: models.Problems{}}
	c.types(a.Filters.EventTypes)
	c.match(a.Filters.Match)
	c.fields(a.Filters.Fields)
	c.action(a.AutomationSpec)
	var err error
	if c.rule.scope, err = reader.Pointers(a.ScopePointer); err != nil {
		c.problems.Addf("scopePointer", "%v", err)
	}
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	c.rule.uncut = uncutLength(c.rule)
	return c.rule, nil
}

// selectsType applies the patterns. The last one that matches wins.
func (r *Rule) selectsType(eventType string) bool {
	for _, pattern := range slices.Backward(r.types) {
		if pattern.matches(eventType) {
			return !pattern.exclude
		}
	}
	return false
}

// compiler builds one Rule, and collects all that is wrong with it on the way.
type compiler struct {
	rule     *Rule
	reader   *event.Reader
	problems models.Problems
}

func (c *compiler) types(patterns []string) {
	const path = "filters.eventTypes"
	if len(patterns) > maxTypePatterns {
		c.problems.Addf(path, "must have at most %d patterns", maxTypePatterns)
		return
	}
	includes := false
	for i, text := range patterns {
		pattern, exclude := strings.CutPrefix(text, "!")
		if pattern == "" || utf8.RuneCountInString(pattern) > event.MaxTypeChars {
			c.problems.Addf(fmt.Sprintf("%s[%d]", path, i), "must be a pattern of 1 to %d characters", event.MaxTypeChars)
			pattern = ""
		}
		includes = includes || !exclude
		c.rule.types = append(c.rule.types, typePattern{compileGlob(pattern), exclude})
	}
	if !includes {
		c.problems.Addf(path, "needs a pattern that is not an exclusion; * selects every type")
	}
}

func (c *compiler) fields(pointers map[string]string) {
	if len(pointers) > maxFields {
		c.problems.Addf("filters.fields", "must map at most %d inputs", maxFields)
		return
	}
	for _, input := range slices.Sorted(maps.Keys(pointers)) {
		if !isName(input) {
			c.problems.Addf("filters.fields", "an input's name must be 1 to %d characters on one line", maxNameChars)
			continue
		}
		pointer, err := c.reader.Pointer(pointers[input])
		if err != nil {
			c.problems.Addf(fieldPath(input), "%v", err)
		}
		c.rule.fields = append(c.rule.fields, field{input, pointer})
	}
}

func (c *compiler) action(a models.AutomationSpec) {
	switch a.Action {
	case "", models.ActionStart, models.ActionCancel:
	case models.ActionSignal:
		if !isName(a.SignalName) {
			c.problems.Addf("signalName", "a signal needs a name of 1 to %d characters on one line", maxNameChars)
		} else if a.SignalName == models.VerdictSignal || strings.HasPrefix(a.SignalName, "__temporal_") {
			c.problems.Addf("signalName", "%s is reserved", a.SignalName)
		}
	default:
		c.problems.Addf("action", "must be start, signal or cancel")
	}
}

func fieldPath(input string) string { return "filters.fields." + input }

func isName(text string) bool {
	return text != "" && utf8.RuneCountInString(text) <= maxNameChars && !strings.ContainsFunc(text, unicode.IsControl)
}

// starts reports whether the automation's action needs a template.
func starts(a models.AutomationSpec) bool {
	return a.Action != models.ActionSignal && a.Action != models.ActionCancel
}
