package manage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/internal/egress"
	"sluice/internal/store"
	"sluice/models"
)

const maxQueueLength = 200

// Team is a team as one user sees it.
type Team struct {
	models.Team
	OrganizationName string          `json:"organizationName"`
	InboundEventsOn  bool            `json:"inboundEventsOn" doc:"The switch after inheritance."`
	Role             models.TeamRole `json:"role,omitempty" doc:"The caller's, if they are a member."`
	CanManage        bool            `json:"canManage" doc:"Whether the caller may change the team's endpoints, automations and members."`
}

// ListTeams lists the actor's teams, and for an ADMIN all of them.
func (s *Service) ListTeams(ctx context.Context, actor Actor, p Paging) (List[Team], error) {
	var page store.Page[models.Team]
	var err error
	if actor.IsAdmin() {
		page, err = s.store.Teams(ctx, p.stored())
	} else {
		page, err = s.store.UserTeams(ctx, actor.ID, p.stored())
	}
	if err != nil {
		return List[Team]{}, err
	}
	show, err := s.view(actor).teamShower(ctx, page.Items...)
	if err != nil {
		return List[Team]{}, err
	}
	return listOf(page, actor.IsAdmin(), show), nil
}

// GetTeam returns a team.
func (s *Service) GetTeam(ctx context.Context, actor Actor, teamID string) (Team, error) {
	v := s.view(actor)
	g, err := v.team(ctx, teamID, levelMember)
	if err != nil {
		return Team{}, err
	}
	return v.showTeam(ctx, g.Team)
}

func (v view) showTeam(ctx context.Context, team models.Team) (Team, error) {
	show, err := v.teamShower(ctx, team)
	if err != nil {
		return Team{}, err
	}
	return show(team), nil
}

// teamShower reads at once what showing any of the teams needs.
func (v view) teamShower(ctx context.Context, teams ...models.Team) (func(models.Team) Team, error) {
	roles, err := v.roles(ctx)
	if err != nil {
		return nil, err
	}
	orgs, err := v.db.OrganizationsByID(ctx, each(teams, func(t models.Team) string { return t.OrganizationID }))
	return func(t models.Team) Team {
		org, role := orgs[t.OrganizationID], roles[t.ID]
		return Team{t, org.Name, t.InboundEnabled(org), role, v.actor.IsAdmin() || role == models.RoleLead}
	}, err
}

// CreateTeam adds a team.
func (s *Service) CreateTeam(ctx context.Context, actor Actor, p Patch[models.TeamSpec]) (Team, error) {
	return asAdmin(ctx, s, actor, func(c *change) (Team, error) {
		spec, err := c.readTeam(ctx, p, models.TeamSpec{Active: true})
		if err != nil {
			return Team{}, err
		}
		team := models.Team{Row: models.NewRow(c.now), TeamSpec: spec}
		if err := c.db.CreateTeam(ctx, &team); err != nil {
			return Team{}, err
		}
		if err := c.audit(ctx, actionCreate, aboutTeam(team)); err != nil {
			return Team{}, err
		}
		return c.showTeam(ctx, team)
	})
}

// UpdateTeam changes a team.
func (s *Service) UpdateTeam(ctx context.Context, actor Actor, teamID string, p Patch[models.TeamSpec]) (Team, error) {
	return inTeam(ctx, s, actor, teamID, levelAdmin, func(c *change, team models.Team) (_ Team, err error) {
		if team.TeamSpec, err = c.readTeam(ctx, p, team.TeamSpec); err != nil {
			return Team{}, err
		}
		if err := c.db.UpdateTeam(ctx, &team); err != nil {
			return Team{}, err
		}
		if err := c.audit(ctx, actionUpdate, aboutTeam(team)); err != nil {
			return Team{}, err
		}
		return c.showTeam(ctx, team)
	})
}

func (v view) readTeam(ctx context.Context, p Patch[models.TeamSpec], base models.TeamSpec) (models.TeamSpec, error) {
	spec, err := p.onto(base)
	if err != nil {
		return spec, err
	}
	spec.TaskQueues, spec.EgressAllow = orEmpty(spec.TaskQueues), orEmpty(spec.EgressAllow)

	problems := models.Problems{}
	for i, queue := range spec.TaskQueues {
		switch field := fmt.Sprintf("taskQueues[%d]", i); {
		case queue == "" || queue != strings.TrimSpace(queue) || utf8.RuneCountInString(queue) > maxQueueLength:
			problems.Addf(field, "must have 1 to %d characters, with no white space at either end", maxQueueLength)
		case models.ReservedQueue(queue):
			problems.Addf(field, "is a queue of Sluice or Temporal itself")
		}
	}
	if _, err := egress.ParseCIDRs(spec.EgressAllow); err != nil {
		problems.Addf("egressAllow", "%v", err)
	}
	if err := problems.Err(); err != nil {
		return spec, err
	}
	_, err = v.db.Organization(ctx, spec.OrganizationID)
	return spec, badReference("organizationId", "is not an organization", err)
}

// DeleteTeam removes a team with its members, secrets and templates. What others rely on, its
// endpoints and repositories, must be deleted first.
func (s *Service) DeleteTeam(ctx context.Context, actor Actor, teamID string) error {
	return errorOf(inTeam(ctx, s, actor, teamID, levelAdmin, func(c *change, team models.Team) (nothing, error) {
		endpoints, err := c.db.TeamEndpoints(ctx, teamID)
		if err != nil {
			return nothing{}, err
		}
		hasConnections, err := c.db.TeamHasConnections(ctx, teamID)
		if err != nil {
			return nothing{}, err
		}
		if len(endpoints) > 0 || hasConnections {
			return nothing{}, conflict("the team still has event endpoints or repositories: delete them first, or deactivate the team")
		}
		if err := c.unshareWith(ctx, teamID); err != nil {
			return nothing{}, err
		}
		if err := c.db.DeleteTeam(ctx, teamID); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutTeam(team))
	}))
}

func (c *change) unshareWith(ctx context.Context, teamID string) error {
	shared, err := c.db.SharedConnections(ctx, teamID)
	for i := 0; i < len(shared) && err == nil; i++ {
		shared[i].SharedWithTeamIDs = slices.DeleteFunc(shared[i].SharedWithTeamIDs, func(id string) bool { return id == teamID })
		err = c.saveConnection(ctx, shared[i])
	}
	return err
}

func aboutTeam(t models.Team) subject { return subject{entityTeam, t.ID, t.ID, t.TeamSpec} }
