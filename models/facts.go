package models

// The limits on facts, in characters of text and numbers. Keys and punctuation do not count.
const (
	MaxValueChars = 4000
	MaxFactsChars = 16000
)

// Facts is all that is kept of an event. Its text is readable even where the matching key is a digest.
type Facts struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Scope   string `json:"scope"`
	Time    string `json:"time" nullable:"true"`
	// Values holds what the conditions read, by pointer. A value the event lacked is null, so a
	// pointer that is absent here was never looked at.
	Values map[string]Value `json:"values"`
	// Fields holds the mapped fields that were text, a number, true or false, by input name.
	Fields    map[string]Value `json:"fields"`
	Truncated bool             `json:"truncated" doc:"Whether any text was shortened to fit."`
}
