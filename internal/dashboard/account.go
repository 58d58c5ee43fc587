package dashboard

func (v *visit) account() error {
	return v.edit(editor{
		Title: "Change password", Intro: "This signs you out everywhere else. Your API tokens keep working.", Submit: "Change password",
		Sections: []section{{Fields: []field{
			{Name: "currentPassword", Label: "Current password", Kind: password, Autocomplete: "current-password"},
			{Name: "newPassword", Label: "New password", Kind: password, Help: passwordHelp},
		}}},
		save: func(doc document) error {
			session, err := v.Manage.ChangePassword(v.ctx, v.actor, doc.patch())
			if err == nil {
				v.startSession(session)
			}
			return v.saved(err, "/account", "Password changed.")
		},
	})
}

func (v *visit) tokens() error {
	list, err := v.Manage.ListTokens(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	return v.edit(editor{
		page: "tokens", Title: "API tokens", Submit: "Create token", Beside: listed(v, list),
		Sections: []section{{Title: "New token", Fields: []field{
			{Name: "name", Label: "Name", Placeholder: "Deploy pipeline", Half: true},
			{Name: "expiresInDays", Label: "Expires in, days", Kind: number, Placeholder: "90", Half: true},
		}}},
		save: func(doc document) error {
			token, err := v.Manage.CreateToken(v.ctx, v.actor, doc.patch())
			if err != nil {
				return err
			}
			return v.redirect("/tokens", flash{Secret: token.Token})
		},
	})
}

func (v *visit) deleteToken() error {
	return v.acted(v.Manage.DeleteToken(v.ctx, v.actor, v.id()), "/tokens", "Token revoked.")
}
