// Package embedded runs a Temporal server and its UI inside this process, on
// SQLite or PostgreSQL. Neither has a login, so every port is on loopback.
//
// The build tag noembed leaves both out, which makes the binary much smaller.
package embedded

import (
	"fmt"
	"log/slog"
)

// The SQLite files in Config.DataDir.
const (
	HistoryFile    = "temporal.db"
	VisibilityFile = "temporal-visibility.db"
)

// Config says where the server keeps its data and where it listens. The caller
// must see to it that one server at a time uses that data.
type Config struct {
	// DataDir holds the SQLite files. It is unused with a DatabaseURL.
	DataDir string
	// DatabaseURL names a PostgreSQL database. The server keeps two databases
	// beside it, with the suffixes _temporal and _temporal_visibility.
	DatabaseURL string
	// Port is the gRPC port that clients use; 0 picks a free one.
	Port int
	// UIPort is the port of the UI; 0 picks a free one.
	UIPort int
	// NoUI leaves the UI off.
	NoUI bool
	// Namespace is created at start; empty means "default".
	Namespace string
	// Logger gets the server's errors, and its warnings at debug level. Nil
	// means slog's default.
	Logger *slog.Logger
	// Stock keeps Temporal's own settings and indexes, as a baseline for benchmarks.
	Stock bool
}

// PortError reports that the configured Port or UIPort cannot be listened on.
type PortError struct {
	Port int
	UI   bool
	Err  error
}

func (e *PortError) Error() string {
	what := "server"
	if e.UI {
		what = "UI"
	}
	return fmt.Sprintf("the Temporal %s cannot use port %d: %v", what, e.Port, e.Err)
}

func (e *PortError) Unwrap() error { return e.Err }
