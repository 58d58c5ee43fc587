package dashboard

func (v *visit) secrets() error {
	list, err := v.Manage.ListSecrets(v.ctx, v.actor, v.team.ID, v.paging())
	if err != nil {
		return err
	}
	return v.edit(editor{
		page: "secrets", Title: "Secrets", Submit: "Save secret", Beside: listed(v, list),
		Sections: []section{{Title: "Add or replace a secret", Fields: []field{
			{Name: "name", Label: "Name", Placeholder: "DEPLOY_TOKEN", Half: true},
			{Name: "value", Label: "Value", Kind: password, Half: true},
		}}},
		save: func(doc document) error {
			name := textOf(doc.take("name"))
			_, err := v.Manage.SetSecret(v.ctx, v.actor, v.team.ID, name, doc.patch())
			return v.saved(err, v.at("/secrets"), "Secret saved.")
		},
	})
}

func (v *visit) deleteSecret() error {
	return v.acted(v.Manage.DeleteSecret(v.ctx, v.actor, v.team.ID, v.id()), v.at("/secrets"), "Secret deleted.")
}
