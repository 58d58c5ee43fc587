package dashboard

import (
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"sluice/models"
)

// funcs are for the templates. They return plain text and plain data, never markup, so all of it is escaped.
var funcs = template.FuncMap{
	"asset":        func(name string) string { return "/static/" + name + "?v=" + assetVersion() },
	"decisionPath": models.DecisionPath,
	"outcome":      outcomeWords,
	"advice":       func(o models.Outcome) string { return advice[o] },
	"status":       statusWords,
	"cause":        causeWords,
	"verification": verification,
	"condition":    describeCondition,
	"sentence":     models.Sentence,
	"relative":     func(t time.Time) string { return relative(t, time.Now()) },
	"exact":        func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") },
	"rfc3339":      func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"past":         func(t time.Time) bool { return t.Before(time.Now()) },
	"between":      func(from, to time.Time) time.Duration { return to.Sub(from).Round(100 * time.Millisecond) },
	"count":        grouped,
	"money":        decimal,
	"json":         func(value any) string { return indented(encode(value)) },
	"compact":      func(value any) string { return string(encode(value)) },
	"topic":        topic,
	"excerpt":      excerpt,
	"tableOf":      tableOf,
	"initial":      func(name string) string { return strings.ToUpper(models.CutText(name, 1)) },
}

// excerpt keeps a list small when a sender's text is not.
func excerpt(text string) string { return models.Excerpt(text, 120) }

// topic is what an event is about. A subject that is only the body's digest says less than the scope.
func topic(f models.Facts) string {
	if strings.HasPrefix(f.Subject, "sha256:") && f.Scope != f.Type {
		return excerpt(f.Scope)
	}
	return excerpt(f.Subject)
}

var english = message.NewPrinter(language.English)

func grouped(n int64) string { return english.Sprintf("%d", n) }

func decimal(cents int64) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func relative(t, now time.Time) string {
	const day = 24 * time.Hour
	var span string
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute && t.After(now):
		return "within a minute"
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		span = fmt.Sprintf("%d min", d.Round(time.Minute)/time.Minute)
	case d < 2*day:
		span = fmt.Sprintf("%d h", d.Round(time.Hour)/time.Hour)
	case d < 30*day:
		span = fmt.Sprintf("%d days", d.Round(day)/day)
	default:
		return t.UTC().Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

// textOf returns a JSON string's text, and nothing for any other value.
func textOf(value json.RawMessage) string {
	var s string
	_ = json.Unmarshal(value, &s)
	return s
}
