package manage

import (
	"context"
	"errors"
	"net/url"

	"github.com/google/uuid"

	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/models"
	"sluice/signature"
)

// Endpoint is an endpoint with the addresses to give a sender.
type Endpoint struct {
	models.Endpoint
	URL     string `json:"url"`
	HookURL string `json:"hookUrl,omitempty"`
	Secret  string `json:"secret,omitempty" doc:"Only in the answer that generated it."`
}

// SecretInput supplies an endpoint's secret, or leaves it to be generated.
type SecretInput struct {
	Secret *string `json:"secret,omitempty" writeOnly:"true" doc:"16 to 512 characters, for a sender that makes its own. Generated when left out."`
}

// EndpointInput is a new endpoint.
type EndpointInput struct {
	ID string `json:"id,omitempty" doc:"A UUID, so that a rebuilt installation keeps its URLs. Random when left out."`
	models.EndpointSpec
	SecretInput
}

// ListEndpoints lists a team's endpoints.
func (s *Service) ListEndpoints(ctx context.Context, actor Actor, teamID string, p Paging) (List[Endpoint], error) {
	g, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return List[Endpoint]{}, err
	}
	page, err := s.store.Endpoints(ctx, teamID, p.stored())
	return listOf(page, g.canManage(), s.showEndpoint), err
}

// GetEndpoint returns one of a team's endpoints.
func (s *Service) GetEndpoint(ctx context.Context, actor Actor, teamID, id string) (Endpoint, error) {
	v := s.view(actor)
	if _, err := v.team(ctx, teamID, levelMember); err != nil {
		return Endpoint{}, err
	}
	e, err := v.endpoint(ctx, teamID, id)
	return s.showEndpoint(e), err
}

func (v view) endpoint(ctx context.Context, teamID, id string) (models.Endpoint, error) {
	e, err := v.db.TeamEndpoint(ctx, teamID, id)
	if errors.Is(err, store.ErrNotFound) {
		return e, models.Errorf(models.CodeEndpointNotFound, "there is no such event endpoint")
	}
	return e, err
}

func (s *Service) showEndpoint(e models.Endpoint) Endpoint {
	if e.PreviousUntil != nil && e.PreviousUntil.Before(s.clock()) {
		e.PreviousUntil = nil
	}
	shown := Endpoint{Endpoint: e, URL: s.publicURL + "/api/v1/webhooks/events/" + e.ID}
	if e.Hook != nil {
		shown.HookURL = s.publicURL + "/api/v1/automation/hooks/" + url.PathEscape(e.Hook.FlowName) + "/" + url.PathEscape(e.Hook.HookID)
	}
	return shown
}

// CreateEndpoint adds an endpoint. The result holds its secret, if that was generated.
func (s *Service) CreateEndpoint(ctx context.Context, actor Actor, teamID string, p Patch[EndpointInput]) (Endpoint, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, team models.Team) (Endpoint, error) {
		in, err := readNewEndpoint(p)
		if err != nil {
			return Endpoint{}, err
		}
		return c.createEndpoint(ctx, team, in)
	})
}

func (c *change) createEndpoint(ctx context.Context, team models.Team, in EndpointInput) (Endpoint, error) {
	e := models.Endpoint{Row: models.NewRow(c.now), TeamID: team.ID}
	if in.ID != "" {
		id, err := c.claimEndpointID(ctx, team.ID, in.ID)
		if err != nil {
			return Endpoint{}, err
		}
		e.ID = id
	}
	verifier, err := c.configure(ctx, &e, in.EndpointSpec)
	if err != nil {
		return Endpoint{}, err
	}
	shown, err := c.setSecret(&e, verifier, in.SecretInput)
	if err != nil {
		return Endpoint{}, err
	}
	if err := c.db.CreateEndpoint(ctx, &e); err != nil {
		return Endpoint{}, err
	}
	return shown, c.audit(ctx, actionCreate, aboutEndpoint(e))
}

// claimEndpointID also refuses the id of another team's deleted endpoint, whose decisions would
// come with it: they would count for the guards, and answer for the new team's events.
func (c *change) claimEndpointID(ctx context.Context, teamID, text string) (string, error) {
	parsed, err := uuid.Parse(text)
	id := parsed.String()
	if err != nil || len(text) != len(id) {
		return "", models.Invalid("id", "must be a UUID")
	}
	owner, err := c.db.EndpointLedgerTeam(ctx, id)
	if err != nil {
		return "", err
	}
	_, err = c.db.Endpoint(ctx, id)
	switch {
	case err == nil || (owner != "" && owner != teamID):
		return "", taken("id", "this endpoint id is taken")
	case errors.Is(err, store.ErrNotFound):
		return id, nil
	}
	return "", err
}

