// Package catalog keeps each endpoint's configuration compiled and in memory, so that a call reads no
// configuration from the database. Everything cached is tagged with the configuration's version.
package catalog

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"sluice/internal/secret"
	"sluice/internal/store"
)

const (
	// trustVersionFor bounds how long another replica's change goes unseen.
	trustVersionFor = 500 * time.Millisecond
	readTimeout     = 3 * time.Second
)

// Catalog is safe for concurrent use.
type Catalog struct {
	store   *store.Store
	keyring *secret.Keyring
	doors   *cache[Door]
	routes  *cache[Route]

	// changes counts this process's own changes, each of which voids the stamp at once.
	changes  atomic.Uint64
	stamp    atomic.Pointer[stamp]
	stamping singleflight.Group
}

type stamp struct {
	version int64
	changes uint64
	readAt  time.Time
}

// New returns an empty Catalog.
func New(s *store.Store, keyring *secret.Keyring) *Catalog {
	return &Catalog{store: s, keyring: keyring, doors: newCache[Door](), routes: newCache[Route]()}
}

// Invalidate makes a change that this process has committed hold from the next call.
func (c *Catalog) Invalidate() { c.changes.Add(1) }

func (c *Catalog) version(ctx context.Context) (int64, error) {
	changes := c.changes.Load()
	if s := c.stamp.Load(); s != nil && s.changes == changes && time.Since(s.readAt) < trustVersionFor {
		return s.version, nil
	}
	s, err := shared(ctx, &c.stamping, strconv.FormatUint(changes, 10), func(ctx context.Context) (*stamp, error) {
		readAt := time.Now()
		version, err := c.store.ConfigVersion(ctx)
		if err != nil {
			return nil, err
		}
		s := &stamp{version, changes, readAt}
		c.stamp.Store(s)
		return s, nil
	})
	if err != nil {
		return 0, err
	}
	return s.version, nil
}

// shared does one read for all concurrent callers. A caller that hangs up does not fail it for the rest.
func shared[T any](ctx context.Context, group *singleflight.Group, key string, read func(context.Context) (*T, error)) (*T, error) {
	value, err, _ := group.Do(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		return read(ctx)
	})
	return value.(*T), err
}
