package activities

import (
	"encoding/json"
	"slices"

	"sluice/internal/placeholder"
	"sluice/models"
)

// maxKept bounds what one step leaves in the history. A template's last step can name all the
// others, and still get an input that Temporal accepts.
const maxKept = 32 << 10

// StepResult is all that is kept of a response or of a workflow's result.
type StepResult struct {
	// Status is an http step's.
	Status    int        `json:"status,omitempty"`
	Values    StepValues `json:"values,omitempty"`
	CostCents *int64     `json:"costCents,omitempty"`
}

// named lists the placeholders by which later steps read this one's result.
func (s step) named() []placeholder.Ref {
	return slices.DeleteFunc(placeholder.Refs(s.decision.Plan.Template.Steps[s.index+1:]...), func(ref placeholder.Ref) bool {
		return ref.Source != placeholder.Steps || ref.Name != s.Name
	})
}

// keep picks a result's cost and what later steps name. A value that is missing fails the step that names it.
func (s step) keep(result json.RawMessage, secrets ...string) (StepResult, error) {
	kept := StepResult{Values: StepValues{}, CostCents: models.ReportedCost(result)}
	redactor := placeholder.NewRedactor(secrets...)
	size := 0
	for _, ref := range s.named() {
		value := placeholder.Pick(result, ref.Pointer)
		if value == nil {
			continue
		}
		value, err := redactor.JSON(value)
		if size += len(value); err != nil || size > maxKept {
			return StepResult{}, s.failf("later steps name more than %d KiB of its result", maxKept>>10)
		}
		kept.Values[ref.String()] = value
	}
	return kept, nil
}