// UpdateEndpoint changes an endpoint's settings.
func (s *Service) UpdateEndpoint(ctx context.Context, actor Actor, teamID, id string, p Patch[models.EndpointSpec]) (Endpoint, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (Endpoint, error) {
		e, err := c.endpoint(ctx, teamID, id)
		if err != nil {
			return Endpoint{}, err
		}
		spec, err := readEndpointChange(p, e.EndpointSpec)
		if err != nil {
			return Endpoint{}, err
		}
		return c.updateEndpoint(ctx, e, spec)
	})
}

func (c *change) updateEndpoint(ctx context.Context, e models.Endpoint, spec models.EndpointSpec) (Endpoint, error) {
	newScheme := spec.Scheme != e.Scheme
	verifier, err := c.configure(ctx, &e, spec)
	if err != nil {
		return Endpoint{}, err
	}
	if newScheme {
		current, err := c.svc.keys.Open(e.SealedSecret, e.SealContext())
		if err != nil {
			return Endpoint{}, err
		}
		if err := verifier.CheckSecret(current); err != nil {
			return Endpoint{}, models.Invalid("scheme", "does not fit the stored secret, so rotate that first: %v", err)
		}
	}
	if err := c.keepAutomationsValid(ctx, e); err != nil {
		return Endpoint{}, err
	}
	if err := c.db.UpdateEndpoint(ctx, &e); err != nil {
		return Endpoint{}, err
	}
	return c.svc.showEndpoint(e), c.audit(ctx, actionUpdate, aboutEndpoint(e))
}

// RotateSecret gives an endpoint a new secret. The one it replaces verifies for another day.
func (s *Service) RotateSecret(ctx context.Context, actor Actor, teamID, id string, p Patch[SecretInput]) (Endpoint, error) {
	return inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (Endpoint, error) {
		e, err := c.endpoint(ctx, teamID, id)
		if err != nil {
			return Endpoint{}, err
		}
		in, err := p.decode()
		if err != nil {
			return Endpoint{}, err
		}
		return c.rotateSecret(ctx, e, in)
	})
}

func (c *change) rotateSecret(ctx context.Context, e models.Endpoint, in SecretInput) (Endpoint, error) {
	verifier, err := signature.New(e.Config)
	if err != nil {
		return Endpoint{}, err
	}
	e.SealedPrevious, e.PreviousUntil = e.SealedSecret, new(c.now.Add(models.RotationGrace))
	shown, err := c.setSecret(&e, verifier, in)
	if err != nil {
		return Endpoint{}, err
	}
	if err := c.db.UpdateEndpoint(ctx, &e); err != nil {
		return Endpoint{}, err
	}
	return shown, c.audit(ctx, actionRotate, aboutEndpoint(e))
}

// setSecret seals the supplied secret or a new one into e. Only a new one is in the result.
func (c *change) setSecret(e *models.Endpoint, verifier *signature.Verifier, in SecretInput) (Endpoint, error) {
	var generated string
	if in.Secret == nil {
		generated = verifier.NewSecret()
		in.Secret = &generated
	}
	if err := verifier.CheckSecret(*in.Secret); err != nil {
		return Endpoint{}, models.Invalid("secret", "%v", err)
	}
	e.SealedSecret, e.SecretLast4 = c.svc.keys.Seal(*in.Secret, e.SealContext()), secret.Last4(*in.Secret)
	shown := c.svc.showEndpoint(*e)
	shown.Secret = generated
	return shown, nil
}

// DeleteEndpoint removes an endpoint that no automation reacts to. Its decisions stay.
func (s *Service) DeleteEndpoint(ctx context.Context, actor Actor, teamID, id string) error {
	return errorOf(inTeam(ctx, s, actor, teamID, levelLead, func(c *change, _ models.Team) (nothing, error) {
		e, err := c.endpoint(ctx, teamID, id)
		if err != nil {
			return nothing{}, err
		}
		return nothing{}, c.deleteEndpoint(ctx, e)
	}))
}

func (c *change) deleteEndpoint(ctx context.Context, e models.Endpoint) error {
	automations, err := c.db.EndpointAutomations(ctx, e.ID)
	if err != nil {
		return err
	}
	if len(automations) > 0 {
		return models.Errorf(models.CodeEndpointInUse, "the automation %q reacts to this endpoint: delete or move it first", automations[0].Name)
	}
	if err := c.db.DeleteEndpoint(ctx, e.ID); err != nil {
		return err
	}
	return c.audit(ctx, actionDelete, aboutEndpoint(e))
}

func aboutEndpoint(e models.Endpoint) subject { return subject{entityEndpoint, e.ID, e.TeamID, e} }
