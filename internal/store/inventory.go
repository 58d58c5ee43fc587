package store

import (
	"context"
	"errors"

	"sluice/models"
)

// Inventory is all that a team has configured or can refer to. Automations are in the order they
// are tried, secrets by name, and the rest oldest first.
type Inventory struct {
	Secrets   []models.TeamSecret
	Endpoints []models.Endpoint
	// Templates holds the global ones too, and Connections those shared with the team.
	Templates   []models.Template
	Connections []models.Connection
	Automations []models.Automation
}

// Inventory returns a team's configuration as it was at one moment. Call it in a transaction.
func (s *Store) Inventory(ctx context.Context, teamID string) (Inventory, error) {
	var (
		inv  Inventory
		errs [5]error
	)
	if err := s.lockBelow(ctx, configLock, "inventory:"+teamID); err != nil {
		return inv, err
	}
	inv.Secrets, errs[0] = find[models.TeamSecret](ctx, s, "name", "team_id = ?", teamID)
	inv.Endpoints, errs[1] = s.TeamEndpoints(ctx, teamID)
	inv.Templates, errs[2] = s.UsableTemplates(ctx, teamID)
	inv.Connections, errs[3] = find[models.Connection](ctx, s, oldestFirst, "team_id = ? OR "+sharedWith, teamID, holding(teamID))
	inv.Automations, errs[4] = s.TeamAutomations(ctx, teamID)
	return inv, errors.Join(errs[:]...)
}
