package models

import "time"

// Prior is as much of another decision as a guard needs.
type Prior struct {
	ID string
	// StartedAt is nil for an event that waits.
	StartedAt *time.Time
	Hold      Hold
}
