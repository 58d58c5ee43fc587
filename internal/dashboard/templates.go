package dashboard

import (
	_ "embed"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"

	"sluice/internal/manage"
	"sluice/models"
)

// starter is a template to begin with.
type starter struct {
	Key, About string
	Template   models.TemplateSpec
}

//go:embed starters.json
var starterSource []byte

// starters are compiled in. The first runs as it is, which is what a team's first run needs.
var starters = sync.OnceValue(func() []starter {
	var raw []json.RawMessage
	err := json.Unmarshal(starterSource, &raw)
	list := make([]starter, len(raw))
	for i := 0; i < len(raw) && err == nil; i++ {
		list[i].Template = models.DefaultTemplate()
		err = json.Unmarshal(raw[i], &list[i])
	}
	if err != nil {
		panic(err)
	}
	return list
})

func (v *visit) templateSections() []section {
	const isSteps, isWorkflow = "kind " + string(models.KindSteps), "kind " + string(models.KindWorkflow)
	queues := ""
	if v.team.ID != "" {
		queues = "An admin has given the team none yet."
		if len(v.team.TaskQueues) > 0 {
			queues = "The team may use " + strings.Join(v.team.TaskQueues, ", ") + "."
		}
	}
	return []section{{Title: "Template", Fields: []field{
		{Name: "name", Label: "Name", Half: true},
		{Name: "kind", Label: "Runs on", Half: true, Options: []option{
			{string(models.KindSteps), "Sluice's worker, as steps"}, {string(models.KindWorkflow), "Your worker, as a workflow"},
		}},
		{
			Name: "steps", Label: "Steps", Kind: code, When: isSteps,
			Help: "A JSON list. Each step has a name and one of http, workflow, wait and approval. " +
				"Text can hold ${inputs.name}, ${event.subject}, ${secrets.NAME}, ${steps.name/pointer} and ${run.url}.",
		},
		{Name: "workflowType", Label: "Workflow type", Placeholder: "Remediate", When: isWorkflow, Half: true},
		{Name: "taskQueue", Label: "Task queue", Help: queues, When: isWorkflow, Half: true},
		{
			Name: "args", Label: "Arguments", Kind: code, When: isWorkflow, Placeholder: `["${event.subject}"]`,
			Help: "Optional. A JSON list that replaces the run's one argument, to fit a workflow that already exists.",
		},
		{
			Name: "inputSchema", Label: "Inputs", Kind: code, Placeholder: `{"type": "object", "properties": {"service": {"type": "string"}}}`,
			Help: "Optional. A JSON Schema for an object. An automation sets these inputs, or fills them from the event.",
		},
	}}, {Title: "Limits", Fields: []field{
		{Name: "costPerRunCents", Label: "Cost per run", Kind: money, Half: true, Help: "Charged to the organization's budget."},
		{Name: "timeoutMinutes", Label: "Timeout, minutes", Kind: number, Half: true},
		{Name: "active", Label: "Active", Kind: checkbox, Help: "Events fail to start while their template is inactive."},
	}}}
}

type templatesPage struct {
	listing[manage.Template]
	// Starters are offered to those who may create a template.
	Starters []starter
}

// templates lists what the team can use, or outside a team every template.
func (v *visit) templates() error {
	list, err := v.Manage.ListTemplates(v.ctx, v.actor, v.team.ID, v.paging())
	if err != nil {
		return err
	}
	p := templatesPage{listing: listed(v, list)}
	if list.CanManage {
		p.Starters = starters()
	}
	return v.show("templates", "Templates", p)
}

func (v *visit) newTemplate() error {
	chosen := slices.IndexFunc(starters(), func(s starter) bool { return s.Key == v.query("starter") })
	e := editor{
		Title: "New global template", Intro: "Every team can use a global template.", Submit: "Create template", Back: v.at("/templates"),
		Sections: v.templateSections(), current: starters()[max(chosen, 0)].Template,
		save: func(doc document) error {
			if v.team.ID != "" {
				doc["teamId"] = encode(v.team.ID)
			}
			_, err := v.Manage.CreateTemplate(v.ctx, v.actor, doc.patch())
			return v.saved(err, v.at("/templates"), "Template created.")
		},
	}
	if v.team.ID != "" {
		e.Title, e.Intro = "New template", "A template says what a run does."
	}
	return v.edit(e)
}

// addStarter gives the team a template that runs as it is, and goes on to an automation that uses it.
func (v *visit) addStarter() error {
	spec := starters()[0].Template
	spec.TeamID = &v.team.ID
	t, err := v.Manage.CreateTemplate(v.ctx, v.actor, []byte(encode(spec)))
	next := url.Values{"templateId": {t.ID}, "endpointId": {v.r.PostForm.Get(endpointPath)}}
	return v.acted(err, v.at("/automations/new?"+next.Encode()), "Added the template “"+spec.Name+"”.")
}

// template returns the one that the path names, which under a team is that team's or a global one.
func (v *visit) template() (manage.Template, error) {
	t, err := v.Manage.GetTemplate(v.ctx, v.actor, v.id())
	if err == nil && v.team.ID != "" && t.TeamID != nil && *t.TeamID != v.team.ID {
		return manage.Template{}, errNoPage
	}
	return t, err
}

func (v *visit) editTemplate() error {
	t, err := v.template()
	if err != nil {
		return err
	}
	e := editor{
		Title: t.Name, Back: v.at("/templates"), Sections: v.templateSections(), current: t,
		Intro: "Runs that have started keep the template as it was.",
		save: func(doc document) error {
			_, err := v.Manage.UpdateTemplate(v.ctx, v.actor, t.ID, doc.patch())
			return v.saved(err, v.at("/templates"), "Template saved.")
		},
	}
	if t.TeamID == nil {
		e.Intro = "This template is global: every team can use it, and only an admin can change it."
	}
	if t.CanManage {
		e.Submit, e.Delete = "Save", v.at("/templates/"+t.ID+"/delete")
		e.Warning = "The events of an automation that uses this template will fail to start."
	}
	return v.edit(e)
}

func (v *visit) deleteTemplate() error {
	t, err := v.template()
	if err != nil {
		return err
	}
	return v.acted(v.Manage.DeleteTemplate(v.ctx, v.actor, t.ID), v.at("/templates"), "Template deleted.")
}
