package dashboard

import "sluice/internal/manage"

type auditPage struct {
	listing[auditRow]
	Entity control
}

type auditRow struct {
	manage.AuditEntry
	Kind string
	// Subject is what people call the thing that was changed, where the entry says.
	Subject string
}

// auditEntities give the log's entities the names that the other pages use.
var auditEntities = []option{
	{"EventEndpoint", "Endpoint"},
	{"Automation", "Automation"},
	{"Template", "Template"},
	{"Decision", "Decision"},
	{"Connection", "Repository"},
	{"TeamSecret", "Secret"},
	{"TeamMember", "Member"},
	{"Team", "Team"},
	{"Organization", "Organization"},
	{"User", "User"},
	{"ApiToken", "API token"},
	{"MasterKey", "Master key"},
}

// audit shows the team's log, or outside a team the whole installation's.
func (v *visit) audit() (err error) {
	filter := manage.AuditFilter{Entity: v.query("entity"), EntityID: v.query("entityId")}
	var list manage.List[manage.AuditEntry]
	if v.team.ID == "" {
		list, err = v.Manage.ListAudit(v.ctx, v.actor, filter, v.paging())
	} else {
		list, err = v.Manage.ListTeamAudit(v.ctx, v.actor, v.team.ID, filter, v.paging())
	}
	if err != nil {
		return err
	}
	p := auditPage{Entity: control{field: field{Name: "entity", Label: "Kind", Options: optional("Everything", auditEntities)}, Value: filter.Entity}}
	p.Pager = v.pager(list.NextCursor)
	for _, entry := range list.Items {
		row, details := auditRow{AuditEntry: entry, Kind: labelOf(auditEntities, entry.Entity)}, documentOf(entry.Details)
		for _, key := range []string{"email", "name", "eventId", "key"} {
			if row.Subject = textOf(details[key]); row.Subject != "" {
				break
			}
		}
		p.Items = append(p.Items, row)
	}
	return v.show("audit", "Audit log", p)
}
