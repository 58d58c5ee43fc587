package rules

import (
	"sluice/internal/event"
	"sluice/models"
)

// truth is three-valued and ordered, so that "and" is min and "or" is max.
type truth int8

const (
	untrue truth = iota
	unknown
	holds
)

// evidence is what conditions are judged on: recorded values or, before anything is recorded, the event.
type evidence struct {
	recorded map[string]models.Value
	live     *event.Event
	// uncut is the length past which a live value is unknown, because recording might shorten it.
	uncut int
}

func (e *evidence) value(p *event.Pointer) (value models.Value, known bool) {
	if e.live != nil {
		return e.live.Value(*p), true
	}
	value, known = e.recorded[p.String()]
	return value, known
}

// Judge reports why the rule does not select recorded facts. It returns nil when it does.
func (r *Rule) Judge(facts models.Facts) *Mismatch {
	if !r.selectsType(facts.Type) {
		return &Mismatch{rule: r, eventType: facts.Type}
	}
	seen := evidence{recorded: facts.Values}
	var doubt *Mismatch
	for _, c := range r.conditions {
		switch t := c.judge(&seen, outsideSome); {
		case t == untrue:
			return &Mismatch{rule: r, condition: c, seen: seen}
		case t == unknown && doubt == nil:
			doubt = &Mismatch{Unknown: true, rule: r, condition: c, seen: seen}
		}
	}
	return doubt
}

// outsideSome is the element of a condition that is under no some.
const outsideSome = -1

func (c *condition) judge(seen *evidence, element int) truth {
	switch {
	case c.anyOf != nil:
		best := untrue
		for i := 0; i < len(c.anyOf) && best != holds; i++ {
			best = max(best, c.anyOf[i].judge(seen, element))
		}
		return best
	case c.where != nil:
		return c.judgeSome(seen)
	}
	value, known := seen.value(&c.pointer)
	if element != outsideSome {
		if known = known && element < len(value.Items); known {
			value = value.Items[element]
		}
	}
	switch {
	case !known || (seen.live != nil && len(value.Text) > seen.uncut):
		return unknown
	case c.test(value):
		return holds
	default:
		return untrue
	}
}

func (c *condition) judgeSome(seen *evidence) truth {
	elements, known := c.elements(seen)
	if !known {
		return unknown
	}
	best := untrue
	for element := 0; element < elements && best != holds; element++ {
		all := holds
		for i := 0; i < len(c.where) && all != untrue; i++ {
			all = min(all, c.where[i].judge(seen, element))
		}
		best = max(best, all)
	}
	return best
}

// elements returns the length of a some's list, which any one value read from it tells.
func (c *condition) elements(seen *evidence) (int, bool) {
	for _, leaf := range c.leaves {
		if column, known := seen.value(&leaf.pointer); known {
			return len(column.Items), true
		}
	}
	return 0, false
}
