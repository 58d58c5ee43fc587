// Package e2e tests Sluice whole, on real databases and a real Temporal server.
// Linking that server is slow, so every test that needs it is in this package.
package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/embedded"
	"sluice/internal/testdb"
)

// shared is the Temporal server in which each test gets a namespace of its own.
var shared struct {
	once   sync.Once
	dir    string
	server *embedded.Server
	err    error
}

func TestMain(m *testing.M) {
	// A kept connection could outlive a restart, or hold up a shutdown.
	http.DefaultClient.Transport = &http.Transport{DisableKeepAlives: true}
	code := testdb.Main(m)
	if shared.server != nil {
		if err := shared.server.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stop the shared Temporal server:", err)
			code = 1
		}
	}
	_ = os.RemoveAll(shared.dir)
	os.Exit(code)
}

func sharedTemporal(t *testing.T) *embedded.Server {
	t.Helper()
	shared.once.Do(func() {
		if shared.dir, shared.err = os.MkdirTemp("", "sluice-e2e-"); shared.err == nil { //nolint:usetesting // It outlives this test.
			cfg := embedded.Config{DataDir: shared.dir, Logger: slog.New(slog.NewTextHandler(os.Stderr, nil))}
			shared.server, shared.err = embedded.Start(context.WithoutCancel(t.Context()), cfg)
		}
	})
	require.NoError(t, shared.err)
	return shared.server
}
