package manage

import (
	"context"

	"sluice/internal/secret"
	"sluice/models"
)

// Me is the signed-in user.
type Me struct {
	models.User
	Teams []Membership `json:"teams" nullable:"false"`
}

// Membership is one of a user's teams.
type Membership struct {
	ID             string          `json:"id"`
	Name           string          `json:"name"`
	OrganizationID string          `json:"organizationId"`
	Role           models.TeamRole `json:"role"`
}

// Me returns the actor with their teams.
func (s *Service) Me(ctx context.Context, actor Actor) (Me, error) {
	members, err := s.store.Memberships(ctx, actor.ID)
	if err != nil {
		return Me{}, err
	}
	teams, err := s.store.TeamsByID(ctx, each(members, func(m models.Member) string { return m.TeamID }))
	return Me{actor.User, each(members, func(m models.Member) Membership {
		return Membership{m.TeamID, teams[m.TeamID].Name, teams[m.TeamID].OrganizationID, m.Role}
	})}, err
}

// PasswordChange replaces the caller's own password.
type PasswordChange struct {
	CurrentPassword string `json:"currentPassword" minLength:"1" writeOnly:"true"`
	NewPassword     string `json:"newPassword" writeOnly:"true" doc:"8 to 1,024 characters."`
}

// ChangePassword ends all of the actor's sessions, and returns a new one. API tokens stay.
func (s *Service) ChangePassword(ctx context.Context, actor Actor, p Patch[PasswordChange]) (Session, error) {
	in, err := p.decode()
	if err != nil {
		return Session{}, err
	}
	if err := checkPassword("newPassword", in.NewPassword); err != nil {
		return Session{}, err
	}
	right, err := s.tryPassword(actor.Email, actor.User, in.CurrentPassword)
	if err != nil {
		return Session{}, err
	}
	if !right {
		return Session{}, models.Invalid("currentPassword", "is wrong")
	}
	hash := secret.HashPassword(in.NewPassword)
	return asUser(ctx, s, actor, func(c *change) (Session, error) {
		user := c.actor.User
		err := c.setPassword(ctx, &user, hash)
		return s.issue(user), err
	})
}
