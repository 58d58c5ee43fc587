package backtest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/backtest"
	"sluice/internal/rules"
	"sluice/models"
)

var origin = time.Date(2030, time.March, 10, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return origin.Add(time.Duration(n) * time.Minute) }

// ruleOf lays JSON settings over an automation that selects the type alert.
func ruleOf(t require.TestingT, id, settings string) *rules.Rule {
	a := models.Automation{Row: models.Row{ID: id}, AutomationSpec: models.DefaultAutomation()}
	a.Name, a.WhileRunning, a.Filters.EventTypes = id, models.WhileSuppress, []string{"alert"}
	require.NoError(t, json.Unmarshal([]byte("{"+settings+"}"), &a))
	rule, err := rules.Compile(a, nil)
	require.NoError(t, err)
	return rule
}

// setupOf has the draft replace the automation "mine", which mapped /level and had no limits.
func setupOf(t require.TestingT, settings string) backtest.Setup {
	template, err := rules.CompileTemplate(models.Template{TemplateSpec: models.TemplateSpec{
		Active: true, CostPerRunCents: 10, InputSchema: json.RawMessage(`{"properties":{"level":{"enum":["low"]}}}`),
	}})
	require.NoError(t, err)
	draft := ruleOf(t, "mine", settings)
	return backtest.Setup{
		Launch: rules.Launch{Rule: draft, Template: template},
		Rules:  []*rules.Rule{draft},
		Saved:  map[string]*models.AutomationSpec{"mine": &ruleOf(t, "mine", `"filters":{"fields":{"level":"/level"}}`).AutomationSpec},
		Since:  origin, Now: minute(100_000),
	}
}

// row describes a recorded decision. By default it is an alert that "mine" started a run for.
type row struct {
	at             int
	subject, scope string
	by, eventType  string
	was            models.Outcome
	// waited and lasted are in minutes. A run that lasted -1 is still open.
	waited, lasted int
	level          string
	change         func(*models.Decision)
}

func decisionsOf(rows []row) []models.Decision {
	decisions := make([]models.Decision, len(rows))
	for i, r := range rows {
		id := fmt.Sprintf("%06d", i)
		d := models.Decision{
			Row:          models.Row{Seq: int64(i + 1), ID: id, CreatedAt: minute(r.at)},
			AutomationID: cmp.Or(r.by, "mine"), Action: models.ActionStart, EventID: id, TicketID: id, Attempt: 1,
			SubjectKey: cmp.Or(r.subject, id), ScopeKey: cmp.Or(r.scope, "scope"), Outcome: cmp.Or(r.was, models.Started),
			Facts: models.Facts{Type: cmp.Or(r.eventType, "alert")},
		}
		if r.level != "" {
			d.Facts.Fields = map[string]models.Value{"level": {Kind: models.Text, Text: r.level}}
		}
		if r.eventType == "resolved" {
			d.Action = models.ActionCancel
		}
		if d.Outcome == models.Started {
			d.StartedAt, d.CostCents = new(minute(r.at+r.waited)), 10
			if r.lasted >= 0 {
				d.EndedAt = new(minute(r.at + r.waited + r.lasted))
			}
		}
		if r.change != nil {
			r.change(&d)
		}
		decisions[i] = d
	}
	return decisions
}

func run(t require.TestingT, setup backtest.Setup, decisions []models.Decision) backtest.Result {
	result, err := backtest.Run(setup, func(yield func(models.Decision, error) bool) {
		for d := range slices.Values(decisions) {
			if !yield(d, nil) {
				return
			}
		}
	})
	require.NoError(t, err)
	return result
}

// changesOf maps the index of each changed row to what it would become.
func changesOf(t require.TestingT, result backtest.Result) map[int]models.Outcome {
	changes := map[int]models.Outcome{}
	for _, c := range result.Changes {
		var index int
		_, err := fmt.Sscanf(c.DecisionID, "%d", &index)
		require.NoError(t, err)
		require.NotEmpty(t, c.Reason)
		changes[index] = c.Would
	}
	return changes
}
