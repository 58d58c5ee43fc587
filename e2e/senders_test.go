//go:build senders

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/testdb"
	"sluice/models"
)

// program is a real sender, run from a folder of its own and listening on loopback.
type program struct {
	t                  *testing.T
	path, dir, address string
	// login is the user and password of its API, if that wants any.
	login []string
}

// findProgram fails the test unless one of the names is on PATH.
func findProgram(t *testing.T, names ...string) *program {
	t.Helper()
	port, err := testdb.FreePort()
	require.NoError(t, err)
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return &program{t: t, path: path, dir: t.TempDir(), address: "127.0.0.1:" + strconv.Itoa(port)}
		}
	}
	require.FailNow(t, "a sender is not installed", "put one of %q on PATH", names)
	return nil
}

func (p *program) write(name, text string) string {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	require.NoError(p.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// command inherits no setting but PATH.
func (p *program) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), p.path, args...)
	cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir}
	cmd.WaitDelay = time.Second
	return cmd
}

func (p *program) run(args ...string) {
	p.t.Helper()
	output, err := p.command(args...).CombinedOutput()
	require.NoError(p.t, err, "%s", output)
}

// serve starts the program until the test ends, and returns once readyPath answers.
func (p *program) serve(readyPath string, args ...string) {
	p.t.Helper()
	cmd, log := p.command(args...), &embeddedLog{}
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() {
		if _ = cmd.Wait(); p.t.Failed() { // The test's end has killed it.
			p.t.Logf("%s logged:\n%.8000s", p.path, log)
		}
	})
	eventually(p.t, p.path+" to listen", func() bool {
		response, err := p.request(http.MethodGet, readyPath, nil)
		return err == nil && response.Status == http.StatusOK
	})
}

func (p *program) request(method, path string, body []byte) (client.Response, error) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, "http://"+p.address+path, bytes.NewReader(body))
	require.NoError(p.t, err)
	request.Header.Set("Content-Type", "application/json")
	if p.login != nil {
		request.SetBasicAuth(p.login[0], p.login[1])
	}
	return client.Sender{}.Do(request)
}

func (p *program) post(path string, body any) {
	p.t.Helper()
	response, err := p.request(http.MethodPost, path, []byte(asJSON(p.t, body)))
	require.NoError(p.t, err)
	require.Equal(p.t, 2, response.Status/100, "%s: %s", path, response.Body)
}

const alertmanagerConfig = `
route: {receiver: sluice, group_by: [alertname], group_wait: 0s, group_interval: 1s, repeat_interval: 1s}
receivers:
  - name: sluice
    webhook_configs: [{url: %q, http_config: {authorization: {credentials: %q}}}]
`

func TestSenderAlertmanagerGetsOneRunPerAlert(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		alertmanager := findProgram(t, "prometheus-alertmanager", "alertmanager")
		startTeamWorker(t, a.temporal)
		d := a.incidents(holdWorkflow, nil)
		alertmanager.serve("/-/ready", "--cluster.listen-address=", "--web.listen-address="+alertmanager.address, "--storage.path="+alertmanager.dir,
			"--config.file="+alertmanager.write("alertmanager.yml", fmt.Sprintf(alertmanagerConfig, d.URL, d.Secret)))
		began := time.Now().Add(-time.Hour)
		alert := func(instance string, lasts time.Duration) object {
			return object{"labels": object{"alertname": "DiskFull", "instance": instance}, "startsAt": began, "endsAt": began.Add(lasts)}
		}
		awaitRuns := func(n int) []models.Decision {
			eventually(t, "the alerts' runs", func() bool { return len(a.decisions("outcome=STARTED")) >= n })
			return a.decisions("outcome=STARTED")
		}
		const firing, over = 2 * time.Hour, time.Minute

		alertmanager.post("/api/v2/alerts", []object{alert("db-1", firing)})
		first := awaitRuns(1)[0]
		alertmanager.post("/api/v2/alerts", []object{alert("db-2", firing), alert("db-3", firing)})
		awaitRuns(3)
		repeats := d.activity(models.ActivityAnswer)["duplicate"]
		eventually(t, "the group to be repeated", func() bool { return d.activity(models.ActivityAnswer)["duplicate"] >= repeats+3 })
		alertmanager.post("/api/v2/alerts", []object{alert("db-1", over)})
		a.awaitStatus(first.ID, models.StatusCancelled)

		require.Equal(t, map[models.Outcome]int{models.Started: 3, models.RunCancelled: 1}, countOutcomes(d.rows()))
		require.Len(t, a.decisions("runStatus=CANCELLED"), 1)
		a.requireRuns(3)
	})
}

// Gitea refuses to run as root, as a CI container does, unless its own setting allows that.
const giteaConfig = `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
ROOT_URL = http://127.0.0.1:%[2]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
`

func TestSenderGiteaStartsARunOnAPush(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		gitea := findProgram(t, "gitea")
		d := a.endpoint(object{"preset": "gitea"})
		d.automate(object{"eventTypes": []string{"push"}, "fields": object{"msg": "/ref"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})

		config := "--config=" + gitea.write("app.ini", fmt.Sprintf(giteaConfig, gitea.dir, gitea.address[len("127.0.0.1:"):]))
		gitea.run(config, "migrate")
		gitea.run(config, "admin", "user", "create", "--username=lead", "--password="+adminPassword, "--email=lead@example.com", "--must-change-password=false")
		gitea.serve("/api/healthz", config, "web")
		gitea.login = []string{"lead", adminPassword}
		gitea.post("/api/v1/user/repos", object{"name": "shop"})
		gitea.post("/api/v1/repos/lead/shop/hooks", object{
			"type": "gitea", "active": true, "events": []string{"push"}, "config": object{"url": d.URL, "secret": d.Secret, "content_type": "json"},
		})

		git := *gitea
		git.path = findProgram(t, "git").path
		git.run("init", "--initial-branch=main", "work")
		git.run("-C", "work", "-c", "user.name=Lead", "-c", "user.email=lead@example.com", "commit", "--allow-empty", "--message=Open the shop")
		remote := url.URL{Scheme: "http", User: url.UserPassword("lead", adminPassword), Host: gitea.address, Path: "/lead/shop.git"}
		git.run("-C", "work", "push", remote.String(), "main")

		eventually(t, "the push to arrive", func() bool { return len(d.rows()) > 0 })
		run := a.awaitOutcome(d.rows()[0].ID, models.Started)
		require.Equal(t, []string{"push", "lead/shop"}, []string{run.Facts.Type, run.Facts.Scope})
		require.Contains(t, a.runInput(run), `"msg":"refs/heads/main"`)
	})
}
