package models

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
)

// OrNull is text as JSON shows it: null where there is none.
func OrNull[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

// MarshalJSON gives every decision the same keys, with null for what only a run has.
func (d Decision) MarshalJSON() ([]byte, error) {
	type plain Decision
	return json.Marshal(struct {
		plain
		WorkflowID  *string    `json:"workflowId"`
		RunStatus   *RunStatus `json:"runStatus"`
		TemporalURL *string    `json:"temporalUrl"`
	}{plain(d), OrNull(d.WorkflowID), OrNull(d.RunStatus), OrNull(d.TemporalURL)})
}

// TransformSchema lists the outcomes and the run statuses.
func (Decision) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Properties["outcome"].Enum = enum(Outcomes())
	s.Properties["runStatus"].Enum = append(enum(RunStatuses()), nil)
	return s
}

func enum[T ~string](names []T) []any {
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = string(name)
	}
	return values
}

// MarshalJSON writes null for the time of an event that has none.
func (f Facts) MarshalJSON() ([]byte, error) {
	type plain Facts
	return json.Marshal(struct {
		plain
		Time *string `json:"time"`
	}{plain(f), OrNull(f.Time)})
}
