package store

import (
	"context"

	"sluice/models"
)

// AuditFilter narrows the audit log. An empty field matches everything.
type AuditFilter struct {
	TeamID   string
	Entity   string
	EntityID string
}

// AuditEntries lists the audit log.
func (s *Store) AuditEntries(ctx context.Context, f AuditFilter, p Paging) (Page[models.AuditEntry], error) {
	query := s.read(ctx)
	if f.TeamID != "" {
		query = query.Where("team_id = ?", f.TeamID)
	}
	if f.Entity != "" {
		query = query.Where("entity = ?", f.Entity)
	}
	if f.EntityID != "" {
		query = query.Where("entity_id = ?", f.EntityID)
	}
	return page[models.AuditEntry](query, p)
}

// CreateAuditEntry adds to the audit log, which nothing edits.
func (s *Store) CreateAuditEntry(ctx context.Context, e *models.AuditEntry) error {
	return insert(ctx, s, e)
}
