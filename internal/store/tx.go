package store

import (
	"context"

	"gorm.io/gorm"
)

// Locks are always taken in this order: the configuration, one endpoint, then organizations by id.
const configLock = "configuration"

// Transact runs fn in a transaction. Inside fn, use only tx: SQLite's one writer is taken.
func (s *Store) Transact(ctx context.Context, fn func(tx *Store) error) error {
	return s.write(ctx).Transaction(func(tx *gorm.DB) error {
		return fn(&Store{reader: tx, writer: tx, postgres: s.postgres})
	})
}

// Change runs fn as the only transaction that changes the configuration, and while no event is
// being decided. So what fn checks still holds at its commit, and binds every later decision.
func (s *Store) Change(ctx context.Context, fn func(tx *Store) error) error {
	return s.Transact(ctx, func(tx *Store) error {
		if err := tx.lock(ctx, configLock); err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		// A budget depends on organizations, teams, templates and repositories, and few lines wait for one.
		if err := tx.WakeBudgetHolds(ctx); err != nil {
			return err
		}
		return tx.write(ctx).Exec("UPDATE installation SET config_version = config_version + 1").Error
	})
}

// Own runs fn as the only transaction that decides an endpoint's events, with the configuration held still.
func (s *Store) Own(ctx context.Context, endpointID string, fn func(tx *Store) error) error {
	return s.Transact(ctx, func(tx *Store) error {
		if err := tx.lockBelow(ctx, configLock, "automation-owner:@endpoint/"+endpointID); err != nil {
			return err
		}
		return fn(tx)
	})
}

// ConfigVersion is raised by every Change.
func (s *Store) ConfigVersion(ctx context.Context) (int64, error) {
	var version int64
	err := s.read(ctx).Raw("SELECT config_version FROM installation").Scan(&version).Error
	return version, err
}
