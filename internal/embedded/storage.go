//go:build !noembed

package embedded

import (
	"context"

	"go.temporal.io/server/common/config"

	"sluice/internal/embedded/schema"
)

// stores are the server's two databases: the workflows themselves, and the
// index that lists and searches them.
type stores struct {
	history, visibility *config.SQL
}

// prepareStorage creates or upgrades both databases and describes them to the server.
func prepareStorage(ctx context.Context, cfg Config) (config.Persistence, error) {
	var (
		prepared stores
		err      error
	)
	schemas := schema.Shipped{Sparse: !cfg.Stock}
	if cfg.DatabaseURL == "" {
		prepared, err = prepareSQLite(ctx, cfg.DataDir, schemas)
	} else {
		prepared, err = preparePostgres(ctx, cfg.DatabaseURL, schemas)
	}
	if err != nil {
		return config.Persistence{}, err
	}
	return config.Persistence{
		NumHistoryShards: historyShards,
		DefaultStore:     "history",
		VisibilityStore:  "visibility",
		DataStores: map[string]config.DataStore{
			"history":    {SQL: prepared.history},
			"visibility": {SQL: prepared.visibility},
		},
	}, nil
}
