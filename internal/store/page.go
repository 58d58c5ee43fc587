package store

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"sluice/models"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

// Paging asks for one page of a list.
type Paging struct {
	// Limit is DefaultLimit when zero.
	Limit  int
	Cursor string
	// OldestFirst turns the list around.
	OldestFirst bool
}

// Page is part of a list. NextCursor is empty on the last page.
type Page[T any] struct {
	Items      []T
	NextCursor string
}

// Cursor names the place in a list just after r.
func Cursor(r models.Row) string {
	return fmt.Sprintf("%x-%x", r.CreatedAt.UnixMicro(), r.Seq)
}

// page reads by key and not by offset, so a late page costs what the first does.
func page[T row](query *gorm.DB, p Paging) (Page[T], error) {
	order, after := "created_at DESC, seq DESC", "(created_at, seq) < (?, ?)"
	if p.OldestFirst {
		order, after = "created_at, seq", "(created_at, seq) > (?, ?)"
	}
	if p.Cursor != "" {
		var micros, seq int64
		_, err := fmt.Sscanf(p.Cursor, "%x-%x", &micros, &seq)
		if at := time.UnixMicro(micros); err == nil && micros >= 0 && at.Year() < 10000 {
			query = query.Where(after, at, seq)
		} else {
			return Page[T]{}, models.Invalid("cursor", "is not a nextCursor that this list gave")
		}
	}
	limit := min(p.Limit, MaxLimit)
	if limit <= 0 {
		limit = DefaultLimit
	}
	items := []T{}
	if err := query.Order(order).Limit(limit + 1).Find(&items).Error; err != nil {
		return Page[T]{}, err
	}
	if len(items) <= limit {
		return Page[T]{Items: items}, nil
	}
	return Page[T]{Items: items[:limit], NextCursor: Cursor(items[limit-1].Base())}, nil
}
