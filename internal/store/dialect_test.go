package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/testdb"
	"sluice/models"
)

func TestADatabaseThatCannotTakeWritesIsUnavailable(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		s, err := Open(t.Context(), Config{URL: db.URL, Dir: db.Dir})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, s.Close()) })
		// SQLite answers as on a full disk, and PostgreSQL as a standby does.
		stopWrites := "PRAGMA max_page_count = 1"
		if s.postgres {
			stopWrites = "SET TRANSACTION READ ONLY"
		}

		err = s.Transact(t.Context(), func(tx *Store) error {
			require.NoError(t, tx.write(t.Context()).Exec(stopWrites).Error)
			_, err := tx.TakeLease(t.Context(), "name", strings.Repeat("a", 1<<20), models.Now(), models.Now())
			return err
		})
		require.True(t, Unavailable(err), "%v", err)
		require.False(t, Unavailable(s.write(t.Context()).Exec("SELECT no_such_column FROM leases").Error))
	})
}
