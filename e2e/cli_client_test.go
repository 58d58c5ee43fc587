package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/presets"
	"sluice/internal/testdb"
	"sluice/models"
)

func newTerminal(t *testing.T) (*app, terminal) {
	t.Helper()
	a := newApp(t, testdb.SQLite(t))
	return a, terminalOf(a)
}

func TestLoginKeepsOneTokenForOneServer(t *testing.T) {
	t.Parallel()
	a, _ := newTerminal(t)
	home := t.TempDir()
	term := terminal{t: t, env: []string{"HOME=" + home}}
	tokens := func() int { return len(call[client.List[object]](a, http.MethodGet, "/me/tokens", nil).Items) }

	require.Contains(t, term.fails("teams", "--url", a.url), "run sluice login")
	require.Contains(t, term.fails("login", a.url), "--email")
	term.typing("a wrong password").fails("login", a.url, "--email", adminEmail)
	term.typing(adminPassword+"\n").ok("login", a.url+"/", "--email", adminEmail)
	term.typing(adminPassword).ok("login", "--email", adminEmail)
	require.Equal(t, 1, tokens())
	info, err := os.Stat(filepath.Join(home, ".config", "sluice", "login.json"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	require.Contains(t, term.ok("teams"), "Platform")

	other := newCallee(t, nil)
	require.Contains(t, term.fails("teams", "--url", other.URL), "not logged in to "+other.URL)
	require.Empty(t, other.calls())

	term.ok("logout")
	require.Zero(t, tokens())
	require.Contains(t, term.ok("logout"), "Not logged in")
}

func TestTeamsGoByNameOrID(t *testing.T) {
	t.Parallel()
	a, term := newTerminal(t)
	events := approvalDoor(a)
	require.Contains(t, term.ok("endpoints"), events.URL)

	a.newTeam("S\u00e9curit\u00e9", a.orgID)
	require.Contains(t, term.fails("endpoints"), "--team or SLUICE_TEAM: \"Platform\", \"S\u00e9curit\u00e9\"")
	require.Empty(t, term.ok("endpoints", "--json", "--team", "Se\u0301curite\u0301"))
	require.Regexp(t, `Automation +on +Events +\* +start +Template`, term.with("SLUICE_TEAM="+a.teamID).ok("automations"))
	require.Contains(t, term.fails("endpoints", "--team", "typo"), `there is no team "typo"`)

	require.Contains(t, term.ok("__complete", "endpoints", "--team", ""), "Platform\n")
	require.Contains(t, term.ok("__complete", "test", "--team", "Platform", ""), "Automation\n")
	require.Contains(t, term.ok("__complete", "send", "--preset", ""), "github\n")
	require.Contains(t, term.ok("completion", "bash"), "__complete")

	a.newTeam("Platform", a.orgID)
	require.Contains(t, term.fails("endpoints", "--team", "Platform"), "give its id: "+a.teamID)
}

func TestDecisionsAreListedAndFollowed(t *testing.T) {
	t.Parallel()
	a, term := newTerminal(t)
	events := a.endpoint(nil)
	events.automate(nil, object{"templateId": a.template(stepsKind(askThenPause)), "whileRunning": "latest"})
	first := events.decide(object{"type": "t", "id": "1", "subject": "\x1b[2J\nforged row"}, models.Started)
	second := events.decide(object{"type": "t", "id": "2"}, models.Queued)

	for _, output := range []string{term.ok("decisions", "--since", "1h", "--endpoint", "Events"), term.ok("decisions", first.ID)} {
		require.Contains(t, output, `\x1b[2J\nforged row`)
		require.NotContains(t, output, "\x1b")
	}
	require.Contains(t, term.ok("decisions", second.ID), second.Reason)
	latest := jsonLinesOf[models.Decision](t, term.ok("decisions", "--json", "-n", "1"))
	require.Len(t, latest, 1)
	require.Equal(t, second.ID, latest[0].ID)
	require.Contains(t, term.fails("decisions", "--since", "yesterday"), "is not a time")

	all, completed := term.start("decisions", "--follow"), term.start("decisions", "--follow", "--run-status", "completed")
	all.await(second.ID + " +QUEUED")
	completed.await("OUTCOME")
	third := events.decide(object{"type": "t", "id": "3"}, models.Queued)
	all.await(second.ID + " +SUPPRESSED_SUPERSEDED")
	all.await(third.ID + " +QUEUED")

	a.restart()
	approveAndAwaitEnd(a, first)
	all.await(third.ID + " +STARTED +AWAITING_APPROVAL")
	completed.await(first.ID + " +STARTED +COMPLETED")
	all.stop()
	completed.stop()
	require.Equal(t, 2, strings.Count(all.stdout.String(), second.ID))
	require.Equal(t, 2, strings.Count(completed.stdout.String(), "\n"))
	require.NotContains(t, all.stdout.String(), "\x1b")
}

func TestRetryOneAndInBulk(t *testing.T) {
	t.Parallel()
	a, term := newTerminal(t)
	events := a.endpoint(object{"splitPointer": "/all", "typePointer": "/type", "idPointer": "/all/0"})
	automation := events.automate(nil, object{"templateId": a.template(stepsKind(askThenPause))})
	ids := make([]string, 103)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	events.post(object{"type": "t", "all": ids})
	rows := a.decisions("outcome=SUPPRESSED_IN_FLIGHT")
	require.Len(t, rows, 102)

	require.Contains(t, term.fails("retry"), "say what to retry")
	require.Contains(t, term.fails("retry", rows[0].ID, "--dry-run"), "takes no id")
	require.Contains(t, term.ok("retry", rows[0].ID), "SUPPRESSED_IN_FLIGHT")
	term.fails("retry", rows[0].ID)

	require.Contains(t, term.ok("retry", "--automation", "Automation", "--dry-run"), "Would retry 102.")
	require.Len(t, a.decisions(""), 104)

	a.patch(a.team("/automations/"+automation), object{"enabled": false})
	skipped := term.start("retry", "--all", "--json").exits(1)
	require.EqualValues(t, 102, jsonLinesOf[manage.BulkProgress](t, skipped.stdout.String())[0].Skipped)

	a.patch(a.team("/automations/"+automation), object{"enabled": true})
	bulk := term.start("retry", "--outcome", "suppressed_in_flight").exits(0)
	require.Equal(t, "100 of 102 done\n", bulk.stderr.String())
	require.Contains(t, bulk.stdout.String(), "Retried 102 and skipped 0.")
	require.Len(t, a.decisions(""), 206)
}

func TestSendSignsForEveryPreset(t *testing.T) {
	t.Parallel()
	a, _ := newTerminal(t)
	term := terminal{t: t}
	for _, preset := range presets.All() {
		e := a.endpoint(object{"preset": preset.Name})
		require.Contains(t, term.ok("send", "--preset", preset.Name, "--secret", e.Secret, "--sample", e.URL), `"ignored":true`, preset.Name)
	}

	events := approvalDoor(a)
	sender := term.with("SLUICE_SECRET=" + events.Secret)
	require.JSONEq(t, `{"eventId":"1","outcome":"STARTED"}`, sender.typing(`{"type":"t","id":1}`).ok("send", events.URL))
	require.Contains(t, sender.typing("\xff\xfe{\x00}\x00").fails("send", events.URL), "422 EVENT_TYPE_MISSING")
	require.Contains(t, sender.fails("send", "--secret", "a guess at the secret", "--sample", events.URL), "401 SIGNATURE_INVALID")
	require.Contains(t, sender.fails("send", events.URL), "the body is empty")
	require.Contains(t, sender.fails("send", "--sample", "-H", "no colon", events.URL), "'Name: value'")
	require.Contains(t, term.fails("send", "--sample", events.URL), "SLUICE_SECRET")
	require.Contains(t, term.fails("send"), "sluice send URL [FILE]")

	alerts := a.endpoint(object{"preset": "alertmanager"})
	require.Contains(t, term.typing(`{"alerts":[{}]}`).fails("send", "--preset", "alertmanager", "--secret", alerts.Secret, alerts.URL), "item 0")

	target := newCallee(t, nil)
	moved := newCallee(t, func(w http.ResponseWriter, c calleeCall) {
		http.Redirect(w, c.Request, target.URL, http.StatusTemporaryRedirect)
	})
	const body = "\ufeff{ }\r\n"
	require.Contains(t, sender.typing(body).fails("send", moved.URL), "redirects to")
	require.Equal(t, body, moved.calls()[0].body)
	require.Empty(t, target.calls())
}
