package rules

import (
	"slices"
	"sort"
	"unicode/utf8"

	"sluice/internal/event"
	"sluice/models"
)

const (
	// Of the id, subject, scope and time this much is always kept, so that long lists under some
	// cannot leave a decision unrecognisable. The type is kept whole.
	headlineChars = 200
	headlines     = 4

	// scopeSeparator is in no key, so an automation's own scopes never meet the endpoint's.
	scopeSeparator = "#"
)

// Extract returns what the rule records of an event, and the key of the scope its guards count by.
// Where the event lacks the automation's own scope, the endpoint's stands in, for this automation only.
func (r *Rule) Extract(ev *event.Event) (facts models.Facts, scopeKey string) {
	scope, ok := ev.Name(r.scope)
	if !ok {
		scope = ev.Scope
	}
	facts = models.Facts{
		Type:    ev.Type,
		ID:      ev.ID.Text,
		Subject: ev.Subject.Text,
		Scope:   scope.Text,
		Time:    ev.Time,
		Values:  make(map[string]models.Value, len(r.reads)),
		Fields:  make(map[string]models.Value, len(r.fields)),
	}
	for _, pointer := range r.reads {
		facts.Values[pointer.String()] = ev.Value(pointer)
	}
	for _, f := range r.fields {
		if value := ev.Value(f.pointer); value.Scalar() {
			facts.Fields[f.input] = value
		}
	}
	fit(&facts)
	return facts, r.scopeKey(scope.Key)
}

func (r *Rule) scopeKey(key string) string {
	if len(r.scope) == 0 {
		return key
	}
	return r.ID + scopeSeparator + key
}

// uncutLength returns the share of the facts that each of the rule's values has when all are long.
func uncutLength(r *Rule) int {
	values := headlines + len(r.fields)
	for _, pointer := range r.reads {
		if values++; pointer.PerElement() {
			values += event.MaxElements - 1
		}
	}
	return min(models.MaxValueChars, (models.MaxFactsChars-event.MaxTypeChars-headlines*headlineChars)/values)
}

// fit shortens the longest values first: it finds the greatest length at which all of them fit,
// and cuts each to that.
func fit(facts *models.Facts) {
	// Characters never outnumber bytes, so the usual event is passed without counting them.
	bytes, longest := len(facts.Type), 0
	eachText(facts, func(text string, _ int) { bytes, longest = bytes+len(text), max(longest, len(text)) })
	if bytes <= models.MaxFactsChars && longest <= models.MaxValueChars {
		return
	}

	type measure struct{ chars, floor int }
	var measures []measure
	eachText(facts, func(text string, floor int) {
		measures = append(measures, measure{utf8.RuneCountInString(models.CutText(text, models.MaxValueChars)), floor})
	})
	limit := sort.Search(models.MaxValueChars, func(limit int) bool {
		total := utf8.RuneCountInString(facts.Type)
		for _, m := range measures {
			total += min(m.chars, max(limit+1, m.floor))
		}
		return total > models.MaxFactsChars
	})

	for _, text := range headlinesOf(facts) {
		cut := models.CutText(*text, max(limit, headlineChars))
		*text, facts.Truncated = cut, facts.Truncated || len(cut) < len(*text)
	}
	for _, values := range [...]map[string]models.Value{facts.Values, facts.Fields} {
		for key, value := range values {
			values[key] = shorten(value, limit, &facts.Truncated)
		}
	}
}

func headlinesOf(facts *models.Facts) [headlines]*string {
	return [...]*string{&facts.ID, &facts.Subject, &facts.Scope, &facts.Time}
}

// eachText visits all that can be shortened, with the length it keeps in any case.
func eachText(facts *models.Facts, visit func(text string, floor int)) {
	for _, text := range headlinesOf(facts) {
		visit(*text, headlineChars)
	}
	for _, values := range [...]map[string]models.Value{facts.Values, facts.Fields} {
		for _, value := range values {
			if shortens(value) {
				visit(value.Text, 0)
			}
			for _, item := range value.Items {
				if shortens(item) {
					visit(item.Text, 0)
				}
			}
		}
	}
}

func shortens(v models.Value) bool { return v.Kind == models.Text || v.Kind == models.Number }

// shorten turns a number that it cuts into text, since its first digits are another number.
func shorten(v models.Value, limit int, truncated *bool) models.Value {
	if cut := models.CutText(v.Text, limit); shortens(v) && len(cut) < len(v.Text) {
		*truncated = true
		return models.Value{Kind: models.Text, Text: cut}
	}
	// The event keeps the list for other rules to read.
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = shorten(item, limit, truncated)
	}
	return v
}
