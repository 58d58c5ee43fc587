package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"sluice/internal/manage"
	"sluice/internal/server"
	"sluice/internal/testdb"
	"sluice/models"
)

var exampleSecrets = []string{"OPS_TOKEN=canary-ops", "DEPLOY_TOKEN=canary-deploy", "BILLING_SIGNING_KEY=canary-billing-signing-key"}

// exampleCalls says what each example's samples lead to.
var exampleCalls = map[string][]struct {
	automation, sample, preset string
	outcome                    models.Outcome
}{
	"alert-to-remediation.yaml": {
		{"Clean full disks", "alert-firing.json", "alertmanager", models.Started},
		{"Stand down", "alert-resolved.json", "alertmanager", models.RunCancelled},
	},
	"push-to-deploy.yaml":     {{"Deploy main", "push.json", "github", models.Started}},
	"ticket-to-approval.yaml": {{"Large refunds", "ticket.json", "autoswe", models.Started}},
}

func examplePaths(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("../examples/*.yaml")
	require.NoError(t, err)
	require.Len(t, paths, len(exampleCalls))
	return paths
}

func TestEveryExampleFires(t *testing.T) {
	// With no worker for the steps, the runs start and call nobody.
	noSteps := func(cfg *server.Config) { cfg.Roles.Worker = false }
	eachApp(t, func(t *testing.T, a *app) {
		term := terminalOf(a).with(exampleSecrets...)
		for _, path := range examplePaths(t) {
			edits := jsonLinesOf[manage.Applied](t, term.ok("apply", "-f", path, "--json"))[0].Edits
			endpoint := edits[slices.IndexFunc(edits, func(e manage.Edit) bool { return e.Kind == "endpoint" })]
			require.NotEmpty(t, exampleCalls[filepath.Base(path)], path)
			for _, c := range exampleCalls[filepath.Base(path)] {
				sample := "../examples/samples/" + c.sample
				require.Contains(t, term.ok("test", c.automation, sample, "-H", "X-GitHub-Event: push"), "It would fire.")
				term.ok("send", "--preset", c.preset, "--secret", endpoint.Secret, "-H", "X-GitHub-Event: push", endpoint.URL, sample)
				rows := a.decisions("")
				a.awaitOutcome(rows[len(rows)-1].ID, c.outcome)
			}
		}
		for _, path := range examplePaths(t) {
			require.Regexp(t, `^0 created, 0 updated, 0 deleted, \d unchanged.\n$`, term.ok("apply", "-f", path))
		}

		require.Contains(t, term.fails("test", "Small refunds", "../examples/samples/ticket.json"), "/ticket/amount")
		small := term.typing(`{"type":"refund.requested","ticket":{"order":"A-1","amount":5}}`)
		require.Contains(t, small.fails("test", "Large refunds"), `"Small refunds" comes first`)
		require.Contains(t, term.fails("test", "Deploy main", "../examples/samples/push.json"), "add --header 'X-GitHub-Event: TYPE'")
		require.True(t, jsonLinesOf[manage.TrialResult](t, term.ok("test", "Deploy main", "--sample", "--json"))[0].WouldFire)
	}, noSteps)
}

func TestExportThenApplyElsewhere(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		here := terminalOf(a).with(exampleSecrets...)
		for _, path := range examplePaths(t) {
			here.ok("apply", "-f", path)
		}
		events := a.endpoint(object{"name": "D\u00e9p\u00f4t", "hook": object{"flowName": "flow"}})
		export := here.ok("export")
		require.NotContains(t, export, "canary")
		require.NotContains(t, export, events.Secret)

		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
		require.NoError(t, err)
		pasted := strings.ReplaceAll(export, "Deploy main", "Deploy\u00a0main")
		for _, saved := range []string{export, wide, norm.NFD.String(export), pasted, "\ufeff" + strings.ReplaceAll(export, "\n", "\r\n")} {
			require.Equal(t, "0 created, 0 updated, 0 deleted, 16 unchanged.\n", here.typing(saved).ok("apply", "--prune", "-f", "-"))
		}

		b, there := newTerminal(t)
		there = there.typing(export).with("SLUICE_ENDPOINT_DEPOT=" + events.Secret)
		require.Contains(t, there.fails("apply", "-f", "-"), "standard input:3: secrets[0].value: is required")
		for _, variable := range exampleSecrets {
			there = there.with("SLUICE_SECRET_" + variable)
		}
		require.Equal(t, 3, strings.Count(there.ok("apply", "-f", "-"), "shown only this once"))
		require.Equal(t, export, there.ok("export"))

		urls := func(term terminal, base string) (paths []string) {
			for _, e := range jsonLinesOf[manage.Endpoint](t, term.ok("endpoints", "--json")) {
				paths = append(paths, strings.TrimPrefix(e.URL, base), strings.TrimPrefix(e.HookURL, base))
			}
			return paths
		}
		require.Equal(t, urls(here, a.url), urls(there, b.url))
		require.True(t, served{app: b}.reach(events).post(object{"type": "t"}).Ignored)
	})
}

func TestApplyShowsItsPlanAndItsMistakes(t *testing.T) {
	t.Parallel()
	a := newApp(t, testdb.SQLite(t))
	term, dir := terminalOf(a), t.TempDir()
	path := filepath.Join(dir, "team.yaml")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "secret.txt"), []byte("a secret beside the file\n"), 0o600))
	write := func(cooldown int) {
		require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `endpoints:
  - {name: Events, secret: {file: secret.txt}}
automations:
  - name: Stop
    endpoint: Events
    action: cancel
    filters: {eventTypes: [stop]}
    cooldownMinutes: %d
`, cooldown), 0o600))
	}
	a.endpoint(object{"name": "Old"})

	write(99999)
	require.Equal(t, "sluice: "+path+":8: automations[0].cooldownMinutes: expected number <= 10080\n", term.fails("apply", "-f", path))
	write(0)
	require.Equal(t, `create endpoint    Events
create automation  Stop
delete endpoint    Old
Dry run: 2 to create, 0 to update, 1 to delete, 0 unchanged.
`, term.ok("apply", "-f", path, "--prune", "--dry-run"))
	require.Contains(t, term.fails("apply", "-f", path, "-f", path), "give one file")

	require.NotContains(t, term.ok("apply", "-f", path), "secret")
	require.Contains(t, term.ok("endpoints"), "…file")
	a.setSwitch(a.teamID, false)
	require.Contains(t, term.start("apply", "-f", path).exits(0).stderr.String(), "Inbound events are off")
}

func TestCommandLineManualRuns(t *testing.T) {
	t.Parallel()
	_, term := newTerminal(t)
	output := term.shell(manualScript(t, "cli.md"))
	for _, want := range []string{"4 created", "It would fire.", `"ignored":true`, "Retried 0"} {
		require.Contains(t, output, want)
	}
}
