package receive

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestLargeCallsWaitForRoomAndUsualOnesDoNot(t *testing.T) {
	r, gzipped := New(Deps{}), http.Header{"Content-Encoding": {"gzip"}}
	var large, split models.EndpointSpec
	large.MaxBodyBytes, split.SplitPointer = models.MaxBodyBytes, new("/items")
	// A caller that cannot wait shows who would have to.
	hurried, cancel := context.WithCancel(t.Context())
	cancel()

	largest, err := r.reserve(t.Context(), &large, gzipped, models.MaxBodyBytes)
	require.NoError(t, err, "the largest call fits")
	require.False(t, r.room.TryAcquire(1))

	_, err = r.reserve(hurried, &large, gzipped, 100)
	require.Equal(t, errBusy, err, "a compressed body counts as its endpoint's limit")
	_, err = r.reserve(hurried, &split, nil, 10_000)
	require.Equal(t, errBusy, err, "a body that splits counts as its items")
	_, err = r.reserve(hurried, &large, nil, models.DefaultMaxBodyBytes)
	require.NoError(t, err)

	largest.release()
	largest.release()
	batch, err := r.reserve(t.Context(), &split, nil, 100_000)
	require.NoError(t, err)
	batch.fit(10)
	require.True(t, r.room.TryAcquire(roomPerProcess-200_000-10*bytesPerItem), "it keeps only what its body and its items need")
	require.False(t, r.room.TryAcquire(1))
}
