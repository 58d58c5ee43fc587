//go:build !noembed

package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"

	"sluice/internal/embedded/schema"
)

// prepareSQLite uses two files, so that indexing never holds up a workflow's writes.
func prepareSQLite(ctx context.Context, dir string, schemas schema.Shipped) (stores, error) {
	if dir == "" {
		return stores{}, errors.New("it needs a data folder or a database URL")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return stores{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return stores{}, err
	}
	history, err := sqliteStore(ctx, filepath.Join(dir, HistoryFile), schemas.SQLiteHistory)
	if err != nil {
		return stores{}, err
	}
	visibility, err := sqliteStore(ctx, filepath.Join(dir, VisibilityFile), schemas.SQLiteVisibility)
	return stores{history: history, visibility: visibility}, err
}

func sqliteStore(ctx context.Context, path string, migrate func(context.Context, *sql.DB) error) (*config.SQL, error) {
	// The name goes into a file: URI as it is, here and in the server.
	name := (&url.URL{Path: path}).EscapedPath()
	const busyTimeoutMillis = "10000"

	db, err := sql.Open("sqlite", "file:"+name+"?_pragma=busy_timeout="+busyTimeoutMillis)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(migrate(ctx, db), db.Close()); err != nil {
		return nil, fmt.Errorf("set up %s: %w", path, err)
	}
	return &config.SQL{
		PluginName:   sqlite.PluginName,
		DatabaseName: name,
		ConnectAttributes: map[string]string{
			"journal_mode": "wal",
			"synchronous":  "full",
			"busy_timeout": busyTimeoutMillis,
		},
	}, nil
}
