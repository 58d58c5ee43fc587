// Package schema creates and upgrades the Temporal server's databases from the
// SQL that the server ships.
//
// Temporal's own tool runs statements one by one and cannot upgrade SQLite. Here
// each database changes in one transaction, so a process killed at any moment
// leaves it either as it was or up to date.
package schema

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"

	temporalschema "go.temporal.io/server/schema"
)

// migration brings a database up to the SQL in files.
type migration func(ctx context.Context, tx *sql.Tx, files fs.FS) error

// Shipped is the SQL that comes with the server.
type Shipped struct {
	// Sparse leaves empty values out of the visibility indexes.
	Sparse bool
}

// PostgresHistory migrates the PostgreSQL database that holds workflows.
func (s Shipped) PostgresHistory(ctx context.Context, db *sql.DB) error {
	return s.apply(ctx, db, "postgresql/v12/temporal", migratePostgres)
}

// PostgresVisibility migrates the PostgreSQL database that lists workflows.
func (s Shipped) PostgresVisibility(ctx context.Context, db *sql.DB) error {
	return s.apply(ctx, db, "postgresql/v12/visibility", migratePostgres)
}

// SQLiteHistory migrates the SQLite database that holds workflows.
func (s Shipped) SQLiteHistory(ctx context.Context, db *sql.DB) error {
	return s.apply(ctx, db, "sqlite/v3/temporal", migrateSQLite)
}

// SQLiteVisibility migrates the SQLite database that lists workflows.
func (s Shipped) SQLiteVisibility(ctx context.Context, db *sql.DB) error {
	return s.apply(ctx, db, "sqlite/v3/visibility", rebuildVisibility)
}

func (s Shipped) apply(ctx context.Context, db *sql.DB, dir string, migrate migration) error {
	files, err := fs.Sub(temporalschema.Assets(), dir)
	if err != nil {
		return err
	}
	if s.Sparse {
		files = sparseFiles{files}
	}
	return atomically(ctx, db, files, migrate)
}

func atomically(ctx context.Context, db *sql.DB, files fs.FS, migrate migration) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := migrate(ctx, tx, files); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}
