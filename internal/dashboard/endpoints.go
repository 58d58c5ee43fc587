package dashboard

import (
	"cmp"
	"strings"

	"sluice/internal/manage"
	"sluice/internal/presets"
	"sluice/models"
)

func (v *visit) endpoints() error {
	list, err := v.Manage.ListEndpoints(v.ctx, v.actor, v.team.ID, v.paging())
	if err != nil {
		return err
	}
	return v.show("endpoints", "Endpoints", struct{ Endpoints listing[manage.Endpoint] }{listed(v, list)})
}

// newEndpoint offers the presets, and then the form that the chosen one fills in.
func (v *visit) newEndpoint() error {
	preset, found := presets.Find(v.query("preset"))
	if !found {
		return v.show("presets", "New endpoint", presets.All())
	}
	spec := preset.Endpoint
	spec.Name = preset.Title
	return v.edit(editor{
		page: "endpoint_new", Title: "New endpoint", Submit: "Create endpoint", Back: v.at("/endpoints/new"),
		Sections: endpointSections(true, secretField(preset)), current: spec, Beside: preset,
		save: func(doc document) error {
			doc["preset"] = encode(preset.Name)
			e, err := v.Manage.CreateEndpoint(v.ctx, v.actor, v.team.ID, doc.patch())
			if err != nil {
				return err
			}
			return v.redirect(v.at("/endpoints/"+e.ID), flash{Notice: "Endpoint created.", Secret: e.Secret})
		},
	})
}

type endpointPage struct {
	manage.Endpoint
	// Sender is zero for an endpoint that was made without a preset.
	Sender       presets.Preset
	Activity     activity
	Period       control
	Automations  []models.Automation
	HasTemplates bool
}

func (v *visit) endpoint() error {
	e, err := v.Manage.GetEndpoint(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	period, _ := chosenPeriod(v.query("hours"))
	counts, err := v.Manage.EndpointActivity(v.ctx, v.actor, v.team.ID, e.ID, period)
	if err != nil {
		return err
	}
	automations, err := v.automationsInOrder(e.ID)
	if err != nil {
		return err
	}
	templates, err := v.Manage.ListTemplates(v.ctx, v.actor, v.team.ID, manage.Paging{Limit: 1})
	if err != nil {
		return err
	}
	p := endpointPage{
		Endpoint: e, Activity: summarise(period, counts.Items), Automations: automations, HasTemplates: len(templates.Items) > 0,
		Period: control{field: field{Name: "hours", Label: "Period", Options: periodOptions}, Value: v.query("hours")},
	}
	p.Sender, _ = presets.Find(e.Preset)
	return v.show("endpoint", e.Name, p)
}

// Setup returns the sender's set-up steps, with the secret in them while it is being shown.
func (p endpointPage) Setup(secret string) []string {
	fill := strings.NewReplacer("<URL>", p.URL, "<secret>", cmp.Or(secret, "<secret>"))
	steps := make([]string, len(p.Sender.Setup))
	for i, step := range p.Sender.Setup {
		steps[i] = fill.Replace(step)
	}
	return steps
}

// Command is sendCommand for the page's endpoint.
func (p endpointPage) Command(secret string) string { return sendCommand(p.Endpoint, secret) }

// sendCommand returns a line that signs and posts the preset's sample, or nothing where the endpoint
// verifies otherwise than its preset signs. A generated secret needs no escaping inside quotes.
func sendCommand(e manage.Endpoint, secret string) string {
	preset := presetOf(e)
	if preset.Endpoint.Config != e.Config {
		return ""
	}
	return "sluice send --preset " + preset.Name + ` --secret "` + cmp.Or(secret, "$SECRET") + `" --sample ` + e.URL
}

func (v *visit) editEndpoint() error {
	e, err := v.Manage.GetEndpoint(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	page := v.at("/endpoints/" + e.ID)
	return v.edit(editor{
		Title: "Edit " + e.Name, Submit: "Save", Back: page, Sections: endpointSections(false), current: e.EndpointSpec,
		Delete: page + "/delete", Warning: "The endpoint's URL stops working. Its history stays.",
		save: func(doc document) error {
			_, err := v.Manage.UpdateEndpoint(v.ctx, v.actor, v.team.ID, e.ID, doc.patch())
			return v.saved(err, page, "Endpoint saved.")
		},
	})
}

func (v *visit) rotateSecret() error {
	e, err := v.Manage.GetEndpoint(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	intro := "The secret that ends in " + e.SecretLast4 + " is accepted for another 24 hours, so that you can update the sender."
	if e.PreviousUntil != nil {
		intro += " The one before it, from the last rotation, stops working at once."
	}
	preset, _ := presets.Find(e.Preset)
	page, supplied := v.at("/endpoints/"+e.ID), secretField(preset)
	if preset.SecretFromSender {
		supplied.Help = "This sender makes its own secret: paste it here."
	}
	return v.edit(editor{
		Title: "Rotate the secret of " + e.Name, Intro: intro, Submit: "Rotate secret", Back: page, Sections: []section{{Fields: []field{supplied}}},
		save: func(doc document) error {
			rotated, err := v.Manage.RotateSecret(v.ctx, v.actor, v.team.ID, e.ID, doc.patch())
			if err != nil {
				return err
			}
			return v.redirect(page, flash{Notice: "Secret rotated.", Secret: rotated.Secret})
		},
	})
}

// switched is the patch that a switch sends, with what to say of it.
func (v *visit) switched(what string) (patch []byte, notice string) {
	if v.r.PostForm.Get("enabled") == "true" {
		return document{"enabled": encode(true)}.patch(), what + " switched on."
	}
	return document{"enabled": encode(false)}.patch(), what + " switched off."
}

func (v *visit) switchEndpoint() error {
	patch, notice := v.switched("Endpoint")
	_, err := v.Manage.UpdateEndpoint(v.ctx, v.actor, v.team.ID, v.id(), patch)
	return v.acted(err, v.origin(), notice)
}

func (v *visit) deleteEndpoint() error {
	return v.acted(v.Manage.DeleteEndpoint(v.ctx, v.actor, v.team.ID, v.id()), v.at("/endpoints"), "Endpoint deleted.")
}
