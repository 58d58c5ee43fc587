// Package models holds what every layer shares: the stored rows, their enums and the coded error.
//
// A row that people edit embeds a Spec. The Spec is what a request may set, so the API, the
// dashboard and configuration files all describe a thing with the same fields.
package models

import (
	"time"

	"github.com/google/uuid"
)

// Row is what every listed table starts with.
type Row struct {
	// Seq is given by the database. It orders rows that share a creation time.
	Seq       int64     `json:"-" gorm:"->"`
	ID        string    `json:"id" gorm:"primaryKey"`
	CreatedAt time.Time `json:"createdAt"`
}

// NewRow returns a row with a random id.
func NewRow(now time.Time) Row {
	return Row{ID: uuid.NewString(), CreatedAt: now}
}

// Base lets generic code reach the Row of any type that embeds one.
func (r Row) Base() Row { return r }

// Now is the current time as both databases keep it: in UTC, to the microsecond.
func Now() time.Time {
	return time.Now().UTC().Truncate(time.Microsecond)
}
