package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/catalog"
	"sluice/internal/rules"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

func openStore(t *testing.T, db testdb.Target) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: db.URL, Dir: db.Dir})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// world is one team on a real database. The test plays the clock and the runs; package e2e has real ones.
type world struct {
	*Ledger
	t   require.TestingT
	ctx context.Context

	org      models.Organization
	team     models.Team
	template models.Template
	endpoint models.Endpoint

	mu    sync.Mutex
	clock time.Time
	over  map[string]models.Observation
}

func newWorld(ctx context.Context, t require.TestingT, s *store.Store) *world {
	w := &world{t: t, ctx: ctx, over: map[string]models.Observation{}}
	// Well into a month to come, so that a budget's month does not turn by accident.
	w.clock = time.Date(time.Now().Year()+1, time.March, 3, 0, 0, 0, 0, time.UTC)
	w.Ledger = New(s, catalog.New(s, secret.NewKeyring(secret.NewKey())), w)
	w.now = func() time.Time { return w.advance(time.Microsecond) }

	w.org = models.Organization{Row: models.NewRow(w.clock), InboundEventsEnabled: new(true)}
	w.team = models.Team{Row: models.NewRow(w.clock), TeamSpec: models.TeamSpec{OrganizationID: w.org.ID, Active: true}}
	w.template = models.Template{Row: models.NewRow(w.clock), TemplateSpec: models.DefaultTemplate()}
	w.template.Kind, w.template.WorkflowType, w.template.TaskQueue = models.KindWorkflow, "Work", "work"
	w.change(func(tx *store.Store) {
		require.NoError(t, tx.CreateOrganization(ctx, &w.org))
		require.NoError(t, tx.CreateTeam(ctx, &w.team))
		require.NoError(t, tx.CreateTemplate(ctx, &w.template))
	})
	w.endpoint = w.newEndpoint()
	return w
}

func (w *world) change(fn func(tx *store.Store)) {
	require.NoError(w.t, w.store.Change(w.ctx, func(tx *store.Store) error { fn(tx); return nil }))
	w.catalog.Invalidate()
}

func (w *world) newEndpoint() models.Endpoint {
	e := models.Endpoint{Row: models.NewRow(w.now()), TeamID: w.team.ID, EndpointSpec: models.DefaultEndpoint(), SealedSecret: []byte{0}}
	e.TypePointer, e.IDPointer = models.Pointers{"/type"}, models.Pointers{"/id"}
	e.SubjectPointer, e.ScopePointer = models.Pointers{"/subject"}, models.Pointers{"/scope"}
	w.change(func(tx *store.Store) { require.NoError(w.t, tx.CreateEndpoint(w.ctx, &e)) })
	return e
}

// automate adds an automation that takes the events of one type.
func (w *world) automate(eventType string, edit func(*models.AutomationSpec)) models.Automation {
	a := models.Automation{Row: models.NewRow(w.now()), TeamID: w.team.ID, AutomationSpec: models.DefaultAutomation()}
	a.Filters = models.Filters{EndpointID: w.endpoint.ID, EventTypes: []string{eventType}}
	a.TemplateID, a.WhileRunning = &w.template.ID, models.WhileSuppress
	edit(&a.AutomationSpec)
	if a.Action != models.ActionStart {
		a.TemplateID = nil
	}
	w.change(func(tx *store.Store) { require.NoError(w.t, tx.CreateAutomation(w.ctx, &a)) })
	return a
}

func (w *world) price(capCents *int64, costCents int64) {
	w.org.MonthlyBudgetCents, w.template.CostPerRunCents = capCents, costCents
	w.change(func(tx *store.Store) {
		require.NoError(w.t, tx.UpdateOrganization(w.ctx, &w.org))
		require.NoError(w.t, tx.UpdateTemplate(w.ctx, &w.template))
	})
}

func (w *world) advance(by time.Duration) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clock = w.clock.Add(by)
	return w.clock
}

func (w *world) Observe(_ context.Context, run models.Decision) (models.Observation, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if seen, ok := w.over[run.ID]; ok {
		return seen, nil
	}
	return models.Observation{Status: models.StatusRunning}, nil
}

