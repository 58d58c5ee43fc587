package manage

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"sluice/internal/event"
	"sluice/internal/presets"
	"sluice/internal/rules"
	"sluice/internal/store"
	"sluice/models"
	"sluice/signature"
)

// readNewEndpoint lays a request over its preset, or over the defaults.
func readNewEndpoint(p Patch[EndpointInput]) (EndpointInput, error) {
	sent, err := p.fields()
	if err != nil {
		return EndpointInput{}, err
	}
	base, err := startingPoint(sent)
	if err != nil {
		return EndpointInput{}, err
	}
	in, err := merge(EndpointInput{EndpointSpec: base}, sent)
	in.Preset = sent.text("preset")
	return in, err
}

func startingPoint(sent fields) (models.EndpointSpec, error) {
	switch {
	case sent.text("preset") != "":
		return presetSettings(sent.text("preset"))
	case sent.text("format") == string(models.FormatCloudEvents):
		return presetSettings("cloudevents")
	case sent.has("typePointer") || sent.has("splitPointer") && !sent.null("splitPointer"):
		// The body has a shape of its own, in which /id may mean anything. Unset is the safe reading.
		return models.DefaultEndpoint(), nil
	}
	return presetSettings("autoswe")
}

func presetSettings(name string) (models.EndpointSpec, error) {
	preset, ok := presets.Find(name)
	if !ok {
		return models.EndpointSpec{}, models.Invalid("preset", "is not one of the presets")
	}
	return preset.Endpoint, nil
}

// readEndpointChange lays a request over an endpoint's settings, or over another preset if it names one.
func readEndpointChange(p Patch[models.EndpointSpec], current models.EndpointSpec) (models.EndpointSpec, error) {
	sent, err := p.fields()
	if err != nil {
		return current, err
	}
	if sent.has("secret") {
		return current, models.Invalid("secret", "is changed only by rotating it")
	}
	base := current
	if name := sent.text("preset"); name != "" && name != current.Preset {
		if base, err = presetSettings(name); err != nil {
			return current, err
		}
		base.Name, base.Enabled, base.Hook = current.Name, current.Enabled, current.Hook
	}
	return merge(base, sent)
}

// configure checks spec and gives it to e. A hook without an id keeps the one e has, or gets a new one.
func (c *change) configure(ctx context.Context, e *models.Endpoint, spec models.EndpointSpec) (*signature.Verifier, error) {
	if spec.Hook != nil && spec.Hook.HookID == "" {
		spec.Hook = &models.Hook{FlowName: spec.Hook.FlowName, HookID: uuid.NewString()}
		if e.Hook != nil {
			spec.Hook.HookID = e.Hook.HookID
		}
	}
	_, readerErr := event.NewReader(spec)
	if err := allProblems(readerErr, checkHook(spec)); err != nil {
		return nil, err
	}
	if spec.Hook != nil {
		holder, err := c.db.EndpointByHook(ctx, *spec.Hook)
		if err == nil && holder.ID != e.ID {
			return nil, taken("hook", "another endpoint has this flowName and hookId")
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	e.EndpointSpec = spec
	return signature.New(spec.Config)
}

func checkHook(spec models.EndpointSpec) error {
	if spec.Hook == nil {
		return nil
	}
	problems := models.Problems{}
	for field, segment := range map[string]string{"hook.flowName": spec.Hook.FlowName, "hook.hookId": spec.Hook.HookID} {
		// A client takes dot segments out of a URL before it sends it.
		if segment == "." || segment == ".." || strings.ContainsFunc(segment, unicode.IsControl) {
			problems.Addf(field, "cannot be '.' or '..', or contain control characters")
		}
	}
	if spec.MaxBodyBytes > models.MaxHookBodyBytes {
		problems.Addf("maxBodyBytes", "can be at most %d on an endpoint with a hook", models.MaxHookBodyBytes)
	}
	return problems.Err()
}

// keepAutomationsValid refuses settings under which an automation would read a header that the
// scheme no longer vouches for.
func (c *change) keepAutomationsValid(ctx context.Context, e models.Endpoint) error {
	reader, err := event.NewReader(e.EndpointSpec)
	if err != nil {
		return err
	}
	automations, err := c.db.EndpointAutomations(ctx, e.ID)
	for _, a := range automations {
		if _, err := rules.Compile(a, reader); err != nil {
			return models.Invalid("scheme", "would break the automation %q: %v", a.Name, err)
		}
	}
	return err
}
