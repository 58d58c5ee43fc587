package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/models"
)

const (
	pollEvery = time.Second
	// overlap covers a row that commits after one with a later time.
	overlap = 5 * time.Second
)

// follower prints each decision when it appears and again when it changes. A poll lists the recent rows and
// the open ones, so its cost does not depend on how long an open row has been waiting.
type follower struct {
	*session
	filter          manage.DecisionFilter
	automationNames map[string]string
	known           map[string]followed
	// newest is by the server's clock.
	newest time.Time
}

type followed struct {
	outcome   models.Outcome
	status    models.RunStatus
	createdAt time.Time
	shown     bool
}

func (f followed) open() bool {
	return !f.outcome.Answerable() || f.outcome == models.Queued || f.status != "" && !f.status.Ended()
}

func newFollower(s *session, filter manage.DecisionFilter, automationNames map[string]string) *follower {
	return &follower{session: s, filter: filter, automationNames: automationNames, known: map[string]followed{}}
}

// run ends without an error when it is interrupted, and outlasts a server's restart.
func (f *follower) run(ctx context.Context, limit uint) error {
	err := f.begin(ctx, limit)
	for away := false; err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollEvery):
		}
		rows, pollErr := f.poll(ctx)
		switch code := models.CodeOf(pollErr); {
		case pollErr == nil:
			err = f.showChanges(ctx, rows)
		case code != models.CodeInternal && code != models.CodeUnavailable:
			err = pollErr
		case !away && ctx.Err() == nil:
			f.Notef("Waiting for the server: %s\n", pollErr.Error())
		}
		away = pollErr != nil
	}
	return err
}

// begin notes where things stand, and only then shows the latest rows, so that nothing falls between the two.
func (f *follower) begin(ctx context.Context, limit uint) error {
	last, err := f.latest(ctx, f.anyState(), 1)
	if err != nil {
		return err
	}
	if len(last) > 0 {
		f.newest = last[0].CreatedAt
	}
	rows, err := f.poll(ctx)
	if err != nil {
		return err
	}
	for _, d := range rows {
		f.note(d, false)
	}
	if rows, err = f.latest(ctx, f.filter, limit); err != nil {
		return err
	}
	if !f.asJSON {
		f.printRow(decisionHeader)
	}
	for _, d := range rows {
		if err := f.show(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// anyState leaves the outcome and the status to wanted, since a row can come to have them later.
func (f *follower) anyState() manage.DecisionFilter {
	filter := f.filter
	filter.Outcome, filter.RunStatus = "", ""
	return filter
}

func (f *follower) wanted(d models.Decision) bool {
	return (f.filter.Outcome == "" || slices.Contains(strings.Split(f.filter.Outcome, ","), string(d.Outcome))) &&
		(f.filter.RunStatus == "" || f.filter.RunStatus == d.RunStatus)
}

// poll returns the rows that may have changed, oldest first.
func (f *follower) poll(ctx context.Context) ([]models.Decision, error) {
	recent, waiting := f.anyState(), f.anyState()
	if since := f.newest.Add(-overlap); since.After(recent.Since) {
		recent.Since = since
	}
	waiting.Outcome = string(models.Pending + "," + models.Queued + "," + models.Starting)
	filters := []manage.DecisionFilter{recent, waiting}
	for _, status := range slices.DeleteFunc(models.RunStatuses(), models.RunStatus.Ended) {
		running := f.anyState()
		running.RunStatus = status
		filters = append(filters, running)
	}

	rows := map[string]models.Decision{}
	for _, filter := range filters {
		for d, err := range client.Each[models.Decision](ctx, f.api, f.path("/decisions"), queryOf(filter)) {
			if err != nil {
				return nil, err
			}
			rows[d.ID] = d
		}
	}
	for id, was := range f.known {
		switch _, listed := rows[id]; {
		case listed:
		case was.open():
			d, err := get[models.Decision](ctx, f.session, decisionPath(id))
			if err != nil {
				return nil, err
			}
			rows[id] = d
		case was.createdAt.Before(recent.Since):
			delete(f.known, id)
		}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b models.Decision) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	}), nil
}

func (f *follower) showChanges(ctx context.Context, rows []models.Decision) error {
	for _, d := range rows {
		switch was := f.known[d.ID]; {
		case was.outcome == d.Outcome && was.status == d.RunStatus:
		case !was.shown && !f.wanted(d):
			f.note(d, false)
		default:
			if err := f.show(ctx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *follower) note(d models.Decision, shown bool) {
	f.known[d.ID] = followed{d.Outcome, d.RunStatus, d.CreatedAt, shown}
	if d.CreatedAt.After(f.newest) {
		f.newest = d.CreatedAt
	}
}

func (f *follower) show(ctx context.Context, d models.Decision) error {
	f.note(d, true)
	if f.asJSON {
		return f.JSON(d)
	}
	if _, asked := f.automationNames[d.AutomationID]; !asked {
		// It is new since the start, or deleted. Either way the row is worth showing.
		a, _ := get[models.Automation](ctx, f.session, "/automations/"+d.AutomationID)
		f.automationNames[d.AutomationID] = a.Name
	}
	f.printRow(decisionRow(d, f.automationNames))
	return nil
}

// printRow has fixed widths, since the rows to come cannot be measured.
func (f *follower) printRow(cells []string) {
	args := make([]any, len(cells))
	for i, cell := range cells {
		args[i] = cmp.Or(cell, "-")
	}
	f.Printf("%-19s  %-36s  %-23s  %-17s  %-24s  %-16s  %s\n", args...)
}
