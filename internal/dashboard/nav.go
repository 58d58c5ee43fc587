package dashboard

import (
	"strings"

	"sluice/internal/manage"
)

type navGroup struct {
	Title string
	Links []navLink
}

type navLink struct {
	Label, Icon, Path string
	Current           bool
}

// nav lists the places that the actor can go to from here.
func (v *visit) nav(teams []manage.Team) []navGroup {
	under := func(label, icon, path string) navLink {
		return navLink{label, icon, path, v.r.URL.Path == path || strings.HasPrefix(v.r.URL.Path, path+"/")}
	}
	only := func(label, icon, path string) navLink { return navLink{label, icon, path, v.r.URL.Path == path} }

	var groups []navGroup
	if v.team.ID == "" {
		var links []navLink
		for _, t := range teams {
			links = append(links, only(t.Name, "home", teamPath(t.ID)))
		}
		groups = append(groups, navGroup{"Teams", append(links, under("All teams", "grid", "/teams"))})
	} else {
		manageLinks := []navLink{
			under("Templates", "template", v.at("/templates")),
			under("Repositories", "branch", v.at("/repositories")),
			under("Secrets", "key", v.at("/secrets")),
			under("Members", "people", v.at("/members")),
		}
		if v.team.CanManage {
			manageLinks = append(manageLinks, under("Audit log", "list", v.at("/audit")))
		}
		if v.actor.IsAdmin() {
			manageLinks = append(manageLinks, under("Settings", "sliders", v.at("/settings")))
		}
		groups = append(groups, navGroup{"", []navLink{
			only("Overview", "home", v.at("")),
			under("History", "clock", v.at("/decisions")),
			under("Endpoints", "inbox", v.at("/endpoints")),
			under("Automations", "bolt", v.at("/automations")),
		}}, navGroup{"Team", manageLinks})
	}
	if v.actor.IsAdmin() {
		groups = append(groups, navGroup{"Governance", []navLink{
			under("Organizations", "building", "/organizations"),
			under("Users", "person", "/users"),
			under("Global templates", "template", "/templates"),
			under("Full audit log", "list", "/audit"),
		}})
	}
	return append(groups, navGroup{"You", []navLink{under("API tokens", "terminal", "/tokens"), under("Password", "lock", "/account")}})
}
