package store

import (
	"context"
	"time"
)

// TakeLease takes or renews a named lease, and reports whether holder now has it.
func (s *Store) TakeLease(ctx context.Context, name, holder string, now, until time.Time) (bool, error) {
	result := s.write(ctx).Exec(`INSERT INTO leases (name, holder, expires_at) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
		WHERE leases.holder = excluded.holder OR leases.expires_at < ?`, name, holder, until, now)
	return result.RowsAffected > 0, result.Error
}

// DropLease gives up a lease if holder has it.
func (s *Store) DropLease(ctx context.Context, name, holder string) error {
	return s.write(ctx).Exec("DELETE FROM leases WHERE name = ? AND holder = ?", name, holder).Error
}
