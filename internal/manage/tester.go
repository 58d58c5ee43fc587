package manage

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"sluice/internal/catalog"
	"sluice/internal/event"
	"sluice/internal/rules"
	"sluice/models"
)

// Trial asks what an automation would make of a sample call.
type Trial struct {
	Automation   Patch[models.AutomationSpec] `json:"automation,omitempty" doc:"A draft. With automationId, the changes to that automation."`
	AutomationID string                       `json:"automationId,omitempty" maxLength:"100"`
	Sample       string                       `json:"sample" minLength:"1" doc:"The body, as text."`
	Headers      map[string]string            `json:"headers,omitempty" maxProperties:"100"`
}

// TrialResult is what came of a Trial. No guard is asked: one may still hold the run back.
type TrialResult struct {
	WouldFire      bool            `json:"wouldFire"`
	Mismatch       *string         `json:"mismatch" doc:"Why the sample cannot be read, which filter rules it out, or why its run could not start."`
	ShadowedBy     *string         `json:"shadowedBy" doc:"The id of an older automation that would take the event."`
	ShadowedByName string          `json:"shadowedByName,omitempty"`
	Facts          *models.Facts   `json:"facts"`
	Payload        json.RawMessage `json:"payload" doc:"The argument of the run or signal."`
	// Item tells which event of a split sample the rest describes.
	Item *int `json:"item,omitempty" doc:"In a split sample, the index of the first item that would fire, or else 0."`
}

// TransformSchema says that a sample which cannot be read has null facts. A tag cannot say that of an object.
func (TrialResult) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.Properties["facts"] = &huma.Schema{OneOf: []*huma.Schema{s.Properties["facts"], {Type: "null"}}}
	return s
}

// TestAutomation reads a sample as the receiver would and offers it to an automation, as if that were on.
func (s *Service) TestAutomation(ctx context.Context, actor Actor, teamID string, p Patch[Trial]) (TrialResult, error) {
	v := s.view(actor)
	if _, err := v.team(ctx, teamID, levelMember); err != nil {
		return TrialResult{}, err
	}
	in, err := p.decode()
	if err != nil {
		return TrialResult{}, namedAsOnSave(err)
	}
	d, err := v.draftOf(ctx, teamID, in.AutomationID, in.Automation)
	if err != nil {
		return TrialResult{}, err
	}
	route, entry, err := v.routeWith(ctx, d)
	if err != nil {
		return TrialResult{}, err
	}
	headers := http.Header{}
	for name, value := range in.Headers {
		headers.Set(name, value)
	}
	return trySample(route, entry, headers, in.Sample), nil
}

func trySample(route *catalog.Route, entry *catalog.Entry, headers http.Header, sample string) TrialResult {
	batch, err := route.Reader.ReadSample(headers, []byte(sample))
	switch {
	case err != nil:
		return TrialResult{Mismatch: new(err.Error())}
	case batch.Handshake:
		return TrialResult{Mismatch: new("the sample is a handshake, which is answered and starts nothing")}
	case len(batch.Items) == 0:
		return TrialResult{Mismatch: new("the array that the endpoint splits is empty")}
	}
	result, index := tryItem(route, entry, batch.Items[0]), 0
	for i := 1; i < len(batch.Items) && !result.WouldFire; i++ {
		if other := tryItem(route, entry, batch.Items[i]); other.WouldFire {
			result, index = other, i
		}
	}
	if batch.Split {
		result.Item = &index
	}
	return result
}

func tryItem(route *catalog.Route, entry *catalog.Entry, item event.Item) TrialResult {
	if item.Err != nil {
		return TrialResult{Mismatch: &item.Err.Message}
	}
	facts, _ := entry.Rule.Extract(item.Event)
	result := TrialResult{Facts: &facts}
	older := route.Rules[:slices.Index(route.Rules, entry.Rule)]
	if first := rules.Select(older, item.Event).Rule; first != nil {
		result.ShadowedBy, result.ShadowedByName = &first.ID, first.Name
	}
	if mismatch := entry.Rule.Judge(facts); mismatch != nil {
		result.Mismatch = new(mismatch.String())
		return result
	}
	ticket := models.Ticket(route.Endpoint.ID, item.Event.ID.Key)
	plan, err := route.Launch(entry, models.Decision{TicketID: ticket, Facts: facts}).Plan()
	if err != nil {
		result.Mismatch = new(err.Error())
		return result
	}
	result.Payload, result.WouldFire = plan.Input, result.ShadowedBy == nil
	return result
}

// namedAsOnSave reports a draft's problems under the fields that saving it would, wherever they were found.
func namedAsOnSave(err error) error {
	invalid, ok := errors.AsType[*models.Error](err)
	if !ok || len(invalid.Fields) == 0 {
		return err
	}
	problems := models.Problems{}
	for field, problem := range invalid.Fields {
		problems[strings.TrimPrefix(field, "automation.")] = problem
	}
	return problems.Err()
}

// draftOf returns a new automation, a saved one, or a saved one with changes.
func (v view) draftOf(ctx context.Context, teamID, id string, p Patch[models.AutomationSpec]) (draft, error) {
	switch {
	case id == "" && len(p) == 0:
		return draft{}, models.Invalid("automation", "is required, unless automationId names a saved one")
	case id == "":
		return v.readDraft(ctx, teamID, p)
	}
	a, err := v.automation(ctx, teamID, id)
	if err != nil {
		return draft{}, err
	}
	if a.AutomationSpec, err = p.onto(a.AutomationSpec); err != nil {
		return draft{}, err
	}
	return v.compile(ctx, a)
}

// routeWith returns the draft's endpoint as the receiver would see it with the draft saved and on.
func (v view) routeWith(ctx context.Context, d draft) (*catalog.Route, *catalog.Entry, error) {
	rows, err := v.db.Route(ctx, d.endpoint.ID)
	if err != nil {
		return nil, nil, missing("endpoint", err)
	}
	a := d.rule.Automation
	rows.Automations = slices.DeleteFunc(rows.Automations, func(saved models.Automation) bool { return saved.ID == a.ID })
	at := slices.IndexFunc(rows.Automations, func(saved models.Automation) bool { return saved.Position > a.Position })
	if unsaved := a.Seq == 0; unsaved || at < 0 {
		at = len(rows.Automations)
	}
	rows.Automations = slices.Insert(rows.Automations, at, a)
	if d.template != nil {
		rows.Templates[d.template.ID] = d.template.Template
	}
	if c := d.connection; c != nil {
		rows.Connections[c.ID] = *c
		if rows.Teams[c.TeamID], err = v.db.Team(ctx, c.TeamID); err != nil {
			return nil, nil, err
		}
		orgID := rows.Teams[c.TeamID].OrganizationID
		if rows.Organizations[orgID], err = v.organization(ctx, orgID); err != nil {
			return nil, nil, err
		}
	}
	route, err := catalog.Compile(rows)
	if err != nil {
		return nil, nil, err
	}
	return route, route.Entries[a.ID], nil
}
