// Package store is the only code that speaks SQL. It keeps the configuration and the ledger in
// PostgreSQL or SQLite; what differs between the two is in dialect.go.
package store

import (
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"sluice/migrations"
)

// Errors that callers tell apart.
var (
	ErrNotFound = gorm.ErrRecordNotFound
	// ErrDuplicate means a unique value is taken.
	ErrDuplicate = gorm.ErrDuplicatedKey
)

// Config says where the data is.
type Config struct {
	// URL is a PostgreSQL database. Empty means SQLite in Dir.
	URL string
	Dir string
}

// Store is a database, or one transaction in it.
type Store struct {
	// reader and writer differ only for SQLite outside a transaction.
	reader, writer *gorm.DB
	postgres       bool
}

// Open connects and applies the migrations that are due.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	open, dialect := openSQLite, migrations.SQLite
	if cfg.URL != "" {
		open, dialect = openPostgres, migrations.Postgres
	}
	s, err := open(cfg)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	db, err := s.writer.DB()
	if err == nil {
		err = migrations.Up(ctx, db, dialect)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func gormConfig() *gorm.Config {
	return &gorm.Config{
		// gorm's logger prints the values of a failed statement, and those include facts.
		Logger:                 logger.Discard,
		SkipDefaultTransaction: true,
		TranslateError:         true,
	}
}

// Close closes every connection.
func (s *Store) Close() error {
	var errs []error
	for _, handle := range []*gorm.DB{s.reader, s.writer} {
		db, err := handle.DB()
		if err == nil {
			err = db.Close()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.ConfigVersion(ctx)
	return err
}

func (s *Store) read(ctx context.Context) *gorm.DB  { return s.reader.WithContext(ctx) }
func (s *Store) write(ctx context.Context) *gorm.DB { return s.writer.WithContext(ctx) }
