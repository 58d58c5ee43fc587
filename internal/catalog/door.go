package catalog

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"sluice/models"
	"sluice/signature"
)

// Door is all that is read about an endpoint before a call to it is verified.
type Door struct {
	models.Endpoint
	verifier *signature.Verifier
	// secrets holds the current secret, then the replaced one if there is one.
	secrets []string
}

// Verify returns a signature.Refusal unless the call is the sender's.
func (d *Door) Verify(header http.Header, body []byte, now time.Time) error {
	secrets := d.secrets
	if d.PreviousUntil == nil || !now.Before(*d.PreviousUntil) {
		secrets = secrets[:1]
	}
	return d.verifier.Verify(header, body, now, secrets...)
}

// Door returns an endpoint's Door, or nil when there is no such endpoint.
func (c *Catalog) Door(ctx context.Context, id string) (*Door, error) {
	if !couldName(id) {
		return nil, nil
	}
	return c.door(ctx, id, func(ctx context.Context) (models.Endpoint, error) { return c.store.Endpoint(ctx, id) })
}

// HookDoor returns the Door of the endpoint that has the hook, or nil.
func (c *Catalog) HookDoor(ctx context.Context, hook models.Hook) (*Door, error) {
	if !couldName(hook.FlowName) || !couldName(hook.HookID) {
		return nil, nil
	}
	return c.door(ctx, hook.Key(), func(ctx context.Context) (models.Endpoint, error) { return c.store.EndpointByHook(ctx, hook) })
}

// couldName reports whether a path segment could name anything. Other text is kept from the database and the cache.
func couldName(segment string) bool {
	return len(segment) <= 800 && utf8.ValidString(segment) && !strings.ContainsFunc(segment, unicode.IsControl)
}

func (c *Catalog) door(ctx context.Context, key string, find func(context.Context) (models.Endpoint, error)) (*Door, error) {
	version, err := c.version(ctx)
	if err != nil {
		return nil, err
	}
	return c.doors.get(ctx, key, version, func(ctx context.Context) (*Door, error) {
		endpoint, err := find(ctx)
		if err != nil {
			return nil, err
		}
		return c.openDoor(endpoint)
	})
}

func (c *Catalog) openDoor(endpoint models.Endpoint) (*Door, error) {
	verifier, err := signature.New(endpoint.Config)
	if err != nil {
		return nil, fmt.Errorf("endpoint %s: %w", endpoint.ID, err)
	}
	sealed := [][]byte{endpoint.SealedSecret}
	if len(endpoint.SealedPrevious) > 0 {
		sealed = append(sealed, endpoint.SealedPrevious)
	}
	door := &Door{Endpoint: endpoint, verifier: verifier}
	for _, envelope := range sealed {
		plain, err := c.keyring.Open(envelope, endpoint.SealContext())
		if err != nil {
			return nil, fmt.Errorf("open the secret of endpoint %s: %w", endpoint.ID, err)
		}
		door.secrets = append(door.secrets, plain)
	}
	return door, nil
}
