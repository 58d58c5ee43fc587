package runs

import (
	"encoding/json"
	"strings"

	"sluice/models"
)

// partBytes is one third of the 400 bytes that Temporal allows a summary, less the words around the parts.
const partBytes = 120

// Summary is the line that the Temporal UI shows for a workflow about d. lead is already Markdown.
func Summary(lead string, d models.Decision) string {
	return lead + " " + Code(d.Facts.Type) + " for " + Code(d.Facts.Subject)
}

// Code sets someone else's text as a Markdown code span, where nothing is a link or a tag.
func Code(text string) string {
	text = strings.ReplaceAll(models.OneLine(cut(text, partBytes)), "`", "'")
	// Temporal measures the summary as JSON, where one character can take six bytes.
	for encoded, _ := json.Marshal(text); len(encoded) > partBytes; encoded, _ = json.Marshal(text) {
		text = cut(text, len(text)*3/4)
	}
	if strings.TrimSpace(text) == "" {
		return "(empty)"
	}
	return "`" + text + "`"
}

// cut shortens text to at most n bytes, between characters.
func cut(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "")
}
