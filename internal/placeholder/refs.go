package placeholder

import (
	"fmt"
	"maps"
	"slices"

	"sluice/models"
)

// Refs lists, once each, the placeholders of steps that passed CheckTemplate. A signWith counts as its secret's.
func Refs(steps ...models.Step) []Ref {
	var all []Ref
	seen := map[Ref]bool{}
	for _, step := range steps {
		for _, s := range sites(step) {
			for _, ref := range refs(s.parts) {
				if !seen[ref] {
					seen[ref] = true
					all = append(all, ref)
				}
			}
		}
	}
	return all
}

func refs(parts []part) []Ref {
	var found []Ref
	for _, p := range parts {
		if !p.literal() {
			found = append(found, p.ref)
		}
	}
	return found
}

// site is one field that takes placeholders, parsed.
type site struct {
	field string
	parts []part
	err   error
}

func textSite(field, text string) site {
	parts, err := parse(text)
	return site{field, parts, err}
}

func argSites(field string, args models.Args) []site {
	var all []site
	for i, arg := range args {
		parts, err := parseJSON(arg)
		all = append(all, site{fmt.Sprintf("%s[%d]", field, i), parts, err})
	}
	return all
}

func sites(step models.Step) []site {
	switch {
	case step.HTTP != nil:
		body, err := parseJSON(step.HTTP.JSON)
		all := []site{textSite("http.url", step.HTTP.URL), {"http.json", body, err}}
		for _, name := range slices.Sorted(maps.Keys(step.HTTP.Headers)) {
			all = append(all, textSite("http.headers."+name, step.HTTP.Headers[name]))
		}
		if name := step.HTTP.SignWith; name != "" {
			all = append(all, site{field: "http.signWith", parts: []part{{ref: Ref{Source: Secrets, Name: name}}}})
		}
		return all
	case step.Workflow != nil:
		return argSites("workflow.args", step.Workflow.Args)
	case step.Approval != nil:
		return []site{textSite("approval.message", step.Approval.Message)}
	default:
		return nil
	}
}
