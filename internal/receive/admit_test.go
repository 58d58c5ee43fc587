package receive

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/catalog"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/models"
)

// A sender does not repeat a call that got 413, and the endpoint may well allow the size.
func TestWithoutTheDatabaseNoBodyIsCalledTooLarge(t *testing.T) {
	s, err := store.Open(t.Context(), store.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, s.Close())
	r := New(Deps{Catalog: catalog.New(s, secret.NewKeyring(secret.NewKey()))})
	receive := func(size int, header http.Header) (Reply, error) {
		body := strings.NewReader(strings.Repeat(" ", size))
		return r.Receive(t.Context(), Call{EndpointID: "endpoint", Client: address(1), Header: header, Body: body, Length: body.Size()})
	}

	for _, size := range []int{1, models.DefaultMaxBodyBytes + 1} {
		_, err := receive(size, nil)
		require.Error(t, err)
		_, refused := errors.AsType[*models.Error](err)
		require.False(t, refused, "%d bytes: %v", size, err)
	}
	own, err := receive(1, http.Header{deliveryHeader: {"1"}})
	require.NoError(t, err)
	require.True(t, own.Answer.Ignored)
}
