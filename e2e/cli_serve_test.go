package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/secret"
	"sluice/internal/testdb"
	"sluice/models"
)

const askThenPause = `[{"name": "ask", "approval": {"message": "Go on?"}}, {"name": "pause", "wait": {"seconds": 0}}]`

// approvalDoor starts runs that stay open until they are approved.
func approvalDoor(a *app) door {
	events := a.endpoint(nil)
	events.automate(nil, object{"templateId": a.template(stepsKind(askThenPause)), "whileRunning": "allow"})
	return events
}

func approveAndAwaitEnd(a *app, d models.Decision) {
	a.t.Helper()
	a.awaitStatus(d.ID, models.StatusAwaitingApproval)
	call[object](a, http.MethodPost, a.team("/decisions/"+d.ID+"/run/approve"), nil)
	a.awaitStatus(d.ID, models.StatusCompleted)
}

func TestServeInEveryShape(t *testing.T) {
	t.Parallel()
	for _, outside := range []bool{false, true} {
		t.Run(fmt.Sprint("outside Temporal ", outside), func(t *testing.T) {
			testdb.Each(t, func(t *testing.T, db testdb.Target) {
				term := serverTerminal(t, db)
				if outside {
					term = term.withOutsideTemporal()
				}
				first := term.serve().signIn()
				events, event := approvalDoor(first.app), object{"type": "t", "id": "1"}
				run := events.decide(event, models.Started)
				require.Equal(t, !outside, run.TemporalURL != "")

				switch {
				case db.URL == "":
					require.Contains(t, term.fails("serve"), "another Sluice process is using it, and SQLite allows one")
				case !outside:
					require.Contains(t, term.fails("serve"), "in-process Temporal must be the only one")
				default:
					require.True(t, term.serve().reach(events).post(event).Duplicate)
					require.Contains(t, term.with("TEMPORAL_ADDRESS=").fails("serve"), "must be the only one")
				}
				first.job.stop()

				require.Contains(t, term.with("SLUICE_MASTER_KEY="+secret.NewKey().Encode()).fails("serve"), "does not open the stored secrets")
				second := term.with("SLUICE_ADMIN_PASSWORD=read only the first time").serve().signIn()
				require.True(t, second.reach(events).post(event).Duplicate)
				approveAndAwaitEnd(second.app, run)
				second.job.stop()
				require.Empty(t, second.job.stdout.String())
			})
		})
	}
}

func TestServeFirstRun(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite(t)
	dir := filepath.Join(db.Dir, "data")
	require.NoError(t, os.Mkdir(dir, 0o755))
	term := serverTerminal(t, db).withOutsideTemporal().with("SLUICE_ADMIN_EMAIL=", "SLUICE_ADMIN_PASSWORD=")

	s := term.serve()
	password := s.job.await(`Password: (\S+)`)
	s.job.await("Next, open " + s.url)
	var err error
	s.admin, err = client.Login(t.Context(), s.url, "admin@localhost", password)
	require.NoError(t, err)
	s.teamID = s.newTeam("Platform", s.create("/organizations", object{"name": "Acme"}))
	s.endpoint(nil)
	s.job.stop()
	require.NotContains(t, s.job.stderr.String(), password)

	key := filepath.Join(dir, "master.key")
	for path, mode := range map[string]os.FileMode{dir: 0o700, key: 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm(), path)
	}
	require.NoError(t, os.Remove(key))
	require.Contains(t, term.fails("serve"), "master.key is missing")
	require.NoFileExists(t, key)
}

func TestServeSaysWhichSettingToChange(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	port := strconv.Itoa(busy.Addr().(*net.TCPAddr).Port)
	term := serverTerminal(t, testdb.SQLite(t))

	require.Contains(t, term.fails("serve", "--addr", busy.Addr().String()), "SLUICE_ADDR (--addr)")
	require.Contains(t, term.fails("serve", "--admin-password", "short"), "SLUICE_ADMIN_PASSWORD (--admin-password)")
	require.Contains(t, term.fails("serve", "--temporal-port", port), "SLUICE_TEMPORAL_PORT (--temporal-port)")
	require.Contains(t, term.fails("serve", "--temporal-ui-port", port), "SLUICE_TEMPORAL_UI_PORT (--temporal-ui-port)")
	require.Contains(t, term.fails("serve", "--data-dir", "../go.mod"), "SLUICE_DATA_DIR (--data-dir)")
	require.Contains(t, term.fails("serve", "--database-url", "postgres://"+busy.Addr().String()), "openssl rand -base64 32")
	require.Contains(t, term.fails("serve", "--no-such-flag", "x"), "see sluice serve --help")

	refusal := term.fails("serve", "--database-url", "postgres://u:hunter2@[", "--master-key", secret.NewKey().Encode())
	require.Contains(t, refusal, "SLUICE_DATABASE_URL (--database-url)")
	require.NotContains(t, refusal, "hunter2")

	help := term.with("SLUICE_MASTER_KEY=hunter2").ok("serve", "--database-url=hunter2", "--help")
	require.Contains(t, help, "$SLUICE_MASTER_KEY_FILE")
	require.NotContains(t, help, "hunter2")
	require.Regexp(t, `^sluice \S+\n$`, term.ok("version"))
}

