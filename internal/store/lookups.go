package store

import (
	"context"
	"errors"
)

// oldestFirst is the order in which rows were made.
const oldestFirst = "created_at, seq"

// exists reports whether any row matches.
func exists[T row](ctx context.Context, s *Store, where string, args ...any) (bool, error) {
	_, err := get[T](ctx, s, where, args...)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// byID returns those of the rows that exist, in one query.
func byID[T row](ctx context.Context, s *Store, ids []string) (map[string]T, error) {
	return selected[T](ctx, s, "?", ids)
}

// selected reads the rows whose ids a subquery or a list gives.
func selected[T row](ctx context.Context, s *Store, subquery string, args ...any) (map[string]T, error) {
	rows, err := find[T](ctx, s, "id", "id IN ("+subquery+")", args...)
	found := make(map[string]T, len(rows))
	for _, r := range rows {
		found[r.Base().ID] = r
	}
	return found, err
}
