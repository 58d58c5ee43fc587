package dashboard

import (
	"sluice/internal/manage"
	"sluice/models"
)

// How much of each list the team's page shows.
const (
	overviewEndpoints = 5
	overviewObstacles = 8
	overviewDecisions = 5
)

type overviewPage struct {
	Directory manage.Directory
	Endpoints listing[manage.Endpoint]
	Checklist *checklist
	Chart     chart
	Obstacles []models.ActivityCount
	// Waiting are the runs that cannot go on without a person.
	Waiting, Recent []models.Decision
}

// checklist is the way to a team's first run.
type checklist struct {
	Switch, Endpoint, Template, Automation bool
	// Command sends a sample to the newest endpoint.
	Command string
}

func (v *visit) overview() (err error) {
	var p overviewPage
	if p.Directory, err = v.Manage.Directory(v.ctx, v.actor, v.team.ID); err != nil {
		return err
	}
	endpoints, err := v.Manage.ListEndpoints(v.ctx, v.actor, v.team.ID, manage.Paging{Limit: overviewEndpoints})
	if err != nil {
		return err
	}
	p.Endpoints = listed(v, endpoints)
	if p.Chart, err = v.outcomeChart("", lastHours(24)); err != nil {
		return err
	}
	if p.Obstacles, err = v.Manage.Obstacles(v.ctx, v.actor, v.team.ID, overviewObstacles); err != nil {
		return err
	}
	if p.Recent, err = v.latest(manage.DecisionFilter{}); err != nil {
		return err
	}
	for _, status := range []models.RunStatus{models.StatusAwaitingApproval, models.StatusNoWorker} {
		waiting, err := v.latest(manage.DecisionFilter{RunStatus: status})
		if err != nil {
			return err
		}
		p.Waiting = append(p.Waiting, waiting...)
	}
	if d := p.Directory; len(p.Recent) == 0 {
		p.Checklist = &checklist{
			Switch: v.team.InboundEventsOn, Endpoint: len(d.Endpoints) > 0, Template: len(d.Templates) > 0, Automation: len(d.Automations) > 0,
		}
		if len(endpoints.Items) > 0 {
			p.Checklist.Command = sendCommand(endpoints.Items[0], "")
		}
	}
	return v.show("overview", v.team.Name, p)
}

func (v *visit) latest(filter manage.DecisionFilter) ([]models.Decision, error) {
	list, err := v.Manage.ListDecisions(v.ctx, v.actor, v.team.ID, filter, manage.Paging{Limit: overviewDecisions})
	return list.Items, err
}

// decisionTable is what the shared table of decisions is drawn from.
type decisionTable struct {
	Items     []models.Decision
	Directory manage.Directory
}

func tableOf(items []models.Decision, d manage.Directory) decisionTable {
	return decisionTable{items, d}
}
