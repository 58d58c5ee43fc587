package manage

import (
	"context"

	"sluice/models"
)

// SettingInput sets the inbound events switch.
type SettingInput struct {
	Value *bool `json:"value" doc:"Null inherits: a team from its organization, an organization from the default, which is off."`
}

// Setting is the inbound events switch of a team or an organization.
type Setting struct {
	Key       string `json:"key"`
	Value     *bool  `json:"value"`
	Effective bool   `json:"effective" doc:"The value after inheritance."`
}

// SetTeamSwitch sets whether a team's events may start runs.
func (s *Service) SetTeamSwitch(ctx context.Context, actor Actor, teamID string, p Patch[SettingInput]) (Setting, error) {
	return inTeam(ctx, s, actor, teamID, levelAdmin, func(c *change, team models.Team) (Setting, error) {
		org, err := c.db.Organization(ctx, team.OrganizationID)
		if err != nil {
			return Setting{}, err
		}
		if team.InboundEventsEnabled, err = readSetting(p); err != nil {
			return Setting{}, err
		}
		if err := c.db.UpdateTeam(ctx, &team); err != nil {
			return Setting{}, err
		}
		setting := Setting{models.InboundSetting, team.InboundEventsEnabled, team.InboundEnabled(org)}
		return setting, c.audit(ctx, actionSetting, subject{entityTeam, team.ID, team.ID, setting})
	})
}

// SetOrganizationSwitch sets the switch for those of an organization's teams that have none of their own.
func (s *Service) SetOrganizationSwitch(ctx context.Context, actor Actor, id string, p Patch[SettingInput]) (Setting, error) {
	return asAdmin(ctx, s, actor, func(c *change) (Setting, error) {
		org, err := c.organization(ctx, id)
		if err != nil {
			return Setting{}, err
		}
		if org.InboundEventsEnabled, err = readSetting(p); err != nil {
			return Setting{}, err
		}
		if err := c.db.UpdateOrganization(ctx, &org); err != nil {
			return Setting{}, err
		}
		setting := Setting{models.InboundSetting, org.InboundEventsEnabled, models.Team{}.InboundEnabled(org)}
		return setting, c.audit(ctx, actionSetting, subject{entity: entityOrganization, id: id, details: setting})
	})
}

// readSetting wants the value spelled out, so that an empty request cannot flip the switch.
func readSetting(p Patch[SettingInput]) (*bool, error) {
	sent, err := p.fields()
	if err != nil {
		return nil, err
	}
	in, err := merge(SettingInput{}, sent)
	if err == nil && !sent.has("value") {
		return nil, models.Invalid("value", "is required: true, false, or null to inherit")
	}
	return in.Value, err
}
