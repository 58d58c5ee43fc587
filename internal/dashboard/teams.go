package dashboard

import (
	"encoding/json"
	"errors"
	"slices"

	"sluice/internal/manage"
	"sluice/models"
)

// home leads to the one place there is to go, or else to the list of teams.
func (v *visit) home() error {
	teams, err := v.Manage.ListTeams(v.ctx, v.actor, manage.Paging{Limit: 2})
	switch {
	case err != nil:
		return err
	case len(teams.Items) == 0 && v.actor.IsAdmin():
		return v.redirect("/teams/new", flash{})
	case len(teams.Items) == 1:
		return v.redirect(teamPath(teams.Items[0].ID), flash{})
	}
	return v.redirect("/teams", flash{})
}

func (v *visit) teams() error {
	list, err := v.Manage.ListTeams(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	return v.show("teams", "Teams", listed(v, list))
}

func (v *visit) organizationOptions() ([]option, error) {
	orgs, err := everything(func(p manage.Paging) (manage.List[models.Organization], error) {
		return v.Manage.ListOrganizations(v.ctx, v.actor, p)
	})
	options := make([]option, len(orgs))
	for i, org := range orgs {
		options[i] = option{org.ID, org.Name}
	}
	return options, err
}

// newTeam makes the organization and sets the switch too, so that an empty installation needs one form.
func (v *visit) newTeam() error {
	const another = "new"
	orgs, err := v.organizationOptions()
	if err != nil {
		return err
	}
	e := editor{Title: "New team", Intro: "A team owns endpoints, automations and their history.", Submit: "Create team", Back: "/teams"}
	fields := []field{{Name: "name", Label: "Team name", Placeholder: "Platform"}}
	orgName := field{Name: "organization", Label: "Organization name", Placeholder: "Example Inc.", Help: "Its teams share one monthly budget."}
	if len(orgs) == 0 {
		e.Title, e.Back = "Welcome to Sluice", ""
		e.Intro = "Start with a team. It will own the endpoints that senders post to, and the automations that turn their events into runs."
	} else {
		orgName.When = "organizationId " + another
		fields = append(fields, field{Name: "organizationId", Label: "Organization", Options: append(orgs, option{another, "A new one…"})})
	}
	e.Sections = []section{{Fields: append(fields, orgName,
		field{Name: "on", Label: "Turn inbound events on", Kind: checkbox, Help: "While they are off, the team's endpoints refuse every call."},
	)}}
	e.current = map[string]bool{"on": true}
	e.save = func(doc document) (err error) {
		name, on := doc.take("organization"), doc.takeFlag("on")
		var org models.Organization
		if len(orgs) == 0 || textOf(doc["organizationId"]) == another {
			if org, err = v.Manage.CreateOrganization(v.ctx, v.actor, document{"name": name}.patch()); err != nil {
				return renamed(err, "name", "organization")
			}
			doc["organizationId"] = encode(org.ID)
		}
		team, err := v.Manage.CreateTeam(v.ctx, v.actor, doc.patch())
		if err != nil && org.ID != "" {
			err = errors.Join(err, v.Manage.DeleteOrganization(v.ctx, v.actor, org.ID))
		}
		if err == nil && on {
			_, err = v.Manage.SetTeamSwitch(v.ctx, v.actor, team.ID, setting(encode(true)))
		}
		return v.saved(err, teamPath(team.ID), "Team created.")
	}
	return v.edit(e)
}

// renamed moves a problem to the field that holds its value on this form.
func renamed(err error, from, to string) error {
	if refused := refusal(err); refused != nil && refused.Fields[from] != "" {
		return models.Invalid(to, "%s", refused.Fields[from])
	}
	return err
}

func setting(value json.RawMessage) manage.Patch[manage.SettingInput] {
	return document{"value": value}.patch()
}

func switchField(inherited string) field {
	return field{
		Name: "inboundEventsEnabled", Label: "Inbound events", Kind: literal,
		Options: []option{{"", inherited}, {"true", "On"}, {"false", "Off"}},
		Help:    "The setting " + models.InboundSetting + ". While it is off, endpoints refuse every call.",
	}
}

func (v *visit) editTeam() error {
	orgs, err := v.organizationOptions()
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: "Team settings", Submit: "Save", Back: v.at(""), current: v.team,
		Delete: v.at("/delete"), Warning: "This deletes the team with its members, secrets and templates.",
		Sections: []section{{Title: "Team", Fields: []field{
			{Name: "name", Label: "Name", Half: true},
			{Name: "organizationId", Label: "Organization", Options: orgs, Half: true},
			switchField("As the organization says"),
			{Name: "active", Label: "Active", Kind: checkbox, Help: "An inactive team takes no calls and launches nothing."},
		}}, {Title: "What its runs may reach", Fields: []field{
			{Name: "taskQueues", Label: "Task queues", Kind: lines, Help: "Those that the team's own templates may use, one to a line."},
			{Name: "temporalNamespace", Label: "Temporal namespace", Help: "Where the team's workflows start. Empty is Sluice's own."},
			{Name: "egressAllow", Label: "Private networks", Kind: lines, Placeholder: "10.20.0.0/16", Help: "Non-public CIDRs that its http steps may call, one to a line."},
		}}},
		save: func(doc document) error {
			value := doc.take("inboundEventsEnabled")
			_, err := v.Manage.UpdateTeam(v.ctx, v.actor, v.team.ID, doc.patch())
			if err == nil && !slices.Equal(value, encode(v.team.InboundEventsEnabled)) {
				_, err = v.Manage.SetTeamSwitch(v.ctx, v.actor, v.team.ID, setting(value))
			}
			return v.saved(err, v.at("/settings"), "Settings saved.")
		},
	})
}

func (v *visit) switchTeamOn() error {
	_, err := v.Manage.SetTeamSwitch(v.ctx, v.actor, v.team.ID, setting(encode(true)))
	return v.acted(err, v.origin(), "Inbound events are on.")
}

func (v *visit) deleteTeam() error {
	return v.acted(v.Manage.DeleteTeam(v.ctx, v.actor, v.team.ID), "/teams", "Team deleted.")
}
