package rules

import (
	"strconv"
	"strings"
	"unicode"

	"sluice/models"
)

// maxReasonChars bounds what is shown to people about one event.
const maxReasonChars = 600

// disrupts reports whether r can break a line, drive a terminal or reorder the text around it.
func disrupts(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// oneLine puts a space in place of each disruptive character.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if disrupts(r) {
			return ' '
		}
		return r
	}, text)
}

// excerpt returns the start of text, on one line.
func excerpt(text string, limit int) string {
	if models.CutText(text, limit) != text {
		text = models.CutText(text, limit-1) + "…"
	}
	return oneLine(text)
}

// show writes the start of a value so that 3 and "3" look different.
func show(v models.Value) string {
	const maxChars, maxItems = 80, 5
	switch v.Kind {
	case models.Text:
		if cut := models.CutText(v.Text, maxChars); cut != v.Text {
			return strconv.Quote(cut + "…")
		}
		return strconv.Quote(v.Text)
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
