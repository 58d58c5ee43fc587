package rules

import (
	"strconv"
	"strings"

	"sluice/models"
)

// maxReasonChars bounds what is shown to people about one event.
const maxReasonChars = 600

// excerpt returns the start of text on one line, in at most limit characters.
func excerpt(text string, limit int) string { return models.OneLine(models.Excerpt(text, limit-1)) }

// show writes the start of a value so that 3 and "3" look different.
func show(v models.Value) string {
	const maxChars, maxItems = 80, 5
	switch v.Kind {
	case models.Text:
		return strconv.Quote(models.Excerpt(v.Text, maxChars))
	case models.List:
		var items []string
		for _, item := range v.Items[:min(len(v.Items), maxItems)] {
			items = append(items, show(item))
		}
		if len(v.Items) > maxItems {
			items = append(items, "…")
		}
		return "[" + strings.Join(items, ", ") + "]"
	case models.Object:
		return "{…}"
	case models.Null:
		return "null"
	default:
		return excerpt(v.Text, maxChars)
	}
}
