package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/cli"
	"sluice/internal/client"
	"sluice/internal/secret"
	"sluice/internal/testdb"
)

// Under the name sluice, the test binary is that command. A shell can then run the manual's examples with nothing built.
func init() {
	if filepath.Base(os.Args[0]) == "sluice" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr))
	}
}

// terminal runs commands in this process, with an environment of its own.
type terminal struct {
	t     *testing.T
	env   []string
	stdin string
}

func (term terminal) with(env ...string) terminal {
	term.env = slices.Concat(term.env, env)
	return term
}

func (term terminal) typing(stdin string) terminal {
	term.stdin = stdin
	return term
}

// terminalOf is signed in to an app as its admin.
func terminalOf(a *app) terminal {
	return terminal{t: a.t, env: []string{"SLUICE_URL=" + a.url, "SLUICE_TOKEN=" + a.admin.Token}}
}

// cliJob is a command that may still be running.
type cliJob struct {
	t              *testing.T
	stdout, stderr embeddedLog
	interrupt      context.CancelFunc
	done           chan struct{}
	code           int
}

func (term terminal) start(args ...string) *cliJob {
	ctx, cancel := context.WithCancel(context.WithoutCancel(term.t.Context()))
	job := &cliJob{t: term.t, interrupt: cancel, done: make(chan struct{})}
	go func() {
		defer close(job.done)
		job.code = cli.Run(ctx, args, term.env, strings.NewReader(term.stdin), &job.stdout, &job.stderr)
	}()
	term.t.Cleanup(func() { cancel(); <-job.done })
	return job
}

func (job *cliJob) ended() bool {
	select {
	case <-job.done:
		return true
	default:
		return false
	}
}

func (job *cliJob) exits(code int) *cliJob {
	job.t.Helper()
	eventually(job.t, "the command to end", job.ended)
	require.Equal(job.t, code, job.code, "%s\n%s", &job.stdout, &job.stderr)
	return job
}

func (job *cliJob) stop() {
	job.t.Helper()
	job.interrupt()
	job.exits(0)
}

// await returns the pattern's last group, once the command has printed it.
func (job *cliJob) await(pattern string) string {
	job.t.Helper()
	var found []string
	eventually(job.t, pattern, func() bool {
		ended := job.ended()
		found = regexp.MustCompile(pattern).FindStringSubmatch(job.stdout.String() + job.stderr.String())
		require.False(job.t, ended && found == nil, "it ended without %s:\n%s\n%s", pattern, &job.stdout, &job.stderr)
		return found != nil
	})
	return found[len(found)-1]
}

// ok returns the standard output of a command that must succeed.
func (term terminal) ok(args ...string) string {
	term.t.Helper()
	return term.start(args...).exits(0).stdout.String()
}

// fails returns the standard error of a command that must fail.
func (term terminal) fails(args ...string) string {
	term.t.Helper()
	return term.start(args...).exits(1).stderr.String()
}

func jsonLinesOf[T any](t *testing.T, text string) (items []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var item T
		require.NoError(t, json.Unmarshal([]byte(line), &item), line)
		items = append(items, item)
	}
	return items
}

// serverTerminal has the settings of a server on db, with free ports.
func serverTerminal(t *testing.T, db testdb.Target) terminal {
	t.Helper()
	term := terminal{t: t, env: []string{
		"SLUICE_ADDR=127.0.0.1:0", "SLUICE_TEMPORAL_PORT=0", "SLUICE_TEMPORAL_UI_PORT=0", "SLUICE_DATA_DIR=" + filepath.Join(db.Dir, "data"),
		"SLUICE_ADMIN_EMAIL=" + adminEmail, "SLUICE_ADMIN_PASSWORD=" + adminPassword, "SLUICE_EGRESS_ALLOW=127.0.0.1",
	}}
	if db.URL != "" {
		return term.with("SLUICE_DATABASE_URL="+db.URL, "SLUICE_MASTER_KEY="+secret.NewKey().Encode())
	}
	return term
}

func (term terminal) withOutsideTemporal() terminal {
	return term.with("TEMPORAL_ADDRESS="+sharedTemporal(term.t).Address(), "TEMPORAL_NAMESPACE="+newNamespace(term.t))
}

// served is a running sluice serve. Its app has the helpers for the API and for senders, and no others.
type served struct {
	*app
	job *cliJob
}

func (term terminal) serve() served {
	term.t.Helper()
	job := term.start("serve")
	return served{&app{t: term.t, url: job.await(`msg=serving .* url=(\S+)`)}, job}
}

// signIn also finds the one team, or makes it.
func (s served) signIn() served {
	s.t.Helper()
	var err error
	s.admin, err = client.Login(s.t.Context(), s.url, adminEmail, adminPassword)
	require.NoError(s.t, err)
	if teams := call[client.List[struct{ ID string }]](s.app, "GET", "/teams", nil).Items; len(teams) > 0 {
		s.teamID = teams[0].ID
	} else {
		s.teamID = s.newTeam("Platform", s.create("/organizations", object{"name": "Acme"}))
	}
	return s
}

// reach returns an endpoint of an earlier process, or of another replica, at this one.
func (s served) reach(d door) door {
	d.a, d.sender.URL = s.app, s.url+"/api/v1/webhooks/events/"+d.ID
	return d
}

// shell runs a script in a scratch folder that has the examples, and returns all that it printed.
func (term terminal) shell(script string) string {
	t := term.t
	t.Helper()
	dir := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(dir, "sluice")))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, term.with("PATH="+dir+":"+os.Getenv("PATH")).env
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
	return string(output)
}

// manualScript returns the sh blocks of a page.
func manualScript(t *testing.T, page string) (script string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../docs", page))
	require.NoError(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		script += string(block[1])
	}
	return script
}
