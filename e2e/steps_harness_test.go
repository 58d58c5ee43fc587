package e2e

import (
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/libtnb/sqlite"
	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

// callee is a server that http steps call.
type callee struct {
	*httptest.Server
	mu  sync.Mutex
	got []calleeCall
}

type calleeCall struct {
	*http.Request
	body string
	at   time.Time
	// n counts from 1.
	n int
}

// newCallee answers 200 with no body, unless answer is set.
func newCallee(t *testing.T, answer func(http.ResponseWriter, calleeCall)) *callee {
	t.Helper()
	c := &callee{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		got := calleeCall{Request: r, body: string(body), at: time.Now(), n: len(c.got) + 1}
		c.got = append(c.got, got)
		c.mu.Unlock()
		if answer != nil {
			answer(w, got)
		}
	}))
	t.Cleanup(c.Close)
	return c
}

func (c *callee) calls() []calleeCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.got)
}

// steps reads a list of steps in which SERVER stands for the callee's address.
func (c *callee) steps(list string) object {
	return stepsKind(strings.ReplaceAll(list, "SERVER", c.URL))
}

func stepsKind(list string) object { return object{"kind": "steps", "steps": json.RawMessage(list)} }

// launchTemplate starts a run of a new template, whose inputs "msg" and "n" are mapped from the event.
// The fields of automation and event may be nil.
func (a *app) launchTemplate(template, automation, event object) models.Decision {
	a.t.Helper()
	schema := object{"type": "object", "properties": object{"msg": object{"type": "string"}, "n": object{"type": "number"}}}
	id := a.template(with(object{"name": "Template " + uuid.NewString()[:8], "inputSchema": schema}, template))
	events := a.endpoint(object{"name": "Events " + id[:8]})
	events.automate(object{"fields": object{"msg": "/msg", "n": "/n"}}, with(object{"name": "Automation " + id[:8], "templateId": id}, automation))
	return events.decide(with(object{"type": "alert.fired", "id": "a-1", "subject": "db-1"}, event), models.Started)
}

// whyRunFailed waits for a run to fail, and returns Temporal's account of it.
func (a *app) whyRunFailed(d models.Decision) string {
	a.t.Helper()
	a.awaitStatus(d.ID, models.StatusFailed)
	err := a.temporal.GetWorkflow(a.t.Context(), d.WorkflowID, "").Get(a.t.Context(), nil)
	require.Error(a.t, err)
	return err.Error()
}

func (a *app) putTeamSecret(name, value string) {
	a.t.Helper()
	call[object](a, http.MethodPut, a.team("/secrets/"+name), object{"value": value})
}

func (a *app) runActionPath(d models.Decision, action string) string {
	return a.team("/decisions/" + d.ID + "/run/" + action)
}

// awaitActivities waits until a run has scheduled n activities of a type.
func (a *app) awaitActivities(d models.Decision, activityType string, n int) {
	a.t.Helper()
	eventually(a.t, activityType, func() bool {
		scheduled := 0
		for _, event := range a.history(d.WorkflowID) {
			if event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() == activityType {
				scheduled++
			}
		}
		return scheduled >= n
	})
}

// requireUnrecorded looks for texts in the histories of a decision's two workflows, the log and every table.
func (a *app) requireUnrecorded(d models.Decision, texts ...string) {
	a.t.Helper()
	var histories strings.Builder
	for _, event := range slices.Concat(a.history(d.TicketID), a.history(d.WorkflowID)) {
		// The wire form has payloads as they are, where JSON would have them in base64.
		wire, err := event.Marshal()
		require.NoError(a.t, err)
		histories.Write(wire)
	}
	tables := dumpLedgerTables(a.t, a.db)
	require.Contains(a.t, histories.String(), `"ticketId":"`+d.TicketID, "the search must be able to find things")
	require.Contains(a.t, tables, d.WorkflowID, "the search must be able to find things")
	for _, text := range texts {
		for place, content := range map[string]string{"a history": histories.String(), "the log": a.log.String(), "a table": tables} {
			require.NotContains(a.t, content, text, "it is in %s", place)
		}
	}
}

func dumpLedgerTables(t *testing.T, target testdb.Target) string {
	t.Helper()
	driver, source, listTables := "pgx", target.URL, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
	if target.URL == "" {
		driver, source = sqlite.DriverName, "file:"+filepath.Join(target.Dir, store.SQLiteFile)+"?_pragma=busy_timeout(10000)"
		listTables = "SELECT name FROM sqlite_schema WHERE type = 'table'"
	}
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	defer db.Close()

	cells := func(query string) (all []string) {
		rows, err := db.QueryContext(t.Context(), query)
		require.NoError(t, err)
		defer rows.Close()
		columns, err := rows.Columns()
		require.NoError(t, err)
		for rows.Next() {
			row := make([]any, len(columns))
			for i := range row {
				row[i] = new(sql.NullString)
			}
			require.NoError(t, rows.Scan(row...))
			for _, cell := range row {
				all = append(all, cell.(*sql.NullString).String)
			}
		}
		require.NoError(t, rows.Err())
		return all
	}
	var dump []string
	for _, table := range cells(listTables) {
		dump = append(dump, cells("SELECT * FROM "+table)...)
	}
	return strings.Join(dump, "\n")
}
