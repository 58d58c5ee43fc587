package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/presets"
	"sluice/internal/testdb"
	"sluice/models"
	"sluice/signature"
)

// The dashboard's own tests cover both databases. These cover what only a browser and real runs can.

func TestDashboardLeadsToAFirstRun(t *testing.T) {
	t.Parallel()
	b := signIn(newEmptyApp(t, testdb.SQLite(t)))
	b.await("h1", "Welcome to Sluice")
	b.fill("name", "Platform")
	b.fill("organization", "Acme")
	b.press("Create team")
	b.press("Add an endpoint")
	b.press("GitHub")
	b.await("aside", "Then, in the sender")
	b.press("Create endpoint")

	github, _ := presets.Find("github")
	signer, err := signature.New(github.Endpoint.Config)
	require.NoError(t, err)
	sender := client.Sender{URL: b.await("#url", ""), Secret: b.await("#secret", ""), Signer: signer}
	b.press("Add one, with a starter template")
	b.press("Create automation")
	b.await(".checklist", "sluice send --preset github")

	header := http.Header{}
	for name, value := range github.Sample.Headers {
		header.Set(name, value)
	}
	_, err = sender.Send(t.Context(), []byte(github.Sample.Body), header)
	require.NoError(t, err)
	// Nothing reloads the page: it follows the server by itself.
	b.await(".decisions", "Completed")
}

func TestDashboardInABrowser(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite(t))
	b := signIn(a)
	// One after another in one browser, which is slow to start. Each has its own endpoint.
	for _, scene := range []func(*testing.T, *app, *browser){rotateASecret, useTheTester, decideAgain, approveAndRerun, showMarkupAsText} {
		scene(t, a, b)
	}
}

func rotateASecret(t *testing.T, a *app, b *browser) {
	d := a.endpoint(nil)
	b.open(a.team(""))
	b.await("#endpoints", d.SecretLast4)
	b.press("Rotate secret")
	b.await("main", "accepted for another 24 hours")
	b.press("Rotate secret")
	rotated := b.await("#secret", "")

	require.True(t, d.post(object{"type": "old"}).Ignored)
	d.sender.Secret = rotated
	require.True(t, d.post(object{"type": "new"}).Ignored)
	b.open(a.team("/endpoints/" + d.ID))
	require.NotContains(t, b.await("main", "The one before it stops working"), rotated)
	require.True(t, strings.HasSuffix(rotated, b.await("#last4", "")))
}

func useTheTester(t *testing.T, a *app, b *browser) {
	d, template := a.endpoint(object{"preset": "alertmanager"}), a.workflowTemplate(quickWorkflow)
	b.open(a.team("/automations/new?endpointId=" + d.ID))
	b.fill("templateId", template)
	b.await("label", "msg")
	b.press("Add a condition")
	b.fill("filters.match[0].pointer", "/alerts/0/labels/severity")
	b.fill("filters.match[0].value", "warning")
	b.press("Test")
	require.Contains(t, b.await("#verdict", "It would not fire"), `is "critical"`)

	b.fill("filters.match[0].op", "in")
	b.fill("filters.match[0].value", "warning, critical")
	b.press("Map a field")
	b.fill("filters.fields[0].input", "msg")
	b.fill("filters.fields[0].pointer", "/alerts/0/annotations/summary")
	b.press("Test")
	b.await("#verdict", "It would fire")
	b.await("aside dd", "Disk on db-1 is 97% full")
	require.Empty(t, a.decisions("endpointId="+d.ID))
}

