package models

import "encoding/json"

// ReportedCost reads costCents from the result of a run or a step. A result may be anything, so one
// that does not fit is no error: it reports nothing.
func ReportedCost(result json.RawMessage) *int64 {
	var report struct {
		CostCents *float64 `json:"costCents"`
	}
	if json.Unmarshal(result, &report) != nil || report.CostCents == nil || *report.CostCents < 0 {
		return nil
	}
	return new(int64(min(*report.CostCents+0.5, MaxCostCents)))
}
