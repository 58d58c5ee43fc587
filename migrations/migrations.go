// Package migrations holds the ledger's schema as versioned SQL, and brings a database up to it.
//
// A released file is never edited: a change is a new file with the next number.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed *.sql
var files embed.FS

// Dialect is one database's spelling of the column types that the files use.
type Dialect struct {
	name goose.Dialect
	// Row declares the columns of models.Row. Key is text that is compared byte for byte.
	Row, Key, Time, Bytes string
}

// The two databases.
var (
	Postgres = Dialect{
		name:  goose.DialectPostgres,
		Row:   `seq BIGINT GENERATED ALWAYS AS IDENTITY, id TEXT COLLATE "C" PRIMARY KEY, created_at TIMESTAMPTZ NOT NULL`,
		Key:   `TEXT COLLATE "C"`,
		Time:  "TIMESTAMPTZ",
		Bytes: "BYTEA",
	}
	SQLite = Dialect{
		name:  goose.DialectSQLite3,
		Row:   "seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, created_at TIMESTAMP NOT NULL",
		Key:   "TEXT",
		Time:  "TIMESTAMP",
		Bytes: "BLOB",
	}
)

// Up applies the migrations that db lacks. It refuses a database that a later release has migrated.
func Up(ctx context.Context, db *sql.DB, dialect Dialect) error {
	provider, err := newProvider(db, dialect)
	if err != nil {
		return fmt.Errorf("load the migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d and this Sluice knows only %d: run a newer release", current, known)
	}
	return nil
}

func newProvider(db *sql.DB, dialect Dialect) (*goose.Provider, error) {
	scripts, err := template.ParseFS(files, "*.sql")
	if err != nil {
		return nil, err
	}
	options := []goose.ProviderOption{goose.WithDisableGlobalRegistry(true), goose.WithTableName("schema_migrations")}
	for _, script := range scripts.Templates() {
		migration, err := render(script, dialect)
		if err != nil {
			return nil, err
		}
		options = append(options, goose.WithGoMigrations(migration))
	}
	if dialect == Postgres {
		// Replicas start together. One that finds the lock taken asks again each second, for ten minutes.
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
		if err != nil {
			return nil, err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	return goose.NewProvider(dialect.name, db, nil, options...)
}

func render(script *template.Template, dialect Dialect) (*goose.Migration, error) {
	version, err := goose.NumericComponent(script.Name())
	if err != nil {
		return nil, err
	}
	var statements strings.Builder
	if err := script.Execute(&statements, dialect); err != nil {
		return nil, err
	}
	up := func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statements.String())
		return err
	}
	return goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil), nil
}
