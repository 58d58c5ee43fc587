package catalog

import (
	"context"
	"errors"
	"strconv"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"sluice/internal/store"
)

const cacheEntries = 10_000

// cache holds what was loaded at a version. Keys that named nothing are kept apart, so that junk cannot evict real entries.
type cache[T any] struct {
	found   *lru.Cache[string, versioned[T]]
	missing *lru.Cache[string, int64]
	loading singleflight.Group
}

type versioned[T any] struct {
	version int64
	value   *T
}

func newCache[T any]() *cache[T] {
	// New fails only for a size below one.
	found, _ := lru.New[string, versioned[T]](cacheEntries)
	missing, _ := lru.New[string, int64](cacheEntries)
	return &cache[T]{found: found, missing: missing}
}

// peek returns nil and true for a key that is known to name nothing.
func (c *cache[T]) peek(key string, version int64) (*T, bool) {
	if entry, ok := c.found.Get(key); ok && entry.version == version {
		return entry.value, true
	}
	at, ok := c.missing.Get(key)
	return nil, ok && at == version
}

// get loads a key once however many callers miss it together.
func (c *cache[T]) get(ctx context.Context, key string, version int64, load func(context.Context) (*T, error)) (*T, error) {
	if value, ok := c.peek(key, version); ok {
		return value, nil
	}
	return shared(ctx, &c.loading, strconv.FormatInt(version, 10)+"/"+key, func(ctx context.Context) (*T, error) {
		return c.fill(ctx, key, version, load)
	})
}

// fill may see data newer than version. That is safe: once a newer version is known, the entry no longer matches.
func (c *cache[T]) fill(ctx context.Context, key string, version int64, load func(context.Context) (*T, error)) (*T, error) {
	value, err := load(ctx)
	switch {
	case errors.Is(err, store.ErrNotFound):
		c.found.Remove(key)
		c.missing.Add(key, version)
		return nil, nil
	case err != nil:
		return nil, err
	}
	c.found.Add(key, versioned[T]{version, value})
	return value, nil
}
