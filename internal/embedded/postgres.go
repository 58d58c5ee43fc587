//go:build !noembed

package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/iancoleman/strcase"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"

	"sluice/internal/embedded/schema"
)

// maxNameBytes is where PostgreSQL silently cuts a database's name.
const maxNameBytes = 63

func preparePostgres(ctx context.Context, databaseURL string, schemas schema.Shipped) (stores, error) {
	base, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a malformed one.
		return stores{}, errors.New("the database URL is not a valid PostgreSQL connection string")
	}
	prefix := cmp.Or(base.Database, base.User)
	historyName, visibilityName := prefix+"_temporal", prefix+"_temporal_visibility"
	if len(visibilityName) > maxNameBytes {
		return stores{}, fmt.Errorf("the name %q is longer than PostgreSQL's %d bytes: give the database a shorter name", visibilityName, maxNameBytes)
	}
	if err := createDatabases(ctx, base, historyName, visibilityName); err != nil {
		return stores{}, err
	}
	history, err := postgresStore(ctx, base, historyName, historyConnections, schemas.PostgresHistory)
	if err != nil {
		return stores{}, err
	}
	visibility, err := postgresStore(ctx, base, visibilityName, visibilityConnections, schemas.PostgresVisibility)
	return stores{history: history, visibility: visibility}, err
}

// createDatabases looks first, so that a role without CREATEDB can use databases made for it.
func createDatabases(ctx context.Context, base *pgx.ConnConfig, names ...string) error {
	conn, err := pgx.ConnectConfig(ctx, base)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, name := range names {
		var exists bool
		if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&exists); err != nil {
			return err
		}
		if exists {
			continue
		}
		if _, err := conn.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize()); err != nil && !isDuplicate(err) {
			return fmt.Errorf("create database %q (give the role CREATEDB, or create it with that role as owner): %w", name, err)
		}
	}
	return nil
}

// isDuplicate recognises losing a race with the same statement of a killed
// process, which PostgreSQL runs to its end.
func isDuplicate(err error) bool {
	const duplicateDatabase, uniqueViolation = "42P04", "23505"
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains([]string{duplicateDatabase, uniqueViolation}, pgErr.Code)
}

func postgresStore(ctx context.Context, base *pgx.ConnConfig, name string, connections int, migrate func(context.Context, *sql.DB) error) (*config.SQL, error) {
	target := base.Copy()
	target.Database = name
	// A schema chosen for the ledger does not exist in this database.
	delete(target.RuntimeParams, "search_path")

	db := stdlib.OpenDB(*target)
	if err := errors.Join(migrate(ctx, db), db.Close()); err != nil {
		return nil, fmt.Errorf("set up database %q: %w", name, err)
	}
	return &config.SQL{
		PluginName:   postgresql.PluginNamePGX,
		DatabaseName: name,
		// The server's own way to connect takes a host and a password. This one
		// keeps all that a URL can say: TLS, sockets, several hosts.
		Connect: func(*config.SQL) (*sqlx.DB, error) { return openPool(target, connections), nil },
	}, nil
}

// openPool maps types and column names as the server's queries expect.
func openPool(target *pgx.ConnConfig, connections int) *sqlx.DB {
	durationsAsIntegers := stdlib.OptionAfterConnect(func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterDefaultPgType(time.Duration(0), "int8")
		conn.TypeMap().RegisterDefaultPgType(new(time.Duration), "int8")
		return nil
	})
	db := sqlx.NewDb(stdlib.OpenDB(*target, durationsAsIntegers), "pgx")
	db.MapperFunc(strcase.ToSnake)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return db
}
