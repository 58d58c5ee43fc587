package manage

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/models"
)

// ConnectionInput is what a lead sets on a repository.
type ConnectionInput struct {
	models.ConnectionSpec
	Credential string `json:"credential,omitempty" maxLength:"16384" writeOnly:"true" doc:"Sealed and never returned. Null removes it."`
}

// ListConnections lists the repositories that a team owns or has shared with it.
func (s *Service) ListConnections(ctx context.Context, actor Actor, teamID string, p Paging) (List[models.Connection], error) {
	g, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return List[models.Connection]{}, err
	}
	page, err := s.store.Connections(ctx, teamID, p.stored())
	return listOf(page, g.canManage(), func(c models.Connection) models.Connection { return showConnection(c, teamID) }), err
}

// GetConnection returns a repository that is open to the team.
func (s *Service) GetConnection(ctx context.Context, actor Actor, teamID, id string) (models.Connection, error) {
	v := s.view(actor)
	if _, err := v.team(ctx, teamID, levelMember); err != nil {
		return models.Connection{}, err
	}
	conn, err := v.openConnection(ctx, teamID, id)
	return showConnection(conn, teamID), missing("repository", err)
}

// showConnection keeps from a borrowing team what is the owner's business.
func showConnection(c models.Connection, teamID string) models.Connection {
	if c.TeamID != teamID {
		c.CredentialLast4, c.SharedWithTeamIDs = "", []string{teamID}
	}
	return c
}

// openConnection gives the store's ErrNotFound for a repository that is not open to the team.
func (v view) openConnection(ctx context.Context, teamID, id string) (models.Connection, error) {
	conn, err := v.db.Connection(ctx, id)
	if err == nil && !conn.OpenTo(teamID) {
		return models.Connection{}, store.ErrNotFound
	}
	return conn, err
}

func (v view) ownConnection(ctx context.Context, teamID, id string) (models.Connection, error) {
	conn, err := v.openConnection(ctx, teamID, id)
	if err == nil && conn.TeamID != teamID {
		return conn, models.Errorf(models.CodeForbidden, "only the team that owns the repository may change it")
	}
	return conn, missing("repository", err)
}

// CreateConnection adds a repository.
func (s *Service) CreateConnection(ctx context.Context, actor Actor, teamID string, p Patch[ConnectionInput]) (models.Connection, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (models.Connection, error) {
		conn := models.Connection{Row: models.NewRow(c.now), TeamID: teamID, ConnectionSpec: models.ConnectionSpec{Active: true}}
		if err := c.editConnection(ctx, &conn, p); err != nil {
			return conn, err
		}
		if err := c.db.CreateConnection(ctx, &conn); err != nil {
			return conn, err
		}
		return conn, c.audit(ctx, actionCreate, aboutConnection(conn))
	})
}

// UpdateConnection changes a repository that the team owns.
func (s *Service) UpdateConnection(ctx context.Context, actor Actor, teamID, id string, p Patch[ConnectionInput]) (models.Connection, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (models.Connection, error) {
		conn, err := c.ownConnection(ctx, teamID, id)
		if err != nil {
			return conn, err
		}
		if err := c.editConnection(ctx, &conn, p); err != nil {
			return conn, err
		}
		return conn, c.saveConnection(ctx, conn)
	})
}

func (c *change) saveConnection(ctx context.Context, conn models.Connection) error {
	if err := c.db.UpdateConnection(ctx, &conn); err != nil {
		return err
	}
	return c.audit(ctx, actionUpdate, aboutConnection(conn))
}

func (c *change) editConnection(ctx context.Context, conn *models.Connection, p Patch[ConnectionInput]) error {
	sent, err := p.fields()
	if err != nil {
		return err
	}
	in, err := merge(ConnectionInput{ConnectionSpec: conn.ConnectionSpec}, sent)
	if err != nil {
		return err
	}
	problems := in.problems()
	teams, err := c.db.TeamsByID(ctx, in.SharedWithTeamIDs)
	if err != nil {
		return err
	}
	shared := []string{}
	for i, id := range in.SharedWithTeamIDs {
		if _, ok := teams[id]; !ok {
			problems.Addf(fmt.Sprintf("sharedWithTeamIds[%d]", i), "is not a team")
		}
		if id != conn.TeamID && !slices.Contains(shared, id) {
			shared = append(shared, id)
		}
	}

	conn.ConnectionSpec, conn.SharedWithTeamIDs = in.ConnectionSpec, shared
	if sent.has("credential") {
		conn.SealedCredential, conn.CredentialLast4 = nil, secret.Last4(in.Credential)
	}
	if in.Credential != "" {
		conn.SealedCredential = c.svc.keys.Seal(in.Credential, conn.SealContext())
	}
	return problems.Err()
}

func (in ConnectionInput) problems() models.Problems {
	problems := models.Problems{}
	for field, text := range map[string]string{"url": in.URL, "defaultBranch": in.DefaultBranch} {
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
			problems.Addf(field, "cannot contain white space or control characters")
		}
	}
	// The address may be git@host:path, which is no URL. It goes into each run's history.
	if u, err := url.Parse(in.URL); err == nil {
		if _, has := u.User.Password(); has {
			problems.Addf("url", "cannot contain a password: use credential")
		}
	}
	if in.APIURL != "" && !models.IsBaseURL(in.APIURL) {
		problems.Addf("apiUrl", "must be an http or https URL with no user, query or fragment")
	}
	checkEnds(problems, "credential", in.Credential)
	return problems
}

// DeleteConnection removes a repository, and every team's automations that act on it.
func (s *Service) DeleteConnection(ctx context.Context, actor Actor, teamID, id string) error {
	return errorOf(inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (nothing, error) {
		conn, err := c.ownConnection(ctx, teamID, id)
		if err != nil {
			return nothing{}, err
		}
		automations, err := c.db.ConnectionAutomations(ctx, id)
		if err != nil {
			return nothing{}, err
		}
		for _, a := range automations {
			if err := c.deleteAutomation(ctx, a); err != nil {
				return nothing{}, err
			}
		}
		if err := c.db.DeleteConnection(ctx, id); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutConnection(conn))
	}))
}

func aboutConnection(c models.Connection) subject {
	return subject{entityConnection, c.ID, c.TeamID, c}
}
