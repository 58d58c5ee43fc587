// Package tally counts what happens on each endpoint by the hour. It counts in memory and writes
// every few seconds, so a flood of calls costs the database nothing more than a trickle does.
package tally

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"sluice/internal/store"
	"sluice/models"
)

const (
	// MaxIgnoredTypes is how many event types an endpoint's counts name in one hour.
	MaxIgnoredTypes = 50
	// OtherTypes stands for the types past that limit.
	OtherTypes = "(other types)"

	flushEvery = 2 * time.Second
)

// Source is the endpoint that a count belongs to.
type Source struct{ TeamID, EndpointID string }

type bucket struct {
	Source
	hour int64
}

type key struct {
	bucket
	kind          models.ActivityKind
	label, detail string
}

// Tally is safe for concurrent use.
type Tally struct {
	store *store.Store
	// flushing lets a reader that flushes wait for a flush in progress.
	flushing sync.Mutex

	mu     sync.Mutex
	counts map[key]int64
	types  map[bucket]typeSet
}

// New returns an empty Tally.
func New(s *store.Store) *Tally {
	return &Tally{store: s, counts: map[key]int64{}, types: map[bucket]typeSet{}}
}

// Add counts one occurrence.
func (t *Tally) Add(source Source, now time.Time, kind models.ActivityKind, label, detail string) {
	k := key{bucket{source, now.Truncate(time.Hour).Unix()}, kind, label, detail}
	t.mu.Lock()
	defer t.mu.Unlock()
	if kind == models.ActivityIgnored {
		if t.types[k.bucket] == nil {
			t.types[k.bucket] = typeSet{}
		}
		k = t.types[k.bucket].admit(k)
	}
	t.counts[k]++
}

// Run flushes until ctx ends, and once more then.
func (t *Tally) Run(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(flushEvery):
		}
		write, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		if err := t.Flush(write); err != nil {
			log.WarnContext(ctx, "could not save the activity counts", "error", err)
		}
		cancel()
	}
}

// Flush writes the counts. On failure it keeps them for the next try.
func (t *Tally) Flush(ctx context.Context) error {
	t.flushing.Lock()
	defer t.flushing.Unlock()
	t.mu.Lock()
	counts := t.counts
	t.counts, t.types = map[key]int64{}, map[bucket]typeSet{}
	t.mu.Unlock()
	if len(counts) == 0 {
		return nil
	}
	err := t.write(ctx, counts)
	if err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		for k, n := range counts {
			t.counts[k] += n
		}
	}
	return err
}

// write applies the limit on types again, against what earlier flushes and other replicas stored.
func (t *Tally) write(ctx context.Context, counts map[key]int64) error {
	stored := map[bucket]typeSet{}
	merged := map[key]int64{}
	for k, n := range counts {
		if k.kind == models.ActivityIgnored {
			if stored[k.bucket] == nil {
				types, err := t.store.IgnoredTypes(ctx, k.EndpointID, time.Unix(k.hour, 0))
				if err != nil {
					return err
				}
				stored[k.bucket] = newTypeSet(types)
			}
			k = stored[k.bucket].admit(k)
		}
		merged[k] += n
	}
	rows := make([]models.ActivityCount, 0, len(merged))
	for k, n := range merged {
		rows = append(rows, models.ActivityCount{
			TeamID: k.TeamID, EndpointID: k.EndpointID, Hour: time.Unix(k.hour, 0), Kind: k.kind, Label: k.label, Detail: k.detail, Count: n,
		})
	}
	slices.SortFunc(rows, func(a, b models.ActivityCount) int {
		return cmp.Or(cmp.Compare(a.EndpointID, b.EndpointID), a.Hour.Compare(b.Hour),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Detail, b.Detail))
	})
	return t.store.AddActivity(ctx, rows)
}

// typeSet is the event types that one bucket names.
type typeSet map[string]bool

func newTypeSet(types []string) typeSet {
	set := typeSet{}
	for _, name := range types {
		if name != OtherTypes {
			set[name] = true
		}
	}
	return set
}

// admit returns k, or the key for other types once the set is full.
func (s typeSet) admit(k key) key {
	switch {
	case k.label == OtherTypes || s[k.label]:
	case len(s) < MaxIgnoredTypes:
		s[k.label] = true
	default:
		k.label, k.detail = OtherTypes, ""
	}
	return k
}
