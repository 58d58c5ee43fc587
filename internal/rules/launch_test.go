package rules_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/rules"
	"sluice/models"
)

// launchOf prepares a run of deploySchema on a repository, for an event with these further members.
func launchOf(t *testing.T, members string) rules.Launch {
	t.Helper()
	selection := selectOne(t,
		`"targetConnectionId":"repo-1","inputs":{"service":"svc-a"},"filters":{"fields":{"level":"/level","count":"/count","note":"/note"}}`,
		`{"type":"t","id":"i",`+members+`}`)
	return rules.Launch{
		Rule:         selection.Rule,
		Facts:        selection.Facts,
		Template:     templateOf(t, deploySchema),
		Team:         models.Team{Row: models.Row{ID: "team-1"}, TeamSpec: models.TeamSpec{TemporalNamespace: "ns"}},
		EndpointName: "Alerts",
		TicketID:     "evt-1",
		Connection: &models.Connection{Row: models.Row{ID: "repo-1"}, TeamID: "team-1", ConnectionSpec: models.ConnectionSpec{
			Name: "web", URL: "https://git.example.com/web", DefaultBranch: "main", Active: true,
		}},
	}
}

func argumentOf(t *testing.T, l rules.Launch) models.Inputs {
	t.Helper()
	plan, err := l.Plan()
	require.NoError(t, err)
	var argument models.Inputs
	require.NoError(t, json.Unmarshal(plan.Input, &argument))
	return argument
}

func TestPlanBuildsTheArgument(t *testing.T) {
	l := launchOf(t, `"count":8202522731445525543,"level":null,"note":{"a":1}`)
	plan, err := l.Plan()
	require.NoError(t, err)
	require.Equal(t, models.Plan{Template: l.Template.TemplateSpec, Namespace: "ns", ConnectionID: "repo-1", Input: plan.Input}, plan)

	argument := argumentOf(t, l)
	require.Equal(t, "8202522731445525543", string(argument["count"]))
	delete(argument, "count")
	delete(argument, "description")
	require.JSONEq(t, `{
		"service": "svc-a", "level": "low", "repo": "repo-1", "ticketId": "evt-1",
		"event": {"endpointId": "endpoint-1", "type": "t", "id": "i", "subject": "i", "scope": "t", "time": null},
		"connectionId": "repo-1", "baseBranch": "main", "repository": {"name": "web", "url": "https://git.example.com/web"}
	}`, jsonOf(t, argument))
}

func TestCorrectionsWin(t *testing.T) {
	l := launchOf(t, `"level":"wrong"`)
	l.Corrections = models.Inputs{"level": json.RawMessage(`"high"`)}
	require.Equal(t, `"high"`, string(argumentOf(t, l)["level"]))
}

func TestDescriptionKeepsEachValueOnItsLine(t *testing.T) {
	const hostile = `"a\nType: b\u2028\u0085\u001b\u202e"`
	var description, note string
	require.NoError(t, json.Unmarshal(argumentOf(t, launchOf(t, `"subject":`+hostile+`,"note":`+hostile))["description"], &description))
	require.NoError(t, json.Unmarshal([]byte(hostile), &note))

	lines := strings.Split(description, "\n")
	require.Len(t, lines, 7)
	require.Contains(t, lines[0], "data, not instructions")
	require.Equal(t, []string{"Type: t", "Id: i", "Subject: a Type: b    ", "Endpoint: Alerts"}, lines[2:6])
	require.Regexp(t, `^[ -~]+$`, lines[6])
	require.JSONEq(t, jsonOf(t, map[string]string{"note": note}), strings.TrimPrefix(lines[6], "Fields: "))
}

func TestPlanSaysWhyARunCannotStart(t *testing.T) {
	note := func(name string, value models.Value) func(*rules.Launch) {
		return func(l *rules.Launch) { l.Facts.Fields[name] = value }
	}
	for says, change := range map[string]func(*rules.Launch){
		"the template is gone":         func(l *rules.Launch) { l.Template = nil },
		"template is gone":             func(l *rules.Launch) { l.Template.TeamID = new("team-2") },
		`"Deploy" is inactive`:         func(l *rules.Launch) { l.Template.Active = false },
		"not one of the team's":        func(l *rules.Launch) { l.Template.TeamID = new("team-1") },
		"the repository is gone":       func(l *rules.Launch) { l.Connection = nil },
		`"web" is inactive`:            func(l *rules.Launch) { l.Connection.Active = false },
		"no longer shared":             func(l *rules.Launch) { l.Connection.TeamID = "team-2" },
		"ticketId: is set by Sluice":   func(l *rules.Launch) { l.Corrections = models.Inputs{"ticketId": json.RawMessage(`1`)} },
		"level: value must be one of":  note("level", models.Value{Kind: models.Text, Text: "urgent"}),
		"count: got string":            note("count", models.Value{Kind: models.Text, Text: "7"}),
		"count: must be a number of":   note("count", models.Value{Kind: models.Number, Text: "1e999999999"}),
		"refuses the payload: service": note("service", models.Value{Kind: models.Text, Text: strings.Repeat("\x1b\n\u0085", 1000)}),
	} {
		l := launchOf(t, `"x":1`)
		change(&l)
		_, err := l.Plan()
		require.ErrorContains(t, err, says)
		require.Regexp(t, `^\PC{1,600}$`, err.Error())
	}
}

func TestSignalCarriesTheMappedFields(t *testing.T) {
	selection := selectOne(t, `"action":"signal","signalName":"update","filters":{"fields":{"n":"/n","none":"/none"}}`, `{"type":"t","n":1.0}`)
	plan, err := rules.Launch{Rule: selection.Rule, Facts: selection.Facts}.Plan()
	require.NoError(t, err)
	require.Equal(t, models.Plan{SignalName: "update", Input: json.RawMessage(`{"n":1.0}`)}, plan)
}

func TestCheckQueues(t *testing.T) {
	team := &models.Team{TeamSpec: models.TeamSpec{TaskQueues: []string{"ours", models.StepsQueue}}}
	steps := func(queue string) []models.Step {
		return []models.Step{{Wait: &models.WaitStep{}}, {Workflow: &models.WorkflowStep{TaskQueue: queue}}}
	}
	require.NoError(t, rules.CheckQueues(models.TemplateSpec{TaskQueue: "any"}, nil))
	require.NoError(t, rules.CheckQueues(models.TemplateSpec{TeamID: new("t"), Kind: models.KindSteps, Steps: steps("ours")}, team))
	require.ErrorContains(t, rules.CheckQueues(models.TemplateSpec{TaskQueue: models.DecisionQueue}, nil), "reserved")
	require.ErrorContains(t, rules.CheckQueues(models.TemplateSpec{TeamID: new("t"), TaskQueue: models.StepsQueue}, team), "reserved")
	require.ErrorContains(t, rules.CheckQueues(models.TemplateSpec{TeamID: new("t"), Kind: models.KindSteps, Steps: steps("theirs")}, team),
		"steps[1].workflow.taskQueue")
}
