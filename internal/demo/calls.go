package demo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"sluice/internal/client"
	"sluice/internal/receive"
	"sluice/models"
)

// The answers that are not outcomes or error codes.
const (
	duplicate = "duplicate"
	ignored   = "ignored"
	pending   = "pending"
)

// call is one webhook call and the answer that it must get.
type call struct {
	endpoint, body string
	header         http.Header
	forged         bool
	want           string
}

// sent is what came of a call.
type sent struct {
	status  int
	body    string
	eventID string
}

func (d *Demo) send(ctx context.Context, c call) (sent, error) {
	sender := d.senders[c.endpoint]
	if c.forged {
		sender.Secret = "a guess at the secret"
	}
	response, err := sender.Send(ctx, []byte(c.body), c.header)
	if err != nil {
		return sent{}, err
	}
	var answer receive.Answer
	err = response.Decode(&answer)
	if len(answer.Events) == 1 {
		answer = answer.Events[0]
	}
	result := sent{response.Status, string(bytes.TrimSpace(response.Body)), answer.EventID}
	got := answer.Label()
	if err != nil {
		got = string(models.CodeOf(err))
	}
	switch got {
	case c.want:
		return result, nil
	case pending: // A busy machine answers before the decision is made.
		_, err := d.await(ctx, answer.EventID, c.want)
		return result, err
	default:
		return result, fmt.Errorf("%s answered %d %s, and not %s, to %s", c.endpoint, result.status, result.body, c.want, c.body)
	}
}

// sendAll returns the events' ids.
func (d *Demo) sendAll(ctx context.Context, calls ...call) ([]string, error) {
	ids := make([]string, len(calls))
	for i, c := range calls {
		result, err := d.send(ctx, c)
		if err != nil {
			return nil, err
		}
		ids[i] = result.eventID
	}
	return ids, nil
}

// await returns an event's decision once its outcome or its run's status is the one wanted.
func (d *Demo) await(ctx context.Context, eventID, want string) (models.Decision, error) {
	for {
		found, err := client.All[models.Decision](ctx, d.admin, d.team+"/decisions", url.Values{"eventId": {eventID}})
		if err != nil || len(found) != 1 {
			return models.Decision{}, fmt.Errorf("wait for the one decision on event %s to be %s: %w",
				eventID, want, cmp.Or(err, fmt.Errorf("there are %d", len(found))))
		}
		decision, err := client.Call[models.Decision](ctx, d.admin, http.MethodGet, d.team+"/decisions/"+found[0].ID, nil)
		switch {
		case err != nil || string(decision.Outcome) == want || string(decision.RunStatus) == want:
			return decision, err
		case decision.RunStatus.Ended() || decision.Outcome.Retryable():
			return decision, fmt.Errorf("event %s ended as %s %s, and not %s: %s", eventID, decision.Outcome, decision.RunStatus, want, decision.Reason)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
