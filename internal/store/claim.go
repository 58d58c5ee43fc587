package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"time"
)

// ErrClaimed means that another process is using the database in a way that excludes this one.
var ErrClaimed = errors.New("another Sluice process is using this database")

// Claim marks a PostgreSQL database as in use until release is called: by this process alone, or
// by any number that share it. The mark dies with its connection, so it is renewed after a restart of the server.
func (s *Store) Claim(ctx context.Context, alone bool) (release func(), err error) {
	db, err := s.writer.DB()
	if err != nil {
		return nil, err
	}
	conn, err := claim(ctx, db, alone)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(5 * time.Second):
			}
			if conn == nil || conn.PingContext(ctx) != nil {
				discard(conn)
				conn, _ = claim(ctx, db, alone) // A failure is tried again on the next round.
			}
		}
		discard(conn)
	}()
	return func() { cancel(); <-done }, nil
}

func claim(ctx context.Context, db *sql.DB, alone bool) (*sql.Conn, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	take := "pg_advisory_lock_shared"
	if alone {
		take = "pg_advisory_lock"
	}
	// The short wait covers a predecessor whose connection the server has not yet seen close.
	_, err = conn.ExecContext(ctx, "SET lock_timeout = '2s'; SELECT "+take+"(hashtextextended('process', 0))")
	if err != nil {
		discard(conn)
		if lockTimedOut(err) {
			return nil, ErrClaimed
		}
		return nil, err
	}
	return conn, nil
}

// discard closes a connection for good, where Close would hand it, lock and all, back to the pool.
func discard(conn *sql.Conn) {
	if conn != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	}
}
