package catalog

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/store"
	"sluice/models"
	"sluice/signature"
)

func TestAReplacedSecretVerifiesUntilItsGraceEnds(t *testing.T) {
	verifier, err := signature.New(signature.Config{Scheme: signature.AutoSweV1})
	require.NoError(t, err)
	until := time.Date(2027, time.January, 2, 12, 0, 0, 0, time.UTC)
	door := Door{Endpoint: models.Endpoint{PreviousUntil: &until}, verifier: verifier, secrets: []string{"current", "replaced"}}
	verify := func(secret string, now time.Time) error {
		header := http.Header{}
		require.NoError(t, verifier.Sign(header, nil, now, secret))
		return door.Verify(header, nil, now)
	}
	require.NoError(t, verify("replaced", until.Add(-time.Second)))
	require.Error(t, verify("replaced", until))
	require.NoError(t, verify("current", until))
}

func TestTheCacheKeepsAnswersForOneVersionAndNoFailure(t *testing.T) {
	c, down := newCache[string](), errors.New("the database is down")
	for i, step := range []struct {
		version int64
		// stored and fault are what a load would return.
		stored *string
		fault  error
		want   *string
		err    error
	}{
		{version: 1, stored: new("old"), want: new("old")},
		{version: 1, stored: new("new"), want: new("old")},
		{version: 2, fault: down, err: down},
		{version: 2, stored: new("new"), want: new("new")},
		{version: 3, fault: store.ErrNotFound},
		{version: 3, fault: down},
		{version: 4, stored: new("back"), want: new("back")},
	} {
		got, err := c.get(t.Context(), "key", step.version, func(context.Context) (*string, error) { return step.stored, step.fault })
		require.Equal(t, step.err, err, "step %d", i)
		require.Equal(t, step.want, got, "step %d", i)
	}
}

func TestUnknownKeysEvictNoRealEntry(t *testing.T) {
	c := newCache[string]()
	_, err := c.get(t.Context(), "real", 1, func(context.Context) (*string, error) { return new("kept"), nil })
	require.NoError(t, err)
	for n := range 2 * cacheEntries {
		_, err := c.get(t.Context(), strconv.Itoa(n), 1, func(context.Context) (*string, error) { return nil, store.ErrNotFound })
		require.NoError(t, err)
	}
	got, _ := c.peek("real", 1)
	require.Equal(t, new("kept"), got)
	require.Equal(t, cacheEntries, c.missing.Len())
}
