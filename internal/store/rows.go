package store

import (
	"context"

	"gorm.io/gorm"

	"sluice/models"
)

// row is any type that embeds models.Row.
type row interface{ Base() models.Row }

// get returns the one row that matches, or ErrNotFound. Conditions are SQL and never structs:
// gorm drops a struct's zero fields, and an empty team id would then match every team.
func get[T row](ctx context.Context, s *Store, where string, args ...any) (T, error) {
	return gorm.G[T](s.reader).Where(where, args...).Take(ctx)
}

// find returns every row that matches.
func find[T row](ctx context.Context, s *Store, order, where string, args ...any) ([]T, error) {
	return gorm.G[T](s.reader).Where(where, args...).Order(order).Find(ctx)
}

func insert[T row](ctx context.Context, s *Store, value *T) error {
	return gorm.G[T](s.writer).Create(ctx, value)
}

// update writes every column, zero values too. Unlike gorm's Save it cannot revive a deleted row.
func update[T row](ctx context.Context, s *Store, value *T) error {
	return affected(s.write(ctx).Model(value).Select("*").Omit("id", "seq", "created_at").
		Where("id = ?", (*value).Base().ID).UpdateColumns(value))
}

// remove deletes the rows that match, and returns ErrNotFound when there were none.
func remove[T row](ctx context.Context, s *Store, where string, args ...any) error {
	return affected(s.write(ctx).Where(where, args...).Delete(new(T)))
}

func affected(result *gorm.DB) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrNotFound
	}
	return result.Error
}
