package receive

import (
	"context"
	"errors"
	"net/http"
	"time"

	"sluice/internal/catalog"
	"sluice/internal/metrics"
	"sluice/models"
	"sluice/signature"
)

var deliveryHeader = http.CanonicalHeaderKey(models.DeliveryHeader)

// errOwnCall marks a call that Sluice itself made.
var errOwnCall = errors.New("the call is one of Sluice's own")

// Whatever was wrong, an unverified caller learns only this.
var (
	errNotFound    = models.Errorf(models.CodeEndpointNotFound, "there is no such endpoint")
	errUnverified  = models.Errorf(models.CodeSignatureInvalid, "the call's signature could not be verified")
	errHookRefused = models.Errorf(models.CodeHookRefused, "the call's signature could not be verified")
)

// admit returns the body of a call that is verified and within its limits. It returns the door whenever it found one.
func (r *Receiver) admit(ctx context.Context, call Call, held *holding) (*catalog.Door, []byte, error) {
	client := held.client
	door, lookupErr := r.find(ctx, call)
	body, err := held.read(call.Body, call.Length, readLimit(call, door))
	switch _, own := call.Header[deliveryHeader]; {
	case own && err == nil:
		door, err = nil, errOwnCall
	case lookupErr != nil:
		// The endpoint's limit is unknown, so no body is refused for its size.
		return nil, nil, lookupErr
	case err != nil:
	default:
		err = r.verify(ctx, call, door, body)
	}

	now := time.Now()
	var wait int
	var allowed bool
	switch {
	case err != nil:
		wait, allowed = r.unverified.Allow(client, r.RatePerMinute, now)
	case door.RatePerMinute != nil:
		wait, allowed = r.byEndpoint.Allow(door.ID, *door.RatePerMinute, now)
	default:
		wait, allowed = r.verified.Allow(client, r.RatePerMinute, now)
	}
	switch {
	case !allowed:
		return door, nil, &models.Error{Code: models.CodeRateLimited, Message: "too many calls this minute", RetryAfter: wait}
	case err == nil && len(body) > door.MaxBodyBytes:
		return door, nil, tooLarge(door.MaxBodyBytes)
	}
	return door, body, err
}

// find returns nil when the call names no endpoint.
func (r *Receiver) find(ctx context.Context, call Call) (*catalog.Door, error) {
	if call.Hook == nil {
		return r.Catalog.Door(ctx, call.EndpointID)
	}
	door, err := r.Catalog.HookDoor(ctx, models.Hook{FlowName: call.Hook.FlowName, HookID: call.Hook.HookID})
	if door != nil && call.Hook.TeamID != "" && call.Hook.TeamID != door.TeamID {
		return nil, nil
	}
	return door, err
}

// readLimit is the same for every flow at the hook door, so that a 413 there does not show which flows exist.
func readLimit(call Call, door *catalog.Door) int {
	switch {
	case call.Hook != nil:
		return models.MaxHookBodyBytes
	case door != nil:
		return door.MaxBodyBytes
	default:
		return models.DefaultMaxBodyBytes
	}
}

func (r *Receiver) verify(ctx context.Context, call Call, door *catalog.Door, body []byte) error {
	if door == nil {
		r.refused(ctx, call, "", metrics.UnknownEndpoint)
		return notFound(call)
	}
	refusal := door.Verify(call.Header, body, time.Now())
	if refusal == nil {
		return nil
	}
	cause, _ := errors.AsType[signature.Refusal](refusal)
	r.count(&door.Endpoint, models.ActivityRefusal, string(cause), "")
	r.refused(ctx, call, door.ID, cause)
	if call.Hook != nil {
		return errHookRefused
	}
	return errUnverified
}

func notFound(call Call) error {
	if call.Hook != nil {
		return errHookRefused
	}
	return errNotFound
}

func (r *Receiver) refused(ctx context.Context, call Call, endpointID string, reason signature.Refusal) {
	r.Metrics.Refusal(reason)
	r.Logger.WarnContext(ctx, "refused a call", "requestId", call.RequestID(), "endpoint", endpointID, "reason", string(reason), "client", call.Client)
}
