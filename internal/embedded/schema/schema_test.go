package schema

import (
	"context"
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"
	temporalschema "go.temporal.io/server/schema"
	_ "modernc.org/sqlite"

	"sluice/internal/testdb"
)

var shipped = Shipped{Sparse: true}

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

func TestUpgrade(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, target testdb.Target) {
		db, migrate := open(t, target), migratePostgres
		if target.URL == "" {
			migrate = migrateSQLite
		}
		version := func() string { return text(t, db, "SELECT curr_version FROM schema_version") }

		old := release("CREATE TABLE things (a INT); INSERT INTO things VALUES (1);", map[string]string{"0.2": "not run"})
		require.NoError(t, atomically(t.Context(), db, old, migrate))
		require.Equal(t, "0.2", version())

		steps := map[string]string{"0.2": "not run", "0.9": "ALTER TABLE things ADD COLUMN b INT;", "0.10": "broken"}
		require.ErrorContains(t, atomically(t.Context(), db, release("not run", steps), migrate), "v0.10")
		require.Equal(t, "0.2", version(), "a failed upgrade changes nothing")

		steps["0.10"] = "UPDATE things SET b = a + 1; CREATE INDEX CONCURRENTLY by_b ON things (b);"
		for range 2 {
			require.NoError(t, atomically(t.Context(), db, release("not run", steps), migrate))
			require.Equal(t, "0.10", version())
		}
		require.Equal(t, "2", text(t, db, "SELECT b FROM things"))

		require.NoError(t, atomically(t.Context(), db, old, migrate))
		require.Equal(t, "0.10", version(), "an older server leaves the version alone")
	})
}

// The server's real steps run in a transaction, and end at the columns and
// indexes that a new database gets.
func TestShippedPostgresStepsReachTheWholeSchema(t *testing.T) {
	t.Parallel()
	for dir, migrate := range map[string]func(context.Context, *sql.DB) error{
		"temporal":   shipped.PostgresHistory,
		"visibility": shipped.PostgresVisibility,
	} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			first, err := fs.ReadFile(temporalschema.Assets(), "postgresql/v12/"+dir+"/versioned/v1.0/schema.sql")
			require.NoError(t, err)
			upgraded, fresh := open(t, testdb.Postgres(t)), open(t, testdb.Postgres(t))
			require.NoError(t, atomically(t.Context(), upgraded, release(string(first), map[string]string{"1.0": ""}), migratePostgres))

			require.NoError(t, migrate(t.Context(), upgraded))
			require.NoError(t, migrate(t.Context(), fresh))

			// The steps leave behind cluster_metadata, a table that is no longer used.
			const shape = `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
				SELECT concat_ws(' ', table_name, column_name, data_type) FROM information_schema.columns WHERE table_schema = 'public'
				UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public') AS shape (line)
				WHERE line NOT LIKE '%cluster_metadata %'`
			require.Equal(t, text(t, upgraded, shape), text(t, fresh, shape))
		})
	}
}

func TestSQLiteVisibilityKeepsItsRowsWhenTheSchemaChanges(t *testing.T) {
	t.Parallel()
	db := open(t, testdb.SQLite(t))
	require.NoError(t, shipped.SQLiteVisibility(t.Context(), db))
	_, err := db.ExecContext(t.Context(), `INSERT INTO executions_visibility
		(namespace_id, run_id, start_time, execution_time, workflow_id, workflow_type_name, status, encoding, search_attributes)
		VALUES ('ns', 'run', 0, 0, 'deploy-7', 'Deploy', 1, '', '{"Text01": "payments", "Later": "new"}')`)
	require.NoError(t, err)

	whole, err := fs.ReadFile(temporalschema.Assets(), "sqlite/v3/visibility/schema.sql")
	require.NoError(t, err)
	later := strings.Replace(string(whole), "PRIMARY KEY (", "Later TEXT AS (search_attributes ->> 'Later') STORED, PRIMARY KEY (", 1)
	require.NoError(t, atomically(t.Context(), db, release(later, nil), rebuildVisibility))

	require.Equal(t, "deploy-7 new", text(t, db, `SELECT workflow_id || ' ' || Later FROM executions_visibility
		WHERE rowid IN (SELECT rowid FROM executions_visibility_fts_text('payments'))`))
}

func TestASearchUsesItsSparseIndex(t *testing.T) {
	t.Parallel()
	db := open(t, testdb.SQLite(t))
	require.NoError(t, shipped.SQLiteVisibility(t.Context(), db))
	require.Contains(t, text(t, db, "SELECT sql FROM sqlite_schema WHERE name = 'by_keyword_01'"), "WHERE Keyword01 IS NOT NULL")
	var ignored int
	var plan string
	require.NoError(t, db.QueryRowContext(t.Context(),
		"EXPLAIN QUERY PLAN SELECT run_id FROM executions_visibility WHERE namespace_id = 'ns' AND Keyword01 = 'team'").
		Scan(&ignored, &ignored, &ignored, &plan))
	require.Contains(t, plan, "by_keyword_01")
}

// release lays out SQL as the server ships it: the whole schema, and one file a version.
func release(whole string, steps map[string]string) fs.FS {
	files := fstest.MapFS{wholeSchema: {Data: []byte(whole)}}
	for version, statements := range steps {
		dir := "versioned/v" + version
		files[dir+"/step.sql"] = &fstest.MapFile{Data: []byte(statements)}
		files[dir+"/manifest.json"] = &fstest.MapFile{
			Data: []byte(`{"CurrVersion": "` + version + `", "MinCompatibleVersion": "0.1", "SchemaUpdateCqlFiles": ["step.sql"]}`),
		}
	}
	return files
}

func open(t *testing.T, target testdb.Target) *sql.DB {
	t.Helper()
	driver, source := "pgx", target.URL
	if source == "" {
		driver, source = "sqlite", filepath.Join(target.Dir, "temporal.db")
	}
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func text(t *testing.T, db *sql.DB, query string) string {
	t.Helper()
	var value string
	require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&value))
	return value
}
