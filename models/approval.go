package models

import "time"

// Verdict is how an approval step ended. It is empty while the step waits.
type Verdict string

// The verdicts.
const (
	Approved Verdict = "APPROVED"
	Rejected Verdict = "REJECTED"
	Expired  Verdict = "EXPIRED"
)

// VerdictSignal tells a steps run to look at the ledger for a verdict. It carries nothing.
const VerdictSignal = "sluice-verdict"

// Approval is the ledger's record of one approval step. The run believes this, not its signals.
type Approval struct {
	Step      string     `json:"step"`
	Message   string     `json:"message"`
	ExpiresAt time.Time  `json:"expiresAt"`
	Verdict   Verdict    `json:"verdict,omitempty"`
	DecidedBy string     `json:"decidedBy,omitempty"`
	DecidedAt *time.Time `json:"decidedAt,omitempty"`
}

// Approval returns the record of an approval step, once the run has reached it.
func (r Run) Approval(step string) (Approval, bool) {
	for _, approval := range r.Approvals {
		if approval.Step == step {
			return approval, true
		}
	}
	return Approval{}, false
}
