package manage

import (
	"context"
	"errors"

	"sluice/internal/store"
	"sluice/models"
)

// Member is a user's place in a team.
type Member struct {
	models.Member
	Email  string `json:"email"`
	Name   string `json:"name"`
	Active bool   `json:"active"`
}

// RoleInput sets a member's role.
type RoleInput struct {
	Role models.TeamRole `json:"role" enum:"LEAD,MEMBER" doc:"MEMBER when left out."`
}

// MemberInput names a user by email, for a lead, who cannot list users to find an id.
type MemberInput struct {
	Email string `json:"email" minLength:"1" maxLength:"254"`
	RoleInput
}

// ListMembers lists a team's members.
func (s *Service) ListMembers(ctx context.Context, actor Actor, teamID string, p Paging) (List[Member], error) {
	g, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return List[Member]{}, err
	}
	page, err := s.store.Members(ctx, teamID, p.stored())
	if err != nil {
		return List[Member]{}, err
	}
	users, err := s.store.UsersByID(ctx, each(page.Items, func(m models.Member) string { return m.UserID }))
	return listOf(page, g.canManage(), func(m models.Member) Member { return showMember(m, users[m.UserID]) }), err
}

// SetMember puts a user in a team, or changes their role in it.
func (s *Service) SetMember(ctx context.Context, actor Actor, teamID, userID string, p Patch[RoleInput]) (Member, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (Member, error) {
		in, err := p.onto(RoleInput{models.RoleMember})
		if err != nil {
			return Member{}, err
		}
		user, err := c.db.User(ctx, userID)
		if err != nil {
			return Member{}, missing("user", err)
		}
		member, err := c.db.Member(ctx, teamID, userID)
		if errors.Is(err, store.ErrNotFound) {
			return c.addMember(ctx, teamID, user, in.Role)
		}
		if err != nil {
			return Member{}, err
		}
		member.Role = in.Role
		if err := c.db.UpdateMember(ctx, &member); err != nil {
			return Member{}, err
		}
		shown := showMember(member, user)
		return shown, c.audit(ctx, actionUpdate, aboutMember(shown))
	})
}

// AddMember puts the user with an email in a team.
func (s *Service) AddMember(ctx context.Context, actor Actor, teamID string, p Patch[MemberInput]) (Member, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (Member, error) {
		in, err := p.onto(MemberInput{RoleInput: RoleInput{models.RoleMember}})
		if err != nil {
			return Member{}, err
		}
		user, err := c.db.UserByEmail(ctx, normalEmail(in.Email))
		if err != nil {
			return Member{}, badReference("email", "is no user's address: an ADMIN can create the user", err)
		}
		return c.addMember(ctx, teamID, user, in.Role)
	})
}

func (c *change) addMember(ctx context.Context, teamID string, user models.User, role models.TeamRole) (Member, error) {
	member := models.Member{Row: models.NewRow(c.now), TeamID: teamID, UserID: user.ID, Role: role}
	err := c.db.CreateMember(ctx, &member)
	if errors.Is(err, store.ErrDuplicate) {
		return Member{}, taken("email", "this user is in the team already")
	}
	if err != nil {
		return Member{}, err
	}
	shown := showMember(member, user)
	return shown, c.audit(ctx, actionCreate, aboutMember(shown))
}

// RemoveMember takes a user out of a team.
func (s *Service) RemoveMember(ctx context.Context, actor Actor, teamID, userID string) error {
	return errorOf(inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (nothing, error) {
		member, err := c.db.Member(ctx, teamID, userID)
		if err != nil {
			return nothing{}, missing("member", err)
		}
		user, err := c.db.User(ctx, userID)
		if err != nil {
			return nothing{}, err
		}
		if err := c.db.DeleteMember(ctx, member.ID); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutMember(showMember(member, user)))
	}))
}

func showMember(m models.Member, u models.User) Member { return Member{m, u.Email, u.Name, u.Active} }

func aboutMember(m Member) subject { return subject{entityMember, m.UserID, m.TeamID, m} }
