// Package receive turns a sender's call into its answer: it verifies the call, reads its events,
// puts the selected ones on disk and waits a short time for their outcomes. The body goes no further than this package.
package receive

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/sync/semaphore"

	"sluice/internal/catalog"
	"sluice/internal/dispatch"
	"sluice/internal/ledger"
	"sluice/internal/metrics"
	"sluice/internal/tally"
	"sluice/internal/throttle"
	"sluice/models"
)

// Deps is what a Receiver works with.
type Deps struct {
	Catalog    *catalog.Catalog
	Ledger     *ledger.Ledger
	Dispatcher *dispatch.Dispatcher
	Tally      *tally.Tally
	// Metrics may be nil.
	Metrics *metrics.Metrics
	// Logger gets a line for every refused call, so it should come from throttle.Log.
	Logger *slog.Logger
	// RatePerMinute is per client address, for verified and for unverified calls each. 0 is no limit.
	RatePerMinute int
}

// Receiver is safe for concurrent use.
type Receiver struct {
	Deps
	unverifiedBytes *quota
	unverified      *throttle.Counter[netip.Addr]
	verified        *throttle.Counter[netip.Addr]
	byEndpoint      *throttle.Counter[string]
	room            *semaphore.Weighted
}

// New returns a Receiver.
func New(deps Deps) *Receiver {
	return &Receiver{
		Deps:            deps,
		unverifiedBytes: newQuota(),
		unverified:      throttle.New[netip.Addr](),
		verified:        throttle.New[netip.Addr](),
		byEndpoint:      throttle.New[string](),
		room:            semaphore.NewWeighted(roomPerProcess),
	}
}

// Call is one request, to the receiver by EndpointID or to the hook door by Hook.
type Call struct {
	EndpointID string
	Hook       *Hook
	Client     netip.Addr
	Header     http.Header
	Body       io.Reader
	// Length is the declared length of the body, or -1.
	Length int64
	// RequestID is called only for a call that is logged.
	RequestID func() string
}

// Hook is the hook door's address of an endpoint. TeamID is empty in the short spelling.
type Hook struct{ TeamID, FlowName, HookID string }

// Reply is a 2xx.
type Reply struct {
	Status int
	Answer Answer
}

// Answer says what became of an event, and never why.
type Answer struct {
	Accepted  bool           `json:"accepted,omitempty" doc:"Set by the hook door."`
	EventID   string         `json:"eventId,omitempty"`
	Outcome   models.Outcome `json:"outcome,omitempty"`
	Duplicate bool           `json:"duplicate,omitempty" doc:"The event was decided before."`
	Ignored   bool           `json:"ignored,omitempty" doc:"No automation selects the event."`
	Pending   bool           `json:"pending,omitempty" doc:"The event is on disk and will be decided."`
	Events    []Answer       `json:"events,omitzero" doc:"One answer for each item of a split body."`
	Error     *models.Error  `json:"error,omitempty" doc:"Why an item of a split body could not be read or started."`
	Challenge *string        `json:"challenge,omitempty" doc:"The echo of a handshake."`
}

// Receive answers a call. A *models.Error is for the sender; any other error is a fault.
func (r *Receiver) Receive(ctx context.Context, call Call) (Reply, error) {
	held := r.unverifiedBytes.open(throttle.Client(call.Client))
	defer held.close()
	door, body, err := r.admit(ctx, call, &held)
	if err == errOwnCall { //nolint:errorlint // It is never wrapped, and this is the hot path.
		return Reply{http.StatusAccepted, Answer{Accepted: call.Hook != nil, Ignored: true}}, nil
	}
	var reply Reply
	if err == nil {
		reply, err = r.answer(ctx, call, door, body, &held)
	}
	// A failed start is counted with its event.
	if code := models.CodeOf(err); err != nil && door != nil && code != models.CodeStartFailed {
		r.count(&door.Endpoint, models.ActivityAnswer, string(code), "")
	}
	return reply, err
}

// answer serves a verified call.
func (r *Receiver) answer(ctx context.Context, call Call, door *catalog.Door, body []byte, held *holding) (Reply, error) {
	deadline := time.Now().Add(time.Duration(door.AnswerWithinMs) * time.Millisecond)
	route, err := r.Catalog.Route(ctx, door.ID)
	if err != nil {
		return Reply{}, err
	}
	if route == nil {
		return Reply{}, notFound(call)
	}
	if closed := route.Closed(); closed != nil {
		return Reply{}, closed
	}
	room, err := r.reserve(ctx, &door.EndpointSpec, call.Header, len(body))
	if err != nil {
		return Reply{}, err
	}
	defer room.release()
	// Only now, or the bodies that wait for room would be counted nowhere.
	held.close()
	defaultType := ""
	if call.Hook != nil {
		defaultType = call.Hook.FlowName
	}
	batch, err := route.Reader.Read(call.Header, body, defaultType)
	if err != nil {
		return Reply{}, err
	}
	if batch.Handshake {
		r.count(&door.Endpoint, models.ActivityAnswer, "handshake", "")
		return Reply{http.StatusOK, Answer{Challenge: new(batch.Challenge)}}, nil
	}
	room.fit(len(batch.Items))
	answers, err := r.decide(ctx, route, batch.Items, deadline, room.release)
	if err != nil {
		return Reply{}, err
	}
	answer := Answer{Events: answers}
	if !batch.Split {
		answer = answers[0]
	}
	answer.Accepted = call.Hook != nil
	return Reply{route.Endpoint.SuccessStatus, answer}, nil
}

func (r *Receiver) count(endpoint *models.Endpoint, kind models.ActivityKind, label, detail string) {
	r.Tally.Add(tally.Source{TeamID: endpoint.TeamID, EndpointID: endpoint.ID}, time.Now(), kind, label, detail)
}
