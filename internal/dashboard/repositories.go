package dashboard

import "sluice/models"

func repositorySections(credentialLast4 string) []section {
	access := []field{
		{Name: "apiUrl", Label: "API URL", Placeholder: "https://git.example.com/api/v1", Help: "The only place the credential is sent to."},
		{Name: "credential", Label: "Credential", Kind: password, Help: "Sealed, and never shown again."},
	}
	if credentialLast4 != "" {
		access[1].Help = "The stored one ends in " + credentialLast4 + ". Leave this empty to keep it."
		access = append(access, field{Name: "forget", Label: "Remove the stored credential", Kind: checkbox})
	}
	return []section{{Title: "Repository", Fields: []field{
		{Name: "name", Label: "Name", Placeholder: "billing", Half: true},
		{Name: "defaultBranch", Label: "Default branch", Half: true},
		{Name: "url", Label: "URL", Placeholder: "https://git.example.com/platform/billing.git"},
		{Name: "active", Label: "Active", Kind: checkbox, Help: "No run starts on an inactive repository."},
	}}, {Title: "API access", Help: "Optional, for http steps that use ${repository.credential}.", Fields: access}, {
		Title: "Sharing", Fields: []field{{
			Name: "sharedWithTeamIds", Label: "Shared with", Kind: lines,
			Help: "Team ids, one to a line. A team finds its id on its Repositories page.",
		}},
	}}
}

func (v *visit) repositories() error {
	list, err := v.Manage.ListConnections(v.ctx, v.actor, v.team.ID, v.paging())
	if err != nil {
		return err
	}
	return v.show("repositories", "Repositories", listed(v, list))
}

func (v *visit) newRepository() error {
	return v.edit(editor{
		Title: "New repository", Submit: "Add repository", Back: v.at("/repositories"), Sections: repositorySections(""),
		current: models.ConnectionSpec{DefaultBranch: "main", Active: true},
		save: func(doc document) error {
			_, err := v.Manage.CreateConnection(v.ctx, v.actor, v.team.ID, doc.patch())
			return v.saved(err, v.at("/repositories"), "Repository added.")
		},
	})
}

func (v *visit) editRepository() error {
	repo, err := v.Manage.GetConnection(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: repo.Name, Submit: "Save", Back: v.at("/repositories"), Sections: repositorySections(repo.CredentialLast4), current: repo,
		Delete:  v.at("/repositories/" + repo.ID + "/delete"),
		Warning: "This deletes the repository, and every team's automations that act on it.",
		save: func(doc document) error {
			if string(doc.take("forget")) == "true" && doc["credential"] == nil {
				doc["credential"] = null
			}
			_, err := v.Manage.UpdateConnection(v.ctx, v.actor, v.team.ID, repo.ID, doc.patch())
			return v.saved(err, v.at("/repositories"), "Repository saved.")
		},
	})
}

func (v *visit) deleteRepository() error {
	return v.acted(v.Manage.DeleteConnection(v.ctx, v.actor, v.team.ID, v.id()), v.at("/repositories"), "Repository deleted.")
}
