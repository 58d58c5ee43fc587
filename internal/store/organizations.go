package store

import (
	"context"

	"sluice/models"
)

// Organization returns an organization, without what it has spent.
func (s *Store) Organization(ctx context.Context, id string) (models.Organization, error) {
	return get[models.Organization](ctx, s, "id = ?", id)
}

// Organizations lists every organization.
func (s *Store) Organizations(ctx context.Context, p Paging) (Page[models.Organization], error) {
	return page[models.Organization](s.read(ctx), p)
}

// OrganizationsByID returns those of the organizations that exist.
func (s *Store) OrganizationsByID(ctx context.Context, ids []string) (map[string]models.Organization, error) {
	return byID[models.Organization](ctx, s, ids)
}

// OrganizationHasTeams reports whether any team is in an organization.
func (s *Store) OrganizationHasTeams(ctx context.Context, id string) (bool, error) {
	return exists[models.Team](ctx, s, "organization_id = ?", id)
}

// CreateOrganization adds an organization.
func (s *Store) CreateOrganization(ctx context.Context, o *models.Organization) error {
	return insert(ctx, s, o)
}

// UpdateOrganization writes every field of an organization.
func (s *Store) UpdateOrganization(ctx context.Context, o *models.Organization) error {
	return update(ctx, s, o)
}

// DeleteOrganization removes an organization.
func (s *Store) DeleteOrganization(ctx context.Context, id string) error {
	return remove[models.Organization](ctx, s, "id = ?", id)
}