// end ends a run without telling the ledger, as Temporal does.
func (w *world) end(id string, status models.RunStatus, costCents *int64) {
	at := w.now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, over := w.over[id]; !over {
		w.over[id] = models.Observation{Status: status, EndedAt: at, CostCents: costCents}
	}
}

// row reads and selects an event as the receiver does.
func (w *world) row(endpointID, eventType, id, subject, scope string) models.Decision {
	route, err := w.catalog.Route(w.ctx, endpointID)
	require.NoError(w.t, err)
	body, err := json.Marshal(map[string]string{"type": eventType, "id": id, "subject": subject, "scope": scope})
	require.NoError(w.t, err)
	batch, err := route.Reader.Read(http.Header{}, body, "")
	require.NoError(w.t, err)
	selection := rules.Select(route.Rules, batch.Items[0].Event)
	require.NotNil(w.t, selection.Rule, "no automation takes %s", eventType)
	now := w.now()
	return models.Decision{
		Row: models.NewRow(now), TeamID: w.team.ID, EndpointID: endpointID, AutomationID: selection.Rule.ID, Action: selection.Rule.Action,
		EventID: id, TicketID: models.Ticket(endpointID, id), SubjectKey: subject, ScopeKey: selection.ScopeKey, Facts: selection.Facts,
		Outcome: models.Pending, Attempt: 1, DueAt: &now,
	}
}

// admit writes an event down without deciding it, and returns its live row's id.
func (w *world) admit(eventType, subject, scope string) string {
	standings, err := w.Admit([]models.Decision{w.row(w.endpoint.ID, eventType, fmt.Sprint(w.now().UnixMicro()), subject, scope)})
	require.NoError(w.t, err)
	return standings[0].ID
}

// post takes an event through its workflow.
func (w *world) post(eventType, subject, scope string) models.Decision {
	return w.work(w.admit(eventType, subject, scope))
}

// work does what the decision workflow does, with a Temporal that accepts everything.
func (w *world) work(id string) models.Decision {
	d, err := w.Decide(w.ctx, id)
	require.NoError(w.t, err)
	switch {
	case d.Outcome != models.Starting:
	case d.Action == models.ActionSignal:
		require.NoError(w.t, w.Signalled(w.ctx, d, true))
	default:
		require.NoError(w.t, w.Started(w.ctx, d))
	}
	return w.get(id)
}

func (w *world) get(id string) models.Decision {
	d, err := w.store.Decision(w.ctx, id)
	require.NoError(w.t, err)
	return d
}

// reconcile does what the reconciler does, until nothing is due. A run that is told to cancel does so at once.
func (w *world) reconcile() {
	for round := 0; ; round++ {
		require.Less(w.t, round, 200, "the reconciler never comes to rest")
		runs, err := w.store.RunsToWatch(w.ctx, w.now(), 1000)
		require.NoError(w.t, err)
		require.NoError(w.t, w.Watch(w.ctx, runs, func(_ context.Context, run models.Decision, _ time.Time) error {
			if run.CancelDue {
				w.end(run.ID, models.StatusCancelled, nil)
			}
			return nil
		}))
		due, err := w.store.Due(w.ctx, w.now(), 1000)
		require.NoError(w.t, err)
		for _, d := range due {
			w.work(d.ID)
		}
		if len(runs)+len(due) == 0 {
			return
		}
	}
}

// finish ends a run, and lets the two seconds pass within which a waiting event must start.
func (w *world) finish(id string) {
	w.end(id, models.StatusCompleted, nil)
	w.advance(2 * time.Second)
	w.reconcile()
}

// rows returns the team's decisions, oldest first.
func (w *world) rows() []models.Decision {
	page, err := w.store.Decisions(w.ctx, store.DecisionFilter{TeamID: w.team.ID}, store.Paging{Limit: store.MaxLimit, OldestFirst: true})
	require.NoError(w.t, err)
	return page.Items
}

func (w *world) spent() int64 {
	cents, err := w.store.Spent(w.ctx, w.org.ID, models.Month(w.now()))
	require.NoError(w.t, err)
	return cents
}

func allow(*store.Store, models.Decision, models.Decision) error { return nil }

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) { test(t, newWorld(t.Context(), t, openStore(t, db))) })
}
