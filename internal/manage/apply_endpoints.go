package manage

import (
	"context"
	"crypto/subtle"
	"maps"
	"slices"
	"strings"

	"sluice/models"
)

// matchEndpointIDs returns, by entry, the endpoints that the manifest gives the id of. Those go by
// their id alone, so an entry can rename one.
func (a *applier) matchEndpointIDs(entries []entry) map[int]models.Endpoint {
	rest, identified := byID(a.before.Endpoints), map[int]models.Endpoint{}
	for _, e := range entries {
		if row, ok := rest[strings.ToLower(e.sent.text("id"))]; ok {
			identified[e.index] = row
			delete(rest, row.ID)
		}
	}
	a.names.endpoints = nameAll("endpoints", slices.Collect(maps.Values(rest)), endpointName)
	return identified
}

func (a *applier) applyEndpoint(ctx context.Context, e entry, identified map[int]models.Endpoint) error {
	in, err := readNewEndpoint(Patch[EndpointInput](e.sent.ordered(nil)))
	if err != nil {
		return err
	}
	was, found, err := a.names.endpoints.find("name", e.name)
	if err != nil {
		return err
	}
	if found && in.ID != "" {
		return models.Invalid("id", "is not that of the team's endpoint %q, which is %s", e.name, was.ID)
	}
	if !found {
		was, found = identified[e.index]
	}

	var now Endpoint
	edit := Edit{Action: EditCreate, Kind: "endpoint", Name: e.name}
	if found {
		edit.Action = EditUpdate
		now, edit.Fields, err = a.alignEndpoint(ctx, was, in)
	} else if now, err = a.createEndpoint(ctx, a.team, in); !a.in.DryRun {
		edit.URL, edit.Secret = now.URL, now.Secret
	}
	if err != nil {
		return err
	}
	a.names.endpoints.set(e.name, now.Endpoint)
	a.kept[now.ID] = true
	a.record(edit)
	return nil
}

// alignEndpoint makes an endpoint what in says, and returns the fields that this changed.
func (a *applier) alignEndpoint(ctx context.Context, was models.Endpoint, in EndpointInput) (Endpoint, []string, error) {
	wanted := was
	if _, err := a.configure(ctx, &wanted, in.EndpointSpec); err != nil {
		return Endpoint{}, nil, err
	}
	changed, err := differences(was.EndpointSpec, wanted.EndpointSpec)
	if err != nil {
		return Endpoint{}, nil, err
	}
	rotate, err := a.differs(in.Secret, was.SealedSecret, was.SealContext())
	if err != nil {
		return Endpoint{}, nil, err
	}
	now := Endpoint{Endpoint: was}
	// The secret goes first and under the new settings, since a new scheme may not fit the old secret.
	if rotate {
		if now, err = a.rotateSecret(ctx, wanted, in.SecretInput); err != nil {
			return now, nil, err
		}
	}
	if len(changed) > 0 {
		now, err = a.updateEndpoint(ctx, now.Endpoint, wanted.EndpointSpec)
	}
	if rotate {
		changed = append(changed, "secret")
	}
	return now, changed, err
}

// differs reports whether a secret is given and is not the sealed one.
func (a *applier) differs(given *string, sealed []byte, sealContext string) (bool, error) {
	if given == nil {
		return false, nil
	}
	stored, err := a.svc.keys.Open(sealed, sealContext)
	return subtle.ConstantTimeCompare([]byte(stored), []byte(*given)) == 0, err
}

func (a *applier) applySecret(ctx context.Context, e entry) error {
	was, found, err := a.names.secrets.find("name", e.name)
	if err != nil {
		return err
	}
	delete(e.sent, "name")
	edit := Edit{Action: EditUpdate, Kind: "secret", Name: e.name}
	switch {
	case len(e.sent) == 0 && found:
		a.record(edit)
		return nil
	case len(e.sent) == 0:
		return models.Invalid("value", "is required, since the team has no secret %s yet", e.name)
	}
	in, err := merge(SecretValue{}, e.sent)
	if err != nil {
		return err
	}
	write := true
	if !found {
		edit.Action = EditCreate
	} else if write, err = a.differs(&in.Value, was.Sealed, was.SealContext()); write {
		edit.Fields = []string{"value"}
	}
	if err == nil && write {
		_, err = a.setTeamSecret(ctx, a.team.ID, e.name, in)
	}
	a.record(edit)
	return err
}
