package models

import "time"

// ActivityKind says what an ActivityCount counts.
type ActivityKind string

// The kinds of count.
const (
	// ActivityAnswer counts by what the sender was told: an outcome, duplicate, ignored, pending or an error code.
	ActivityAnswer ActivityKind = "answer"
	// ActivityRefusal counts unverified calls by cause: missing, malformed, stale or mismatch.
	ActivityRefusal ActivityKind = "refusal"
	// ActivityIgnored counts unselected events by type, with the filter that ruled them out as the detail.
	ActivityIgnored ActivityKind = "ignored"
	// ActivityOutcome counts decisions by the final outcome they reached in that hour.
	ActivityOutcome ActivityKind = "outcome"
)

// ActivityCount is how often one thing happened on an endpoint in one hour.
type ActivityCount struct {
	TeamID     string       `json:"-"`
	EndpointID string       `json:"-"`
	Hour       time.Time    `json:"hour"`
	Kind       ActivityKind `json:"kind"`
	Label      string       `json:"label"`
	Detail     string       `json:"detail,omitempty"`
	Count      int64        `json:"count"`
}
