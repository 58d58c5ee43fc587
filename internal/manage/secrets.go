package manage

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"sluice/internal/store"
	"sluice/models"
)

// A secret's name is written in ${secrets.<name>} and as a path segment.
var secretName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$`)

// SecretValue sets a team's secret.
type SecretValue struct {
	Value string `json:"value" minLength:"1" maxLength:"16384" writeOnly:"true" doc:"Sealed and never returned."`
}

// ListSecrets lists the names of a team's secrets.
func (s *Service) ListSecrets(ctx context.Context, actor Actor, teamID string, p Paging) (List[models.TeamSecret], error) {
	g, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return List[models.TeamSecret]{}, err
	}
	page, err := s.store.TeamSecrets(ctx, teamID, p.stored())
	return listOf(page, g.canManage(), asIs), err
}

// SetSecret creates or replaces a team's secret.
func (s *Service) SetSecret(ctx context.Context, actor Actor, teamID, name string, p Patch[SecretValue]) (models.TeamSecret, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (models.TeamSecret, error) {
		in, err := p.decode()
		if err != nil {
			return models.TeamSecret{}, err
		}
		return c.setTeamSecret(ctx, teamID, name, in)
	})
}

func (c *change) setTeamSecret(ctx context.Context, teamID, name string, in SecretValue) (models.TeamSecret, error) {
	problems := models.Problems{}
	if !secretName.MatchString(name) {
		problems.Addf("name", "must be up to 100 letters, digits, '_', '.' and '-', not starting with '.' or '-'")
	}
	checkEnds(problems, "value", in.Value)
	if err := problems.Err(); err != nil {
		return models.TeamSecret{}, err
	}

	save, did := c.db.UpdateTeamSecret, actionUpdate
	stored, err := c.db.TeamSecret(ctx, teamID, name)
	if errors.Is(err, store.ErrNotFound) {
		save, did = c.db.CreateTeamSecret, actionCreate
		stored = models.TeamSecret{Row: models.NewRow(c.now), TeamID: teamID, Name: name}
	} else if err != nil {
		return stored, err
	}
	stored.Sealed, stored.UpdatedAt = c.svc.keys.Seal(in.Value, stored.SealContext()), c.now
	if err := save(ctx, &stored); err != nil {
		return stored, err
	}
	return stored, c.audit(ctx, did, aboutSecret(stored))
}

// DeleteSecret removes a team's secret. A step that names it then fails, and says so.
func (s *Service) DeleteSecret(ctx context.Context, actor Actor, teamID, name string) error {
	return errorOf(inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (nothing, error) {
		stored, err := c.db.TeamSecret(ctx, teamID, name)
		if err != nil {
			return nothing{}, missing("secret", err)
		}
		if err := c.db.DeleteTeamSecret(ctx, stored.ID); err != nil {
			return nothing{}, err
		}
		return nothing{}, c.audit(ctx, actionDelete, aboutSecret(stored))
	}))
}

// checkEnds catches a mistake that nobody could see afterwards, since a secret is never shown again.
func checkEnds(problems models.Problems, field, value string) {
	if value != strings.TrimSpace(value) {
		problems.Addf(field, "begins or ends with white space, such as a line break pasted with it")
	}
}

func aboutSecret(s models.TeamSecret) subject { return subject{entitySecret, s.ID, s.TeamID, s} }
