package manage

import (
	"context"
	"errors"

	"sluice/internal/store"
	"sluice/models"
)

// mayLaunch is the check on everything that lets runs start: saving an automation that is on, Decide
// again and a rerun. The connectionID is the repository that the runs act on, if any.
func (v view) mayLaunch(ctx context.Context, team models.Team, connectionID *string) error {
	if !team.Active {
		return models.Errorf(models.CodeTeamInactive, "the team is inactive, so nothing can be launched for it")
	}
	if err := v.mayCharge(ctx, team.OrganizationID, "team's"); err != nil || connectionID == nil {
		return err
	}
	conn, err := v.openConnection(ctx, team.ID, *connectionID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return conflict("the repository is gone, or no longer shared with the team")
	case err != nil:
		return err
	case !conn.Active:
		return conflict("the repository is inactive")
	}
	owner, err := v.db.Team(ctx, conn.TeamID)
	if err != nil || owner.OrganizationID == team.OrganizationID {
		return err
	}
	return v.mayCharge(ctx, owner.OrganizationID, "repository's")
}

// mayCharge checks that the actor may spend an organization's budget, and that some is left.
func (v view) mayCharge(ctx context.Context, organizationID, whose string) error {
	if !v.actor.IsAdmin() {
		belongs, err := v.db.InOrganization(ctx, v.actor.ID, organizationID)
		if err != nil {
			return err
		}
		if !belongs {
			return models.Errorf(models.CodeForbidden, "only an ADMIN or someone in the %s organization may launch runs for it", whose)
		}
	}
	org, err := v.organization(ctx, organizationID)
	if err == nil && org.MonthlyBudgetCents != nil && org.SpentCents >= *org.MonthlyBudgetCents {
		return models.Errorf(models.CodeBudgetExceeded, "the %s organization has no budget left this month", whose)
	}
	return err
}
