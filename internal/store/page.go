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

func (p Paging) size() int {
	if p.Limit <= 0 {
		return DefaultLimit
	}
	return min(p.Limit, MaxLimit)
}

// window narrows a query to the page and one row more. It goes by key and not by offset, so a late page costs what the first does.
func (p Paging) window(query *gorm.DB) (*gorm.DB, error) {
	order, after := "created_at DESC, seq DESC", "(created_at, seq) < (?, ?)"
	if p.OldestFirst {
		order, after = "created_at, seq", "(created_at, seq) > (?, ?)"
	}
	if p.Cursor != "" {
		var micros, seq int64
		_, err := fmt.Sscanf(p.Cursor, "%x-%x", &micros, &seq)
		at := time.UnixMicro(micros)
		if err != nil || micros < 0 || at.Year() >= 10000 {
			return nil, models.Invalid("cursor", "is not a nextCursor that this list gave")
		}
		query = query.Where(after, at, seq)
	}
	return query.Order(order).Limit(p.size() + 1), nil
}

func page[T row](query *gorm.DB, p Paging) (Page[T], error) {
	query, err := p.window(query)
	if err != nil {
		return Page[T]{}, err
	}
	items, size := []T{}, p.size()
	if err := query.Find(&items).Error; err != nil {
		return Page[T]{}, err
	}
	if len(items) <= size {
		return Page[T]{Items: items}, nil
	}
	return Page[T]{Items: items[:size], NextCursor: Cursor(items[size-1].Base())}, nil
}
