package manage

import (
	"context"

	"sluice/models"
)

// ListOrganizations lists every organization.
func (s *Service) ListOrganizations(ctx context.Context, actor Actor, p Paging) (List[models.Organization], error) {
	v := s.view(actor)
	if err := v.admin(); err != nil {
		return List[models.Organization]{}, err
	}
	page, err := s.store.Organizations(ctx, p.stored())
	for i := 0; i < len(page.Items) && err == nil; i++ {
		err = v.addSpend(ctx, &page.Items[i])
	}
	return listOf(page, true, asIs), err
}

// GetOrganization returns an organization.
func (s *Service) GetOrganization(ctx context.Context, actor Actor, id string) (models.Organization, error) {
	v := s.view(actor)
	if err := v.admin(); err != nil {
		return models.Organization{}, err
	}
	return v.organization(ctx, id)
}

// organization includes what it has spent this month.
func (v view) organization(ctx context.Context, id string) (models.Organization, error) {
	org, err := v.db.Organization(ctx, id)
	if err != nil {
		return org, missing("organization", err)
	}
	err = v.addSpend(ctx, &org)
	return org, err
}

func (v view) addSpend(ctx context.Context, org *models.Organization) (err error) {
	org.SpentCents, err = v.db.Spent(ctx, org.ID, models.Month(models.Now()))
	return err
}

// CreateOrganization adds an organization.
func (s *Service) CreateOrganization(ctx context.Context, actor Actor, p Patch[models.OrganizationSpec]) (models.Organization, error) {
	return asAdmin(ctx, s, actor, func(c *change) (models.Organization, error) {
		spec, err := p.decode()
		if err != nil {
			return models.Organization{}, err
		}
		org := models.Organization{Row: models.NewRow(c.now), OrganizationSpec: spec}
		if err := c.db.CreateOrganization(ctx, &org); err != nil {
			return org, err
		}
		return org, c.audit(ctx, actionCreate, aboutOrganization(org))
	})
}

// UpdateOrganization changes an organization.
func (s *Service) UpdateOrganization(
	ctx context.Context, actor Actor, id string, p Patch[models.OrganizationSpec],
) (models.Organization, error) {
	return asAdmin(ctx, s, actor, func(c *change) (models.Organization, error) {
		org, err := c.organization(ctx, id)
		if err != nil {
			return org, err
		}
		if org.OrganizationSpec, err = p.onto(org.OrganizationSpec); err != nil {
			return org, err
		}
		if err := c.db.UpdateOrganization(ctx, &org); err != nil {
			return org, err
		}
		return org, c.audit(ctx, actionUpdate, aboutOrganization(org))
	})
}

// DeleteOrganization removes an organization that has no teams.
func (s *Service) DeleteOrganization(ctx context.Context, actor Actor, id string) error {
	return errorOf(asAdmin(ctx, s, actor, func(c *change) (nothing, error) {
		org, err := c.organization(ctx, id)
		if err != nil {
			return nothing{}, err
		}
		inUse, err := c.db.OrganizationHasTeams(ctx, id)
		if err != nil {
			return nothing{}, err
		}
		if inUse {
			return nothing{}, conflict("the organization still has teams: move or delete them first")
		}
		if err := c.db.DeleteOrganization(ctx, id); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutOrganization(org))
	}))
}

func aboutOrganization(o models.Organization) subject {
	return subject{entity: entityOrganization, id: o.ID, details: o.OrganizationSpec}
}
