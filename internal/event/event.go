// Package event reads a verified call as events: it decodes the body, follows JSON Pointers into
// it and derives the keys that the ledger dedupes and guards by.
//
// A body is validated once and never decoded as a whole. Only the containers that a pointer passes
// through are indexed, and only the values that it names are copied out.
package event

import (
	"strings"

	"sluice/models"
)

// Event is one thing that a sender reported.
//
// It reads the call's body and headers on demand and shares what it has read with the other events
// of its [Batch], so use a batch from one goroutine and leave the body unchanged meanwhile.
type Event struct {
	Type               string
	ID, Subject, Scope Name
	Time               string

	call *call
	// item is all that the split array holds for this event. It is nil in an unsplit call.
	item   *node
	values map[string]models.Value
}

// Value returns what p names, and null when that is missing. Objects and lists come back empty,
// except that a pointer from [Pointer.Each] gives a list with one value per element.
func (e *Event) Value(p Pointer) models.Value {
	value, seen := e.values[p.text]
	if seen {
		return value
	}
	if n := e.find(p); p.each {
		value = e.column(n, p.inElement)
	} else {
		value = n.value()
	}
	if e.values == nil {
		e.values = map[string]models.Value{}
	}
	e.values[p.text] = value
	return value
}

// Name reads an id, subject or scope. It reports false when there are no parts or one is missing.
func (e *Event) Name(parts []Pointer) (Name, bool) {
	switch len(parts) {
	case 0:
		return Name{}, false
	case 1:
		return e.find(parts[0]).name()
	}
	names := make([]Name, len(parts))
	for i, p := range parts {
		var ok bool
		if names[i], ok = e.find(p).name(); !ok {
			return Name{}, false
		}
	}
	return joinNames(names), true
}

// join puts together the parts that are present, as text and as they were sent.
func (e *Event) join(parts []Pointer, separator string) (text, original string) {
	var texts, originals []string
	for _, p := range parts {
		n := e.find(p)
		if !n.filled() {
			continue
		}
		if len(parts) == 1 {
			return n.value().Text, n.original()
		}
		texts, originals = append(texts, clip(n.value().Text)), append(originals, clip(n.original()))
	}
	return strings.Join(texts, separator), strings.Join(originals, separator)
}

func (e *Event) find(p Pointer) *node {
	if p.header != "" {
		return e.call.header(p.header)
	}
	return e.walk(e.call.root, p.steps)
}

func (e *Event) walk(n *node, steps []step) *node {
	for _, s := range steps {
		switch n.kind() {
		case models.Object:
			n = n.member(s.key)
		case models.List:
			n = e.element(n, s.index)
		default:
			return nil
		}
	}
	return n
}

// element is where a split array comes to hold this event's item alone.
func (e *Event) element(list *node, index int) *node {
	switch {
	case list != e.call.split:
		return list.element(index)
	case index == 0:
		return e.item
	default:
		return nil
	}
}

func (e *Event) column(list *node, steps []step) models.Value {
	if list.kind() != models.List {
		return models.Value{}
	}
	column := models.Value{Kind: models.List}
	for i := range MaxElements {
		element := e.element(list, i)
		if element == nil {
			break
		}
		column.Items = append(column.Items, e.walk(element, steps).value())
	}
	return column
}
