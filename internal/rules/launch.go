package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice/models"
)

// Launch is all that goes into one run or signal.
type Launch struct {
	Rule *Rule
	// Template is nil when it is gone.
	Template     *Template
	Team         models.Team
	EndpointName string
	// Connection is nil when the automation names no repository, or that is gone.
	Connection *models.Connection
	TicketID   string
	Facts      models.Facts
	// Corrections are the inputs that a rerun lays over the payload.
	Corrections models.Inputs
}

// Plan fixes what the run or signal is given, the payers aside. Its error says why the run cannot
// start, in one line that is safe to record and show.
func (l Launch) Plan() (models.Plan, error) {
	switch l.Rule.Action {
	case models.ActionCancel:
		return models.Plan{}, nil
	case models.ActionSignal:
		return models.Plan{SignalName: l.Rule.SignalName, Namespace: l.Team.TemporalNamespace, Input: encode(l.mapped())}, nil
	}
	plan, err := l.planRun()
	if err != nil {
		return models.Plan{}, errors.New(excerpt(err.Error(), maxReasonChars))
	}
	return plan, nil
}

func (l Launch) planRun() (models.Plan, error) {
	if err := l.checkTemplate(); err != nil {
		return models.Plan{}, err
	}
	plan := models.Plan{Template: l.Template.TemplateSpec, Namespace: l.Team.TemporalNamespace}
	if l.Rule.TargetConnectionID != nil {
		if err := l.checkRepository(); err != nil {
			return models.Plan{}, err
		}
		plan.ConnectionID = l.Connection.ID
	}
	argument, err := l.argument()
	plan.Input = encode(argument)
	return plan, err
}

func (l Launch) checkTemplate() error {
	switch t := l.Template; {
	case t == nil || t.TeamID != nil && *t.TeamID != l.Team.ID:
		return errors.New("the template is gone")
	case !t.Active:
		return fmt.Errorf("the template %q is inactive", t.Name)
	}
	if err := CheckQueues(l.Template.TemplateSpec, &l.Team); err != nil {
		return fmt.Errorf("the template %q cannot run: %w", l.Template.Name, err)
	}
	return nil
}

func (l Launch) checkRepository() error {
	switch c := l.Connection; {
	case c == nil:
		return errors.New("the repository is gone")
	case !c.OpenTo(l.Team.ID):
		return errors.New("the repository is no longer shared with the team")
	case !c.Active:
		return fmt.Errorf("the repository %q is inactive", c.Name)
	}
	return nil
}

// argument lays the sources of the payload over each other, validates it and adds Sluice's own names.
func (l Launch) argument() (models.Inputs, error) {
	t, problems := l.Template, models.Problems{}
	if t.checkSettable(l.Corrections, problems); len(problems) > 0 {
		return nil, problems.Err()
	}
	payload := t.defaults()
	for _, layer := range []models.Inputs{l.Rule.Inputs, l.mapped(), l.Corrections} {
		for name, raw := range layer {
			// The template may have made this a connection input since the automation was saved.
			if t.whyNotSettable(name) == "" {
				payload[name] = raw
			}
		}
	}
	own := l.ownInputs()
	// The schema sees only those of Sluice's names that it declares, so that it may forbid all others.
	for name, in := range t.declared {
		if raw, ok := own[name]; ok {
			payload[name] = raw
		} else if raw, ok := own["connectionId"]; ok && in.Connection {
			payload[name] = raw
		}
	}
	if faults := t.validate(payload, nil); len(faults) > 0 {
		return nil, fmt.Errorf("the template refuses the payload: %s", describeFaults(faults))
	}
	maps.Copy(payload, own)
	return payload, nil
}

// mapped uses the fields as they were recorded, whatever the automation maps by now.
func (l Launch) mapped() models.Inputs {
	fields := make(models.Inputs, len(l.Facts.Fields))
	for name, value := range l.Facts.Fields {
		if value.Scalar() {
			fields[name] = encode(value)
		}
	}
	return fields
}

func (l Launch) ownInputs() models.Inputs {
	own := models.Inputs{
		"description": encode(l.description()),
		"ticketId":    encode(l.TicketID),
		"event": encode(map[string]*string{
			"endpointId": &l.Rule.Filters.EndpointID,
			"type":       &l.Facts.Type,
			"id":         &l.Facts.ID,
			"subject":    &l.Facts.Subject,
			"scope":      &l.Facts.Scope,
			"time":       models.OrNull(l.Facts.Time),
		}),
	}
	if c := l.Connection; l.Rule.TargetConnectionID != nil {
		own["connectionId"] = encode(c.ID)
		own["baseBranch"] = encode(c.DefaultBranch)
		own["repository"] = encode(map[string]string{"name": c.Name, "url": c.URL})
	}
	return own
}

// CheckQueues checks the task queues of a template and its workflow steps. None may be Sluice's
// own, and a team's template may use only the queues of team, which a global template ignores.
func CheckQueues(spec models.TemplateSpec, team *models.Team) error {
	problems := models.Problems{}
	check := func(path, queue string) {
		switch {
		case models.ReservedQueue(queue):
			problems.Addf(path, "the task queue %q is reserved", queue)
		case spec.TeamID != nil && (team == nil || !slices.Contains(team.TaskQueues, queue)):
			problems.Addf(path, "the task queue %q is not one of the team's taskQueues, which an admin sets", queue)
		}
	}
	if spec.Kind != models.KindSteps {
		check("taskQueue", spec.TaskQueue)
	}
	for i, step := range spec.Steps {
		if step.Workflow != nil {
			check(fmt.Sprintf("steps[%d].workflow.taskQueue", i), step.Workflow.TaskQueue)
		}
	}
	return problems.Err()
}
