package receive

import (
	"context"
	"time"

	"sluice/internal/catalog"
	"sluice/internal/dispatch"
	"sluice/internal/event"
	"sluice/internal/rules"
	"sluice/models"
)

// headStart is how long the reconciler leaves a new row to the call that wrote it.
const headStart = time.Second

var errStartFailed = models.Errorf(models.CodeStartFailed, "the event's run could not be started: send the event again")

// delivery is an event of this call that has, or is to get, an unfinished row.
type delivery struct {
	answer *Answer
	row    models.Decision
	// standing is the ticket's live row. Unless its id is row's, another delivery wrote it and this one joins it.
	standing models.Standing
}

// decide answers each item of a verified call. It calls recorded once the body is needed no more.
func (r *Receiver) decide(ctx context.Context, route *catalog.Route, items []event.Item, deadline time.Time, recorded func()) ([]Answer, error) {
	answers := make([]Answer, len(items))
	deliveries, err := r.sift(route, items, answers)
	if err == nil && len(deliveries) > 0 {
		// From here the work is the event's and no longer the sender's, who may hang up.
		ctx = context.WithoutCancel(ctx)
		if err = r.record(ctx, deliveries); err == nil {
			recorded()
			r.settle(ctx, route, deliveries, deadline)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, answer := range answers {
		r.count(&route.Endpoint, models.ActivityAnswer, answer.Label(), "")
		r.Metrics.Answer(answer.Label())
		if answer.Error == errStartFailed {
			err = errStartFailed
		}
	}
	return answers, err
}

// sift answers the items that are unreadable, decided before or selected by nothing, and returns the rest.
func (r *Receiver) sift(route *catalog.Route, items []event.Item, answers []Answer) ([]delivery, error) {
	tickets := make([]string, len(items))
	for i, item := range items {
		if item.Err == nil {
			tickets[i] = models.Ticket(route.Endpoint.ID, item.Event.ID.Key)
		}
	}
	standings, err := r.Ledger.LookUp(tickets)
	if err != nil {
		return nil, err
	}
	var deliveries []delivery
	for i, item := range items {
		answer, standing := &answers[i], standings[i]
		if answer.Error = item.Err; item.Err != nil {
			continue
		}
		answer.EventID = item.Event.ID.Key
		known := standing.ID != "" && !standing.Open()
		if known && standing.Outcome.Answerable() {
			answer.Duplicate = true
			continue
		}
		selection := rules.Select(route.Rules, item.Event)
		if selection.Rule == nil && !known {
			answer.Ignored = true
			r.count(&route.Endpoint, models.ActivityIgnored, item.Event.Type, ruledOutBy(selection))
			continue
		}
		deliveries = append(deliveries, delivery{answer, pendingRow(route, item.Event, tickets[i], selection), standing})
	}
	return deliveries, nil
}

func ruledOutBy(selection rules.Selection) string {
	if selection.Mismatch == nil {
		return "No automation is switched on for this endpoint."
	}
	return selection.Mismatch.Filter()
}

func pendingRow(route *catalog.Route, ev *event.Event, ticket string, selection rules.Selection) models.Decision {
	now := models.Now()
	row := models.Decision{
		Row: models.NewRow(now), TeamID: route.Team.ID, EndpointID: route.Endpoint.ID,
		EventID: ev.ID.Key, TicketID: ticket, SubjectKey: ev.Subject.Key, ScopeKey: selection.ScopeKey, Facts: selection.Facts,
		Outcome: models.Pending, Attempt: 1, DueAt: &now,
	}
	if selection.Rule != nil {
		row.AutomationID, row.Action = selection.Rule.ID, selection.Rule.Action
	}
	if route.Endpoint.AnswerWithinMs > 0 {
		row.DueAt = new(now.Add(headStart))
	}
	return row
}

// record puts the deliveries on disk in order, and gives each its standing. New events go in one write.
func (r *Receiver) record(ctx context.Context, deliveries []delivery) error {
	var fresh []*delivery
	var rows []models.Decision
	for i := range deliveries {
		switch d := &deliveries[i]; {
		case d.standing.ID == "":
			fresh, rows = append(fresh, d), append(rows, d.row)
		case d.standing.Open():
			write, cancel := context.WithTimeout(ctx, 3*time.Second)
			standing, err := r.Ledger.Readmit(write, d.standing, d.row)
			cancel()
			if err != nil {
				return err
			}
			d.standing = standing
		}
	}
	if len(rows) == 0 {
		return nil
	}
	standings, err := r.Ledger.Admit(rows)
	for i, standing := range standings {
		fresh[i].standing = standing
	}
	return err
}

// settle answers the deliveries with whatever their rows have reached by the deadline.
func (r *Receiver) settle(ctx context.Context, route *catalog.Route, deliveries []delivery, deadline time.Time) {
	var waiting []delivery
	var rows []models.Decision
	for _, d := range deliveries {
		switch {
		case d.standing.Outcome.Answerable():
			d.conclude(dispatch.Result{Standing: d.standing})
		case route.Endpoint.AnswerWithinMs == 0:
			d.conclude(dispatch.Result{Waiting: true})
			r.Dispatcher.Nudge()
		default:
			live := d.row
			live.ID = d.standing.ID
			waiting, rows = append(waiting, d), append(rows, live)
		}
	}
	if len(rows) > 0 {
		for i, result := range r.Dispatcher.Settle(ctx, rows, deadline) {
			waiting[i].conclude(result)
		}
	}
}

// conclude gives the outcome to the delivery that wrote the row. Those that joined it share only a failure.
func (d delivery) conclude(result dispatch.Result) {
	switch {
	case result.Stalled || result.Refused:
		d.answer.Error = errStartFailed
	case result.Waiting:
		d.answer.Pending = true
	case d.standing.ID == d.row.ID || result.Open():
		d.answer.Outcome = result.Outcome
	default:
		d.answer.Duplicate = true
	}
}

// Label is one event's answer in a word, as activity counts and metrics name it.
func (a Answer) Label() string {
	switch {
	case a.Error != nil:
		return string(a.Error.Code)
	case a.Duplicate:
		return "duplicate"
	case a.Ignored:
		return "ignored"
	case a.Pending:
		return "pending"
	default:
		return string(a.Outcome)
	}
}
