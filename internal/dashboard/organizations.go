package dashboard

import "slices"

var organizationFields = []field{
	{Name: "name", Label: "Name"},
	{
		Name: "monthlyBudgetCents", Label: "Monthly budget", Kind: money, Placeholder: "No cap",
		Help: "Each run is charged its template's cost. Once the UTC month's budget is used, no run starts.",
	},
}

func (v *visit) organizations() error {
	list, err := v.Manage.ListOrganizations(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	return v.show("organizations", "Organizations", listed(v, list))
}

func (v *visit) newOrganization() error {
	return v.edit(editor{
		Title: "New organization", Submit: "Create organization", Back: "/organizations", Sections: []section{{Fields: organizationFields}},
		save: func(doc document) error {
			_, err := v.Manage.CreateOrganization(v.ctx, v.actor, doc.patch())
			return v.saved(err, "/organizations", "Organization created.")
		},
	})
}

func (v *visit) editOrganization() error {
	org, err := v.Manage.GetOrganization(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: org.Name, Intro: "Spent this month: " + decimal(org.SpentCents) + ".", Submit: "Save", Back: "/organizations", current: org,
		Delete: "/organizations/" + org.ID + "/delete", Warning: "Only an organization without teams can be deleted.",
		Sections: []section{{Fields: append(slices.Clip(organizationFields), switchField("Off, unless a team says otherwise"))}},
		save: func(doc document) error {
			value := doc.take("inboundEventsEnabled")
			_, err := v.Manage.UpdateOrganization(v.ctx, v.actor, org.ID, doc.patch())
			if err == nil && !slices.Equal(value, encode(org.InboundEventsEnabled)) {
				_, err = v.Manage.SetOrganizationSwitch(v.ctx, v.actor, org.ID, setting(value))
			}
			return v.saved(err, "/organizations", "Organization saved.")
		},
	})
}

func (v *visit) deleteOrganization() error {
	return v.acted(v.Manage.DeleteOrganization(v.ctx, v.actor, v.id()), "/organizations", "Organization deleted.")
}
