package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/internal/testdb"
	"sluice/models"
)

func TestBackupOfARunningServerRestores(t *testing.T) {
	t.Parallel()
	term, backups := serverTerminal(t, testdb.SQLite(t)), t.TempDir()
	early, late := filepath.Join(backups, "early"), filepath.Join(backups, "late")
	require.Contains(t, term.fails("backup", early), "holds no Sluice data")

	live := term.serve().signIn()
	calls := newCallee(t, nil)
	events := live.endpoint(nil)
	events.automate(nil, object{"whileRunning": "queue", "templateId": live.template(calls.steps(
		`[{"name": "call", "http": {"url": "SERVER/${event.id}"}}, {"name": "ask", "approval": {"message": "Go on?"}}]`))})
	running := events.decide(object{"type": "t", "id": "running"}, models.Started)
	waiting := events.decide(object{"type": "t", "id": "waiting"}, models.Queued)
	live.awaitStatus(running.ID, models.StatusAwaitingApproval)
	term.ok("backup", early)
	require.Contains(t, term.fails("backup", early), "is not empty")

	approveAndAwaitEnd(live.app, running)
	approveAndAwaitEnd(live.app, waiting)
	term.ok("backup", late)
	live.job.stop()
	called := func() (paths []string) {
		for _, c := range calls.calls() {
			paths = append(paths, c.URL.Path)
		}
		return paths
	}

	// The worst that a busy server can do to a backup: a run starts and ends between the ledger's copy and Temporal's.
	ledger, err := os.ReadFile(filepath.Join(early, store.SQLiteFile))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(late, store.SQLiteFile), ledger, 0o600))
	skewed := term.with("SLUICE_DATA_DIR=" + late).serve().signIn()
	skewed.awaitStatus(waiting.ID, models.StatusCompleted)
	require.Equal(t, []string{"/running", "/waiting"}, called())
	skewed.job.stop()

	restored := term.with("SLUICE_DATA_DIR=" + early).serve().signIn()
	require.True(t, restored.reach(events).post(object{"type": "t", "id": "running"}).Duplicate)
	approveAndAwaitEnd(restored.app, running)
	approveAndAwaitEnd(restored.app, waiting)
	require.Equal(t, []string{"/running", "/waiting", "/waiting"}, called(), "only what came after the backup happens again")
	require.Equal(t, calls.calls()[1].Header.Get("Idempotency-Key"), calls.calls()[2].Header.Get("Idempotency-Key"))
}

func TestRekeyKeepsSecretsAndTokens(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		old := secret.NewKey().Encode()
		term := serverTerminal(t, db).withOutsideTemporal().with("SLUICE_MASTER_KEY=" + old)
		first := term.serve().signIn()
		events := first.endpoint(nil)
		token := call[manage.NewToken](first.app, http.MethodPost, "/me/tokens", object{"name": "ci"}).Token
		first.job.stop()

		renewed := term.with("SLUICE_MASTER_KEY=" + secret.NewKey().Encode())
		require.Contains(t, renewed.fails("rekey"), "set SLUICE_MASTER_KEY_PREVIOUS")
		require.Contains(t, renewed.fails("rekey", "--master-key-previous", secret.NewKey().Encode()), "nothing was changed")
		require.Contains(t, renewed.with("SLUICE_MASTER_KEY_PREVIOUS="+old).ok("rekey"), "new key: 1.")
		require.Contains(t, term.fails("serve"), "does not open the stored secrets")

		second := renewed.serve()
		require.True(t, second.reach(events).post(object{"type": "t"}).Ignored)
		user := terminal{t: t}.with("SLUICE_URL=" + second.url)
		require.Contains(t, user.ok("teams", "--token", token), "Platform")
		require.Contains(t, user.fails("teams", "--token", first.admin.Token), "run sluice login")
	})
}

func TestRekeyOfTheDataFolder(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite(t)
	term, key := serverTerminal(t, db).withOutsideTemporal(), filepath.Join(db.Dir, "data", "master.key")
	first := term.serve().signIn()
	events := first.endpoint(nil)
	require.Contains(t, term.fails("rekey"), "stop it first")
	first.job.stop()
	old, err := os.ReadFile(key)
	require.NoError(t, err)
	term.ok("rekey")

	// As after a crash between the commit and the rename.
	require.NoError(t, os.Rename(key, key+".next"))
	require.NoError(t, os.WriteFile(key, old, 0o600))
	require.Contains(t, term.fails("serve"), "run sluice rekey to finish it")
	term.ok("rekey")
	second := term.serve()
	require.True(t, second.reach(events).post(object{"type": "t"}).Ignored)
	second.job.stop()

	own := term.with("SLUICE_MASTER_KEY=" + secret.NewKey().Encode())
	own.ok("rekey")
	require.NoFileExists(t, key)
	require.True(t, own.serve().reach(events).post(object{"type": "t"}).Ignored)
}

func TestResetPasswordWhileServing(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		term := serverTerminal(t, db).withOutsideTemporal()
		s := term.serve().signIn()
		require.Contains(t, term.fails("reset-password", "nobody@example.com"), "there is no such user")

		password := term.start("reset-password", strings.ToUpper(adminEmail)).exits(0).await(`Password: (\S+)`)
		require.Equal(t, models.CodeUnauthenticated, s.refusal(http.MethodGet, "/me", nil).Code)
		_, err := client.Login(t.Context(), s.url, adminEmail, password)
		require.NoError(t, err)

		require.NotContains(t, term.typing(adminPassword+"\r\n").ok("reset-password", "--ask", adminEmail), adminPassword)
		s.signIn()
	})
}

func TestConfigurationManualRuns(t *testing.T) {
	t.Parallel()
	term := serverTerminal(t, testdb.SQLite(t)).withOutsideTemporal().with("SLUICE_ADMIN_EMAIL=")
	term.serve().job.stop()
	output := term.shell(manualScript(t, "configuration.md"))
	for _, want := range []string{"Backed up to", "sealed under the new key", "is reset"} {
		require.Contains(t, output, want)
	}
}
