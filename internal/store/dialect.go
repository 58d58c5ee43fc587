package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/libtnb/sqlite"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// SQLiteFile is the ledger's name in the data folder.
const SQLiteFile = "sluice.db"

const (
	postgresConnections = 16
	sqliteReaders       = 8
)

func openPostgres(cfg Config) (*Store, error) {
	conn, err := pgx.ParseConfig(cfg.URL)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not of the form postgres://user:password@host:5432/name")
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = 5 * time.Second
	}
	db := stdlib.OpenDB(*conn, stdlib.OptionAfterConnect(func(ctx context.Context, c *pgx.Conn) error {
		c.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		// A replica that freezes or is cut off inside a transaction must not keep its locks.
		_, err := c.Exec(ctx, "SET idle_in_transaction_session_timeout = '30s'")
		return err
	}))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	handle, err := gorm.Open(postgres.New(postgres.Config{Conn: db}), gormConfig())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{reader: handle, writer: handle, postgres: true}, nil
}

// openSQLite gives writes one connection, so that they queue in the process and never meet SQLITE_BUSY.
func openSQLite(cfg Config) (*Store, error) {
	if err := os.MkdirAll(cfg.Dir, 0o700); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(cfg.Dir, SQLiteFile))
	if err != nil {
		return nil, err
	}
	writer, err := sqlitePool(path, 1)
	if err != nil {
		return nil, err
	}
	reader, err := sqlitePool(path, sqliteReaders)
	if err != nil {
		return nil, err
	}
	return &Store{reader: reader, writer: writer}, nil
}

func sqlitePool(path string, connections int) (*gorm.DB, error) {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(1)"},
		"_txlock": {"immediate"},
		// Times are kept as numbers so that they compare correctly whatever their zone.
		"_time_integer_format": {"unix_micro"},
		"_inttotime":           {"1"},
	}.Encode()}
	db, err := sql.Open(sqlite.DriverName, dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	handle, err := gorm.Open(sqlite.New(sqlite.Config{Conn: db}), gormConfig())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return handle, nil
}

// lock takes a named lock until the transaction ends. SQLite needs none: it has one writer.
func (s *Store) lock(ctx context.Context, name string) error {
	if !s.postgres {
		return nil
	}
	return s.write(ctx).Exec("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", name).Error
}

// lockBelow takes one lock shared and then another exclusively, in one round trip.
func (s *Store) lockBelow(ctx context.Context, shared, name string) error {
	if !s.postgres {
		return nil
	}
	return s.write(ctx).Exec(`SELECT pg_advisory_xact_lock(hashtextextended(?, 0))
		FROM pg_advisory_xact_lock_shared(hashtextextended(?, 0))`, name, shared).Error
}

// unixMicro is the SQL for a time as a number. SQLite's driver knows a time only by its column, so a computed one needs this.
func (s *Store) unixMicro(expression string) string {
	if !s.postgres {
		return expression
	}
	return "CAST(EXTRACT(EPOCH FROM " + expression + ") * 1000000 AS BIGINT)"
}

// deadlocked reports whether PostgreSQL gave the statement up to let another one finish.
func deadlocked(err error) bool { return hasState(err, "40P01") }

func lockTimedOut(err error) bool { return hasState(err, "55P03") }

func hasState(err error, sqlState string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == sqlState
}

// Unavailable reports whether err means that the database could not be reached, did not answer in time, or cannot take writes for now.
func Unavailable(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection failures, exhausted resources, a server that is stopping, a session it ended, and a standby after a failover.
		class := pgErr.Code[:2]
		return class == "08" || class == "53" || class == "57" || pgErr.Code == "25P03" || pgErr.Code == "25006"
	}
	if liteErr, ok := errors.AsType[*modernc.Error](err); ok {
		// The low byte is the primary result code.
		code := liteErr.Code() & 0xff
		return code == sqlite3.SQLITE_BUSY || code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR
	}
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connect || network || pgconn.SafeToRetry(err) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrTxDone) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
