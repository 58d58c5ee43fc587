package rules

import (
	"sluice/internal/event"
	"sluice/models"
)

// Selection is what an endpoint's rules make of one event.
type Selection struct {
	// Rule is nil when none selects the event.
	Rule     *Rule
	Facts    models.Facts
	ScopeKey string
	// Mismatch is set when there are rules and none selects the event. It is that of the first rule
	// whose types matched, or else of the first rule.
	Mismatch *Mismatch
}

// Select gives the event to the first rule that selects it. It judges as [Rule.Judge] would on the
// rule's facts, but records nothing for a rule that the event's own values already rule out.
func Select(rules []*Rule, ev *event.Event) Selection {
	var closest *Mismatch
	for _, r := range rules {
		if !r.selectsType(ev.Type) {
			continue
		}
		seen := evidence{live: ev, uncut: r.uncut}
		if failed := r.ruledOutBy(&seen); failed != nil {
			if closest == nil {
				closest = &Mismatch{rule: r, condition: failed, seen: seen}
			}
			continue
		}
		facts, scopeKey := r.Extract(ev)
		mismatch := r.Judge(facts)
		if mismatch == nil {
			return Selection{Rule: r, Facts: facts, ScopeKey: scopeKey}
		}
		if closest == nil {
			closest = mismatch
		}
	}
	if closest == nil && len(rules) > 0 {
		closest = &Mismatch{rule: rules[0], eventType: ev.Type}
	}
	return Selection{Mismatch: closest}
}

// ruledOutBy returns the first condition that fails. It gives up at one that turns on a long value,
// so that it never names another condition than Judge would.
func (r *Rule) ruledOutBy(seen *evidence) *condition {
	for _, c := range r.conditions {
		switch c.judge(seen, outsideSome) {
		case untrue:
			return c
		case unknown:
			return nil
		}
	}
	return nil
}
