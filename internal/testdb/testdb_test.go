package testdb

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestPostgresIsFreshAndDropped(t *testing.T) {
	t.Parallel()
	kept := Postgres(t)
	require.DirExists(t, kept.Dir)
	run(t, kept.URL, "CREATE TABLE things (id int)")

	var name string
	t.Run("another test", func(t *testing.T) {
		db := Postgres(t)
		run(t, db.URL, "CREATE TABLE things (id int)")
		config, err := pgx.ParseConfig(db.URL)
		require.NoError(t, err)
		name = config.Database
		require.NoError(t, shared.server.CreateDatabase(t.Context(), name+"_temporal"))
	})

	require.Zero(t, run(t, kept.URL, "SELECT FROM pg_database WHERE datname IN ($1, $2)", name, name+"_temporal"))
}

func TestServerFaults(t *testing.T) {
	t.Parallel()
	Postgres(t) // Skips or fails where PostgreSQL is missing.
	server, err := Start(t.Context(), Options{Durable: true})
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, server.Stop())
		require.NoDirExists(t, server.dir)
	})
	url := server.URL("postgres")
	run(t, url, "CREATE TABLE things AS SELECT 1 AS id")

	require.NoError(t, server.Freeze())
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.Error(t, server.exec(ctx, "SELECT 1"))
	require.NoError(t, server.Thaw())
	require.EqualValues(t, 1, run(t, url, "SELECT FROM things"))

	killed := server.Pid()
	require.NoError(t, server.Kill())
	require.Error(t, server.exec(t.Context(), "SELECT 1"))
	require.NoError(t, server.Restart(t.Context()))
	require.NotEqual(t, killed, server.Pid())
	require.EqualValues(t, 1, run(t, url, "SELECT FROM things"))

	require.NoError(t, server.Freeze(), "Stop must also end a frozen server")
}

// run executes one statement and returns how many rows it touched.
func run(t *testing.T, url, statement string, args ...any) int64 {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	tag, err := conn.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
	return tag.RowsAffected()
}
