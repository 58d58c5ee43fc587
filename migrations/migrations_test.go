package migrations_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/libtnb/sqlite"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sluice/internal/store"
	"sluice/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

// start migrates as a starting process does.
func start(t *testing.T, target testdb.Target) error {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: target.URL, Dir: target.Dir})
	if err != nil {
		return err
	}
	return s.Close()
}

func connect(t *testing.T, target testdb.Target) *sql.DB {
	t.Helper()
	driver, source := "pgx", target.URL
	if source == "" {
		driver, source = sqlite.DriverName, filepath.Join(target.Dir, store.SQLiteFile)
	}
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func requireEachAppliedOnce(t *testing.T, db *sql.DB) {
	t.Helper()
	files, err := filepath.Glob("*.sql")
	require.NoError(t, err)
	var applied int
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM schema_migrations WHERE version_id > 0").Scan(&applied))
	require.Len(t, files, applied)
}

func TestASecondStartChangesNothingAndANewerSchemaIsRefused(t *testing.T) {
	testdb.Each(t, func(t *testing.T, target testdb.Target) {
		require.NoError(t, start(t, target))
		require.NoError(t, start(t, target))
		db := connect(t, target)
		requireEachAppliedOnce(t, db)

		_, err := db.ExecContext(t.Context(), "INSERT INTO schema_migrations (version_id, is_applied) VALUES (9999, TRUE)")
		require.NoError(t, err)
		require.ErrorContains(t, start(t, target), "run a newer release")
	})
}

func TestReplicasCanStartTogether(t *testing.T) {
	target := testdb.Postgres(t)
	var replicas errgroup.Group
	for range 4 {
		replicas.Go(func() error { return start(t, target) })
	}
	require.NoError(t, replicas.Wait())
	requireEachAppliedOnce(t, connect(t, target))
}