func decideAgain(t *testing.T, a *app, b *browser) {
	d := a.endpoint(nil)
	id := d.automate(nil, object{"templateId": a.workflowTemplate(holdWorkflow), "cooldownMinutes": 60, "whileRunning": "allow"})
	d.decide(object{"type": "alert", "id": "first"}, models.Started)
	var last models.Decision
	for _, event := range []string{"second", "third", "fourth"} {
		last = d.decide(object{"type": "alert", "id": event}, models.SuppressedCooldown)
	}
	a.patch(a.team("/automations/"+id), object{"cooldownMinutes": 0})

	b.open(models.DecisionPath(a.teamID, last.ID))
	b.await("#outcome", "Blocked by")
	b.press("Decide again")
	b.await("#outcome", "STARTED")

	b.open(a.team("/decisions?endpointId=" + d.ID))
	b.fill("outcome", string(models.SuppressedCooldown))
	b.await(`a[href*="retry"][href*="outcome=SUPPRESSED_COOLDOWN"]`, "")
	b.press("Decide again…")
	b.await("#bulk", "2 events would be decided again")
	require.Len(t, a.decisions("outcome=STARTED&endpointId="+d.ID), 2, "a preview changes nothing")
	b.press("Decide 2 again")
	b.await("#bulk", "2 decided again, 0 skipped")
	eventually(t, "four runs", func() bool { return len(a.decisions("outcome=STARTED&endpointId="+d.ID)) == 4 })
}

func approvalTemplate(a *app) string {
	return a.template(object{
		"kind": "steps", "steps": []object{{"name": "ask", "approval": object{"message": "Roll back ${inputs.msg}?"}}},
		"inputSchema": object{"type": "object", "properties": object{"msg": object{"type": "string"}}},
	})
}

func approveAndRerun(_ *testing.T, a *app, b *browser) {
	d := a.endpoint(nil)
	d.automate(object{"fields": object{"msg": "/service"}}, object{"templateId": approvalTemplate(a)})
	run := d.decide(object{"type": "deploy.failed", "id": "1", "service": "search"}, models.Started)
	a.awaitStatus(run.ID, models.StatusAwaitingApproval)

	b.open(a.team(""))
	b.press("deploy.failed")
	b.await("#approval", "Roll back search?")
	b.press("Cancel the run")
	b.await("dialog[open]", "asked to stop")
	b.press("Cancel the run")
	a.awaitStatus(run.ID, models.StatusCancelled)

	b.open(models.DecisionPath(a.teamID, run.ID))
	b.press("Rerun…")
	b.fill("inputs", `{"msg": "billing"}`)
	b.press("Rerun")
	b.await("#approval", "Roll back billing?")
	b.press("Approve")
	b.await("#run", "Approved by "+adminEmail)
	b.await("#run", "Completed")
}

func showMarkupAsText(t *testing.T, a *app, b *browser) {
	marked := func(field string) string { return `"'></textarea></title><i class=injected>` + field + `</i>` }
	d := a.endpoint(object{"name": marked("endpoint"), "timePointer": "/time"})
	id := d.automate(
		object{"eventTypes": []string{"*type*"}, "fields": object{"msg": "/field"}, "match": []object{{"pointer": "/value", "op": "ne", "value": marked("operand")}}},
		object{"name": marked("automation"), "templateId": approvalTemplate(a)},
	)
	event := object{}
	for _, field := range []string{"type", "id", "subject", "scope", "time", "value", "field"} {
		event[field] = marked(field)
	}
	run := d.decide(event, models.Started)
	a.awaitStatus(run.ID, models.StatusAwaitingApproval)
	blocked := d.decide(with(event, object{"id": marked("id") + "2"}), models.SuppressedSameSubject)
	require.True(t, d.post(object{"type": marked("ignored")}).Ignored)

	shows := func(fields ...string) {
		t.Helper()
		for _, field := range fields {
			b.await("main", "<i class=injected>"+field+"</i>")
		}
		require.Equal(t, "0", b.until(`(selector) => String(document.querySelectorAll(selector).length)`, ".injected"))
	}
	for path, fields := range map[string][]string{
		"":                         {"type", "subject", "ignored", "endpoint", "automation"},
		"/decisions":               {"type", "subject"},
		"/decisions/" + run.ID:     {"type", "id", "subject", "scope", "time", "value", "field"},
		"/decisions/" + blocked.ID: {"type", "subject"},
		"/endpoints/" + d.ID:       {"ignored", "endpoint", "automation"},
		"/automations":             {"operand"},
		"/audit":                   {"endpoint", "automation"},
	} {
		b.open(a.team(path))
		shows(fields...)
	}

	b.open(a.team("/automations/" + id))
	b.fill("sample", `{"type": "</textarea><i class=injected>sample type</i>"}`)
	b.press("Test")
	shows("sample type")
	b.fill("filters.eventTypes", "none")
	b.press("Run the backtest")
	shows("subject")
}
