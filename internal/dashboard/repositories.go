package dashboard

import (
	"encoding/json"
	"slices"

	"sluice/internal/manage"
	"sluice/models"
)

func repositorySections(credentialLast4 string, s sharing) []section {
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
		Title: "Sharing", Help: "The automations of these teams may act on it too.", Fields: s.fields(),
	}}
}

const sharedPath = "sharedWithTeamIds"

// sharing is the other teams that the actor can see, each of which gets a checkbox. The rest go by id.
type sharing []manage.Team

func (v *visit) sharing() (sharing, error) {
	teams, err := v.Manage.ListTeams(v.ctx, v.actor, manage.Paging{})
	return slices.DeleteFunc(teams.Items, func(t manage.Team) bool { return t.ID == v.team.ID }), err
}

func (s sharing) fields() (fields []field) {
	for _, team := range s {
		fields = append(fields, field{Name: team.ID, Label: team.Name, Kind: checkbox, Half: true})
	}
	return append(fields, field{
		Name: sharedPath, Label: "Teams by id", Kind: lines, Help: "One to a line. A team finds its id on its Repositories page.",
	})
}

// spread returns a repository as its form shows it.
func (s sharing) spread(spec models.ConnectionSpec) document {
	doc, rest := documentOf(spec), slices.Clone(spec.SharedWithTeamIDs)
	for _, team := range s {
		doc[team.ID] = encode(slices.Contains(rest, team.ID))
		rest = slices.DeleteFunc(rest, func(id string) bool { return id == team.ID })
	}
	doc[sharedPath] = encode(rest)
	return doc
}

// gather is the inverse of spread.
func (s sharing) gather(doc document) document {
	var ids []string
	_ = json.Unmarshal(doc[sharedPath], &ids)
	for _, team := range s {
		if doc.takeFlag(team.ID) {
			ids = append(ids, team.ID)
		}
	}
	doc[sharedPath] = encode(ids)
	return doc
}

func (v *visit) repositories() error {
	list, err := v.Manage.ListConnections(v.ctx, v.actor, v.team.ID, v.paging())
	if err != nil {
		return err
	}
	return v.show("repositories", "Repositories", listed(v, list))
}

func (v *visit) newRepository() error {
	teams, err := v.sharing()
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: "New repository", Submit: "Add repository", Back: v.at("/repositories"), Sections: repositorySections("", teams),
		current: models.ConnectionSpec{DefaultBranch: "main", Active: true},
		save: func(doc document) error {
			_, err := v.Manage.CreateConnection(v.ctx, v.actor, v.team.ID, teams.gather(doc).patch())
			return v.saved(err, v.at("/repositories"), "Repository added.")
		},
	})
}

func (v *visit) editRepository() error {
	repo, err := v.Manage.GetConnection(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	teams, err := v.sharing()
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: repo.Name, Submit: "Save", Back: v.at("/repositories"),
		Sections: repositorySections(repo.CredentialLast4, teams), current: teams.spread(repo.ConnectionSpec),
		Delete:  v.at("/repositories/" + repo.ID + "/delete"),
		Warning: "This deletes the repository, and every team's automations that act on it.",
		save: func(doc document) error {
			if doc.takeFlag("forget") && doc["credential"] == nil {
				doc["credential"] = null
			}
			_, err := v.Manage.UpdateConnection(v.ctx, v.actor, v.team.ID, repo.ID, teams.gather(doc).patch())
			return v.saved(err, v.at("/repositories"), "Repository saved.")
		},
	})
}

func (v *visit) deleteRepository() error {
	return v.acted(v.Manage.DeleteConnection(v.ctx, v.actor, v.team.ID, v.id()), v.at("/repositories"), "Repository deleted.")
}
