package catalog

import (
	"context"
	"fmt"
	"slices"

	"sluice/internal/event"
	"sluice/internal/rules"
	"sluice/internal/store"
	"sluice/models"
)

// Route is an endpoint with everything that reading and deciding its events takes.
type Route struct {
	Endpoint models.Endpoint
	Team     models.Team
	Reader   *event.Reader
	// Rules are the enabled automations, in the order they are tried.
	Rules []*rules.Rule
	// Entries holds the same automations by id.
	Entries map[string]*Entry
	inbound bool
}

// Entry is an enabled automation with what it starts and who pays.
type Entry struct {
	Rule *rules.Rule
	// Template and Connection are nil where there is none, or it is gone.
	Template   *rules.Template
	Connection *models.Connection
	// RepositoryOff means that the team that owns the repository has inbound events off.
	RepositoryOff bool
	// Payers are the organizations charged for a run, in id order, and Budgets those with a cap.
	Payers  []string
	Budgets []rules.Budget
}

// CostCents is what a run is charged at its start.
func (e *Entry) CostCents() int64 {
	if e.Template == nil {
		return 0
	}
	return e.Template.CostPerRunCents
}

// Closed says why the endpoint takes no events now, or returns nil.
func (r *Route) Closed() *models.Error {
	switch {
	case !r.Endpoint.Enabled:
		return models.Errorf(models.CodeEndpointDisabled, "the endpoint is switched off")
	case !r.Team.Active:
		return models.Errorf(models.CodeTeamInactive, "the endpoint's team is inactive")
	case !r.inbound:
		return models.Errorf(models.CodeInboundDisabled, "inbound events are switched off for the endpoint's team")
	}
	return nil
}

// Launch returns what planning the run or signal of d takes.
func (r *Route) Launch(e *Entry, d models.Decision) rules.Launch {
	return rules.Launch{
		Rule: e.Rule, Template: e.Template, Team: r.Team, EndpointName: r.Endpoint.Name, Connection: e.Connection,
		TicketID: d.TicketID, Facts: d.Facts, Corrections: d.Corrections,
	}
}

// Route returns an endpoint's Route, or nil when there is no such endpoint. It can be half a second out of date.
func (c *Catalog) Route(ctx context.Context, endpointID string) (*Route, error) {
	version, err := c.version(ctx)
	if err != nil {
		return nil, err
	}
	return c.routes.get(ctx, endpointID, version, routeLoader(c.store, endpointID))
}

// CurrentRoute is Route as a transaction that holds the configuration still sees it.
func (c *Catalog) CurrentRoute(ctx context.Context, tx *store.Store, endpointID string) (*Route, error) {
	version, err := tx.ConfigVersion(ctx)
	if err != nil {
		return nil, err
	}
	if route, ok := c.routes.peek(endpointID, version); ok {
		return route, nil
	}
	// It joins no load in progress: that one may be waiting for the connection that this transaction holds.
	return c.routes.fill(ctx, endpointID, version, routeLoader(tx, endpointID))
}

func routeLoader(s *store.Store, endpointID string) func(context.Context) (*Route, error) {
	return func(ctx context.Context) (*Route, error) {
		rows, err := s.Route(ctx, endpointID)
		if err != nil {
			return nil, err
		}
		route, err := Compile(rows)
		if err != nil {
			// What was saved passed these checks, so this is a fault and not the caller's mistake: its code is dropped.
			return nil, fmt.Errorf("compile endpoint %s: %s", endpointID, err.Error())
		}
		return route, nil
	}
}

// Compile makes a Route of its rows.
func Compile(rows store.Route) (*Route, error) {
	reader, err := event.NewReader(rows.Endpoint.EndpointSpec)
	if err != nil {
		return nil, err
	}
	templates := make(map[string]*rules.Template, len(rows.Templates))
	for id, template := range rows.Templates {
		if templates[id], err = rules.CompileTemplate(template); err != nil {
			return nil, err
		}
	}
	team := rows.Teams[rows.Endpoint.TeamID]
	route := &Route{
		Endpoint: rows.Endpoint, Team: team, Reader: reader, Entries: map[string]*Entry{},
		inbound: team.InboundEnabled(rows.Organizations[team.OrganizationID]),
	}
	for _, automation := range rows.Automations {
		rule, err := rules.Compile(automation, reader)
		if err != nil {
			return nil, err
		}
		entry := &Entry{Rule: rule}
		if automation.TemplateID != nil {
			entry.Template = templates[*automation.TemplateID]
		}
		entry.addPayer(rows.Organizations[team.OrganizationID], "team's")
		if id := automation.TargetConnectionID; id != nil {
			entry.addRepository(rows, *id)
		}
		route.Rules = append(route.Rules, rule)
		route.Entries[automation.ID] = entry
	}
	return route, nil
}

func (e *Entry) addRepository(rows store.Route, id string) {
	connection, ok := rows.Connections[id]
	if !ok {
		return
	}
	owner := rows.Teams[connection.TeamID]
	org := rows.Organizations[owner.OrganizationID]
	e.Connection, e.RepositoryOff = &connection, !owner.InboundEnabled(org)
	e.addPayer(org, "repository's")
}

func (e *Entry) addPayer(org models.Organization, whose string) {
	at, paying := slices.BinarySearch(e.Payers, org.ID)
	if paying {
		return
	}
	e.Payers = slices.Insert(e.Payers, at, org.ID)
	if org.MonthlyBudgetCents != nil {
		e.Budgets = append(e.Budgets, rules.Budget{OrganizationID: org.ID, Whose: whose, CapCents: *org.MonthlyBudgetCents})
	}
}
