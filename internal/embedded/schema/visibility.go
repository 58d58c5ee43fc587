package schema

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
)

// rebuildVisibility migrates SQLite's visibility database, for which the server
// ships no steps, only the whole schema. When that text changes, the tables are
// made anew and the rows put back; all else in them is derived from the rows.
func rebuildVisibility(ctx context.Context, tx *sql.Tx, files fs.FS) error {
	text, err := fs.ReadFile(files, wholeSchema)
	if err != nil {
		return err
	}
	wanted := step{Version: fmt.Sprintf("%x", sha256.Sum256(text))}
	current, err := readVersion(ctx, tx)
	switch {
	case err != nil || current.Version == wanted.Version:
		return err
	case current.Version == "":
		err = runFile(ctx, tx, files, wholeSchema)
	default:
		err = replaceTables(ctx, tx, files)
	}
	if err != nil {
		return err
	}
	return writeVersion(ctx, tx, "main", wanted)
}

func replaceTables(ctx context.Context, tx *sql.Tx, files fs.FS) error {
	// table_info leaves out generated columns. Shadow tables go with their virtual table.
	const (
		listColumns = `SELECT group_concat(name) FROM pragma_table_info('executions_visibility')`
		listDrops   = `SELECT group_concat(format('DROP TABLE "%w";', name), '') FROM pragma_table_list
			WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*' AND name <> 'schema_version'`
		listKept = listColumns + ` WHERE name IN (SELECT name FROM pragma_table_info('kept'))`
	)
	var columns, drops string
	if err := tx.QueryRowContext(ctx, listColumns).Scan(&columns); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, listDrops).Scan(&drops); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "CREATE TABLE kept AS SELECT "+columns+" FROM executions_visibility;"+drops); err != nil {
		return err
	}
	if err := runFile(ctx, tx, files, wholeSchema); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, listKept).Scan(&columns); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO executions_visibility ("+columns+") SELECT "+columns+" FROM kept; DROP TABLE kept")
	return err
}
