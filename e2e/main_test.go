// Package e2e tests Sluice whole, on real databases and a real Temporal server.
// Linking that server is slow, so every test that needs it is in this package.
package e2e

import (
	"os"
	"testing"

	"sluice/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }
