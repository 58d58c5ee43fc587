package rules

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/event"
	"sluice/models"
)

const (
	maxLeaves     = 20
	maxLabelChars = 160
)

// condition is a compiled models.Condition. Exactly one of test, where and anyOf is set.
type condition struct {
	// pointer is what a test reads. Under some it gives one value for each element.
	pointer event.Pointer
	test    func(models.Value) bool
	where   []*condition
	anyOf   []*condition

	// leaves are the tests at or under this condition.
	leaves []*condition
	// label is the condition as its author would say it.
	label string
}

// place is where in the filters a condition stands.
type place struct {
	path    string
	inAnyOf bool
	// list is the pointer of the some that the condition is under.
	list *event.Pointer
}

func (c *compiler) match(specs []models.Condition) {
	const path = "filters.match"
	if countLeaves(specs) > maxLeaves {
		c.problems.Addf(path, "must have at most %d conditions, counting those inside anyOf and some", maxLeaves)
		return
	}
	c.rule.conditions = c.conditions(specs, place{path: path})
}

func countLeaves(specs []models.Condition) int {
	total := 0
	for _, spec := range specs {
		total += max(1, countLeaves(spec.Where)+countLeaves(spec.AnyOf))
	}
	return total
}

func (c *compiler) conditions(specs []models.Condition, at place) []*condition {
	compiled := make([]*condition, len(specs))
	for i, spec := range specs {
		here := at
		here.path = fmt.Sprintf("%s[%d]", at.path, i)
		switch {
		case spec.AnyOf != nil:
			compiled[i] = c.anyOf(spec, here)
		case spec.Op == models.OpSome:
			compiled[i] = c.some(spec, here)
		default:
			compiled[i] = c.leaf(spec, here)
		}
		compiled[i].label = excerpt(compiled[i].label, maxLabelChars)
	}
	return compiled
}

func (c *compiler) anyOf(spec models.Condition, at place) *condition {
	path := at.path + ".anyOf"
	switch {
	case at.inAnyOf:
		c.problems.Addf(path, "cannot be inside another anyOf: add its conditions to that one")
	case len(spec.AnyOf) == 0:
		c.problems.Addf(path, "needs at least one condition")
	case spec.Pointer != nil || spec.Op != "" || !spec.Value.IsZero() || len(spec.Where) > 0:
		c.problems.Addf(path, "stands alone: the condition cannot also have a pointer, op, value or where")
	default:
		choices := c.conditions(spec.AnyOf, place{path: path, inAnyOf: true, list: at.list})
		return &condition{anyOf: choices, leaves: leavesOf(choices), label: "(" + joinLabels(choices, " or ") + ")"}
	}
	return &condition{}
}

func (c *compiler) some(spec models.Condition, at place) *condition {
	list := c.pointer(spec, at, event.ParsePointer)
	switch {
	case at.list != nil:
		c.problems.Addf(at.path+".op", "some cannot be inside another some")
	case len(spec.Where) == 0:
		c.problems.Addf(at.path+".where", "some needs at least one condition for an element to meet")
	case !spec.Value.IsZero():
		c.problems.Addf(at.path+".value", "some takes where, not a value")
	default:
		where := c.conditions(spec.Where, place{path: at.path + ".where", list: &list})
		label := fmt.Sprintf("%s some (%s)", pointerLabel(list), joinLabels(where, " and "))
		return &condition{where: where, leaves: leavesOf(where), label: label}
	}
	return &condition{}
}

func (c *compiler) leaf(spec models.Condition, at place) *condition {
	parse := c.reader.Pointer
	if at.list != nil {
		parse = event.ParsePointer
	}
	leaf := &condition{pointer: c.pointer(spec, at, parse)}
	leaf.leaves = []*condition{leaf}
	leaf.label = pointerLabel(leaf.pointer) + " " + string(spec.Op)
	if !spec.Value.IsZero() {
		leaf.label += " " + show(spec.Value)
	}
	if at.list != nil {
		leaf.pointer = at.list.Each(leaf.pointer)
	}
	if !slices.ContainsFunc(c.rule.reads, func(p event.Pointer) bool { return p.String() == leaf.pointer.String() }) {
		c.rule.reads = append(c.rule.reads, leaf.pointer)
	}
	if len(spec.Where) > 0 {
		c.problems.Addf(at.path+".where", "goes with the op some only")
	}
	var err error
	if compile := ops[spec.Op]; compile == nil {
		c.problems.Addf(at.path+".op", "must be eq, ne, in, glob, regex, exists, gt, gte, lt, lte or some")
	} else if leaf.test, err = compile(spec.Value); err != nil {
		c.problems.Addf(at.path+".value", "%v", err)
	}
	return leaf
}

func (c *compiler) pointer(spec models.Condition, at place, parse func(string) (event.Pointer, error)) event.Pointer {
	if spec.Pointer == nil {
		c.problems.Addf(at.path+".pointer", "is required")
		return event.Pointer{}
	}
	pointer, err := parse(*spec.Pointer)
	if err != nil {
		c.problems.Addf(at.path+".pointer", "%v", err)
	}
	return pointer
}

func leavesOf(conditions []*condition) (leaves []*condition) {
	for _, c := range conditions {
		leaves = append(leaves, c.leaves...)
	}
	return leaves
}

func joinLabels(conditions []*condition, separator string) string {
	labels := make([]string, len(conditions))
	for i, c := range conditions {
		labels[i] = c.label
	}
	return strings.Join(labels, separator)
}

func pointerLabel(p event.Pointer) string {
	if p.String() == "" {
		return `""`
	}
	return p.String()
}
