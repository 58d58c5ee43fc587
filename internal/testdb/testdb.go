// Package testdb gives tests real databases: a folder for SQLite, or a fresh
// database on a throwaway PostgreSQL server that the test binary starts itself.
//
// A package that uses PostgreSQL stops that server from its TestMain:
//
//	func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }
package testdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Target is where one test keeps its data.
type Target struct {
	// URL is a PostgreSQL database. Empty means SQLite in Dir.
	URL string
	// Dir is a temporary folder, whichever the database.
	Dir string
}

// shared is the one PostgreSQL server of this test binary.
var shared struct {
	managed   bool // Main is running, so the server will be stopped.
	once      sync.Once
	server    *Server
	err       error
	databases atomic.Int64
}

// Main runs the tests, stops PostgreSQL if one of them started it, and returns
// the exit code.
func Main(m *testing.M) int {
	shared.managed = true
	code := m.Run()
	if errors.Is(shared.err, ErrNotInstalled) {
		fmt.Fprintf(os.Stderr, "\n*** THE POSTGRESQL TESTS DID NOT RUN: %v ***\n\n", shared.err)
	}
	if shared.server != nil {
		if err := shared.server.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "testdb:", err)
			return 1
		}
	}
	return code
}

// SQLite returns an empty folder for SQLite files.
func SQLite(tb testing.TB) Target {
	tb.Helper()
	return Target{Dir: tb.TempDir()}
}

// Postgres returns an empty database that is dropped when the test ends. Where
// PostgreSQL is not installed it skips the test, or fails it if CI is "true".
func Postgres(tb testing.TB) Target {
	tb.Helper()
	require.True(tb, shared.managed, "call testdb.Main from this package's TestMain")

	// The server outlives the test that happens to start it, and the clean-up
	// runs after the test's context has ended.
	ctx := context.WithoutCancel(tb.Context())
	shared.once.Do(func() { shared.server, shared.err = Start(ctx, Options{}) })
	if errors.Is(shared.err, ErrNotInstalled) && os.Getenv("CI") != "true" {
		tb.Skipf("NOT RUN ON POSTGRESQL: %v", shared.err)
	}
	require.NoError(tb, shared.err)

	name := fmt.Sprintf("test_%d", shared.databases.Add(1))
	require.NoError(tb, shared.server.CreateDatabase(ctx, name))
	tb.Cleanup(func() { require.NoError(tb, shared.server.dropDatabases(ctx, name)) })
	return Target{URL: shared.server.URL(name), Dir: tb.TempDir()}
}

// Each runs test as the parallel subtests "sqlite" and "postgres".
func Each(t *testing.T, test func(t *testing.T, db Target)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, SQLite(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}
