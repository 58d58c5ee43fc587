package store

import (
	"context"
	"slices"
)

// Spent is what an organization was charged in a month, as models.Month names it.
func (s *Store) Spent(ctx context.Context, organizationID, month string) (int64, error) {
	var cents int64
	err := s.read(ctx).Raw("SELECT cents FROM spend WHERE organization_id = ? AND month = ?", organizationID, month).
		Scan(&cents).Error
	return cents, err
}

// LockBudgets keeps other endpoints from charging these organizations until the transaction ends.
// Call it once per transaction: the order is what prevents a deadlock.
func (s *Store) LockBudgets(ctx context.Context, organizationIDs []string) error {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(organizationIDs))) {
		if err := s.lock(ctx, "budget/"+id); err != nil {
			return err
		}
	}
	return nil
}

// Charge adds cents, which may be negative, to each organization's month.
func (s *Store) Charge(ctx context.Context, organizationIDs []string, month string, cents int64) error {
	if cents == 0 {
		return nil
	}
	for _, id := range organizationIDs {
		err := s.write(ctx).Exec(`INSERT INTO spend (organization_id, month, cents) VALUES (?, ?, ?)
			ON CONFLICT (organization_id, month) DO UPDATE SET cents = spend.cents + excluded.cents`, id, month, cents).Error
		if err != nil {
			return err
		}
	}
	return nil
}
