package dashboard

import "sluice/models"

func (v *visit) members() error {
	list, err := v.Manage.ListMembers(v.ctx, v.actor, v.team.ID, v.paging())
	if err != nil {
		return err
	}
	return v.edit(editor{
		page: "members", Title: "Members", Submit: "Add member", Beside: listed(v, list),
		Sections: []section{{Title: "Add a member", Fields: []field{
			{Name: "email", Label: "Email", Placeholder: "member@example.com", Half: true},
			{Name: "role", Label: "Role", Options: []option{{string(models.RoleMember), "Member"}, {string(models.RoleLead), "Lead"}}, Half: true},
		}}},
		save: func(doc document) error {
			_, err := v.Manage.AddMember(v.ctx, v.actor, v.team.ID, doc.patch())
			return v.saved(err, v.at("/members"), "Member added.")
		},
	})
}

func (v *visit) setRole() error {
	_, err := v.Manage.SetMember(v.ctx, v.actor, v.team.ID, v.id(), document{"role": encode(v.r.PostForm.Get("role"))}.patch())
	return v.acted(err, v.origin(), "Role changed.")
}

func (v *visit) removeMember() error {
	next := v.at("/members")
	if v.id() == v.actor.ID {
		next = "/teams"
	}
	return v.acted(v.Manage.RemoveMember(v.ctx, v.actor, v.team.ID, v.id()), next, "Member removed.")
}
