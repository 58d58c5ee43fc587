package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/internal/catalog"
	"sluice/internal/cli/config"
	"sluice/internal/manage"
	"sluice/internal/secret"
	"sluice/internal/store"
)

// cleanup undoes what has been opened so far, last first.
type cleanup []func() error

func (c *cleanup) add(undo func() error) { *c = append(*c, undo) }

// run adds its failures to *err, for use with defer.
func (c *cleanup) run(err *error) {
	for _, undo := range slices.Backward(*c) {
		*err = errors.Join(*err, undo())
	}
}

// openStore opens a database that others may be using too.
func openStore(ctx context.Context, data config.Data, opened *cleanup) (*store.Store, error) {
	db, err := store.Open(ctx, store.Config{URL: data.DatabaseURL, Dir: data.Dir})
	if err != nil && data.DatabaseURL != "" {
		return nil, fmt.Errorf("SLUICE_DATABASE_URL (--database-url): %w", err)
	}
	if err != nil {
		return nil, err
	}
	opened.add(db.Close)
	return db, nil
}

// claimStore opens the database and keeps out the processes that cannot share it with this one.
// SQLite is never shared, and PostgreSQL unless alone is set.
func claimStore(ctx context.Context, data config.Data, alone bool, opened *cleanup) (*store.Store, error) {
	if data.DatabaseURL == "" {
		if err := folder(data.Dir).prepare(); err != nil {
			return nil, fmt.Errorf("SLUICE_DATA_DIR (--data-dir): %w", err)
		}
		unlock, err := folder(data.Dir).lock()
		if err != nil {
			return nil, err
		}
		opened.add(unlock)
		return openStore(ctx, data, opened)
	}
	db, err := openStore(ctx, data, opened)
	if err != nil {
		return nil, err
	}
	release, err := db.Claim(ctx, alone)
	if err != nil {
		return nil, err
	}
	opened.add(func() error { release(); return nil })
	return db, nil
}

// unlock returns the keys, having checked that they open every stored secret.
func unlock(ctx context.Context, data config.Data, db *store.Store) (*secret.Keyring, error) {
	if data.Key != nil {
		keys := secret.NewKeyring(*data.Key, data.Previous...)
		return keys, wrongKey("SLUICE_MASTER_KEY (--master-key)", operator(db, keys).CheckKey(ctx))
	}
	dir := folder(data.Dir)
	key, found, err := dir.keyOrNew(keyFile)
	if err != nil {
		return nil, err
	}
	keys := secret.NewKeyring(key, data.Previous...)
	err = operator(db, keys).CheckKey(ctx)
	switch {
	case errors.Is(err, secret.ErrWrongKey) && dir.has(nextKeyFile):
		return nil, errors.New("a change of the master key was cut short: run sluice rekey to finish it")
	case found:
		return keys, wrongKey(dir.path(keyFile), err)
	case errors.Is(err, secret.ErrWrongKey):
		return nil, fmt.Errorf("the database holds secrets, but %s is missing: restore it, or set SLUICE_MASTER_KEY (--master-key)", dir.path(keyFile))
	case err != nil:
		return nil, err
	}
	// Only now, so that a start that lacked the right key leaves no wrong one behind.
	return keys, dir.writeKey(keyFile, key)
}

// wrongKey says what to do about a key that does not open the secrets. It passes other errors through.
func wrongKey(source string, err error) error {
	if errors.Is(err, secret.ErrWrongKey) {
		return fmt.Errorf("%s does not open the stored secrets: use the key that sealed them, "+
			"or set that one as SLUICE_MASTER_KEY_PREVIOUS and run sluice rekey", source)
	}
	return err
}

// operator returns the use cases that need no server.
func operator(db *store.Store, keys *secret.Keyring) *manage.Service {
	return manage.New(manage.Deps{Store: db, Keys: keys, Catalog: catalog.New(db, keys)})
}
