package models

// Approval returns the record of an approval step, once the run has reached it.
func (r Run) Approval(step string) (Approval, bool) {
	for _, approval := range r.Approvals {
		if approval.Step == step {
			return approval, true
		}
	}
	return Approval{}, false
}