func TestServeRolesInSeparateProcesses(t *testing.T) {
	t.Parallel()
	term := serverTerminal(t, testdb.Postgres(t)).withOutsideTemporal()
	admin := term.with("SLUICE_ROLES=admin").serve().signIn()
	events := approvalDoor(admin.app)
	require.Equal(t, http.StatusNotImplemented, events.send(`{"type":"t"}`, nil).Status)

	receiver := term.with("SLUICE_ROLES=receiver").serve()
	_, err := client.Call[object](t.Context(), client.Client{URL: receiver.url, Token: admin.admin.Token}, http.MethodGet, "/teams", nil)
	require.Equal(t, models.CodeNotImplemented, models.CodeOf(err))
	require.Equal(t, models.Started, receiver.reach(events).post(object{"type": "t"}).Outcome)

	term.with("SLUICE_ROLES=worker").serve()
	approveAndAwaitEnd(admin.app, admin.decisions("")[0])
}

func TestServeFinishesACallInProgress(t *testing.T) {
	t.Parallel()
	s := serverTerminal(t, testdb.SQLite(t)).serve().signIn()
	const body = `{"type":"t","id":"late"}`
	request, err := approvalDoor(s.app).sender.Request(t.Context(), []byte(body), nil)
	require.NoError(t, err)

	// The server asks for the body once the call has reached the receiver.
	conn, err := net.Dial("tcp", request.Host)
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: sluice\r\nExpect: 100-continue\r\nContent-Length: %d\r\nX-AutoSwe-Signature: %s\r\n\r\n",
		request.URL.Path, len(body), request.Header.Get("X-Autoswe-Signature"))
	require.NoError(t, err)
	answers := bufio.NewReader(conn)
	answer := func(status int) string {
		response, err := http.ReadResponse(answers, request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, status, response.StatusCode)
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(text)
	}
	answer(http.StatusContinue)

	s.job.interrupt()
	eventually(t, "the port to close", func() bool {
		other, err := net.Dial("tcp", request.Host)
		return err != nil || other.Close() != nil
	})
	_, err = io.WriteString(conn, body)
	require.NoError(t, err)
	require.JSONEq(t, `{"eventId":"late","outcome":"STARTED"}`, answer(http.StatusAccepted))
	s.job.exits(0)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	scratch, kept := t.TempDir(), t.TempDir()
	term := terminal{t: t, env: []string{"TMPDIR=" + scratch, "SLUICE_DATA_DIR=" + kept, "SLUICE_DATABASE_URL=no", "TEMPORAL_ADDRESS=no"}}
	output := term.shell("sluice demo --exit --port 0")
	for _, want := range []string{`"STARTED"`, `"duplicate":true`, "SIGNATURE_INVALID", "SUPPRESSED_SAME_SUBJECT", "is COMPLETED"} {
		require.Contains(t, output, want)
	}
	for _, dir := range []string{scratch, kept} {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
	}

	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	job := term.start("demo", "--port", strconv.Itoa(busy.Addr().(*net.TCPAddr).Port))
	curl := job.await(`curl .*`)
	require.Contains(t, term.shell(curl), `"STARTED"`)
	require.Contains(t, term.shell(curl), `"duplicate":true`)
	require.Contains(t, term.shell(strings.Replace(curl, "firing", "resolved", 1)), `"RUN_CANCELLED"`)
	_, err = client.Login(t.Context(), job.await(`Dashboard +(\S+)`), job.await(`Email +(\S+)`), job.await(`Password +(\S+)`))
	require.NoError(t, err)
	job.stop()
}
