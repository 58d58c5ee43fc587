package models

import "encoding/json"

// AuditEntry records one change and who made it.
type AuditEntry struct {
	Row
	TeamID   *string `json:"teamId"`
	Entity   string  `json:"entity"`
	EntityID string  `json:"entityId"`
	Action   string  `json:"action"`
	// ActorID is nil for what an operator did from the command line.
	ActorID *string         `json:"actorId"`
	Details json.RawMessage `json:"details" gorm:"serializer:json"`
}
