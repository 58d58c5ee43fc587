package manage

import (
	"context"
	"errors"

	"sluice/internal/store"
	"sluice/models"
)

// Actor is who asks. Authenticate makes one for each request.
type Actor struct {
	models.User
}

// IsAdmin reports whether the actor may do anything.
func (a Actor) IsAdmin() bool { return a.Role == models.RoleAdmin }

// level is how much someone may do in a team. Each includes the ones before it.
type level int

const (
	levelNone level = iota
	levelMember
	levelLead
	levelAdmin
)

// view is the database as one actor may see it. Every question of access is answered here.
type view struct {
	// db is the open transaction during a change.
	db    *store.Store
	actor Actor
}

func (s *Service) view(actor Actor) view { return view{db: s.store, actor: actor} }

// grant is a team and the actor's standing in it.
type grant struct {
	models.Team
	level level
}

func (g grant) canManage() bool { return g.level >= levelLead }

var errAdminOnly = models.Errorf(models.CodeForbidden, "only an ADMIN may do this")

// admin refuses anyone but an ADMIN.
func (v view) admin() error {
	if !v.actor.IsAdmin() {
		return errAdminOnly
	}
	return nil
}

// team returns a team in which the actor has at least the level needed. To an outsider a team that
// exists looks like one that does not.
func (v view) team(ctx context.Context, teamID string, need level) (grant, error) {
	has, err := v.levelIn(ctx, teamID)
	if err != nil {
		return grant{}, err
	}
	switch {
	case has == levelNone:
		return grant{}, notFound("team")
	case has < need && need == levelAdmin:
		return grant{}, errAdminOnly
	case has < need:
		return grant{}, models.Errorf(models.CodeForbidden, "only a LEAD of the team or an ADMIN may do this")
	}
	team, err := v.db.Team(ctx, teamID)
	return grant{team, has}, missing("team", err)
}

func (v view) levelIn(ctx context.Context, teamID string) (level, error) {
	if v.actor.IsAdmin() {
		return levelAdmin, nil
	}
	member, err := v.db.Member(ctx, teamID, v.actor.ID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return levelNone, nil
	case err != nil:
		return levelNone, err
	case member.Role == models.RoleLead:
		return levelLead, nil
	}
	return levelMember, nil
}

// roles returns the actor's role in each of their teams.
func (v view) roles(ctx context.Context) (map[string]models.TeamRole, error) {
	members, err := v.db.Memberships(ctx, v.actor.ID)
	roles := make(map[string]models.TeamRole, len(members))
	for _, m := range members {
		roles[m.TeamID] = m.Role
	}
	return roles, err
}
