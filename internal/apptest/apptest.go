// Package apptest wires the use cases for the tests of the HTTP packages.
package apptest

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"sluice/internal/catalog"
	"sluice/internal/dispatch"
	"sluice/internal/ledger"
	"sluice/internal/manage"
	"sluice/internal/receive"
	"sluice/internal/runs"
	"sluice/internal/tally"
	"sluice/internal/testdb"
)

// App is one process's use cases. Its Temporal is down, so events stay pending until a test decides them.
type App struct {
	Manage   *manage.Service
	Receiver *receive.Receiver
	Ledger   *ledger.Ledger
}

// New completes deps, which holds a Store, Keys and settings, and stops the parts when the test ends.
// temporalUI may be empty.
func New(t testing.TB, deps manage.Deps, temporalUI string, log *slog.Logger) App {
	t.Helper()
	port, err := testdb.FreePort()
	require.NoError(t, err)
	deps.Runs, err = runs.New(runs.Config{Options: client.Options{HostPort: fmt.Sprintf("127.0.0.1:%d", port)}, UIURL: temporalUI, Logger: log})
	require.NoError(t, err)
	t.Cleanup(deps.Runs.Close)

	deps.Catalog, deps.Tally = catalog.New(deps.Store, deps.Keys), tally.New(deps.Store)
	deps.Ledger = ledger.New(deps.Store, deps.Catalog, deps.Runs)
	deps.Dispatcher = dispatch.New(deps.Store, deps.Ledger, deps.Runs, log)
	t.Cleanup(deps.Dispatcher.Close)
	return App{
		Manage:   manage.New(deps),
		Receiver: receive.New(receive.Deps{Catalog: deps.Catalog, Ledger: deps.Ledger, Dispatcher: deps.Dispatcher, Tally: deps.Tally, Logger: log}),
		Ledger:   deps.Ledger,
	}
}
