package schema

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// wholeSchema creates the latest version in an empty database.
const wholeSchema = "schema.sql"

// The server checks this table at start, and Temporal's tool reads it too.
const createVersionTable = `CREATE TABLE IF NOT EXISTS schema_version (
	version_partition INT NOT NULL,
	db_name VARCHAR(255) NOT NULL,
	creation_time TIMESTAMP,
	curr_version VARCHAR(64),
	min_compatible_version VARCHAR(64),
	PRIMARY KEY (version_partition, db_name))`

// step is one version's manifest.
type step struct {
	Version       string   `json:"CurrVersion"`
	MinCompatible string   `json:"MinCompatibleVersion"`
	Files         []string `json:"SchemaUpdateCqlFiles"`
}

func migratePostgres(ctx context.Context, tx *sql.Tx, files fs.FS) error {
	// The lock waits out a killed process whose commit is still under way.
	const query = "SELECT current_database() FROM pg_advisory_xact_lock(hashtext('temporal schema'))"
	var name string
	if err := tx.QueryRowContext(ctx, query).Scan(&name); err != nil {
		return err
	}
	return upgrade(ctx, tx, files, name)
}

func migrateSQLite(ctx context.Context, tx *sql.Tx, files fs.FS) error {
	return upgrade(ctx, tx, files, "main")
}

// upgrade runs the steps that the database lacks. One that a later server has
// upgraded keeps its version: Temporal keeps its schemas backward compatible.
func upgrade(ctx context.Context, tx *sql.Tx, files fs.FS, name string) error {
	steps, err := readSteps(files)
	if err != nil {
		return err
	}
	current, err := readVersion(ctx, tx)
	if err != nil {
		return err
	}
	if current.Version == "" {
		whole := steps[len(steps)-1]
		whole.Files = []string{wholeSchema}
		steps = []step{whole}
	}
	for _, next := range steps {
		if compare(next, current) <= 0 {
			continue
		}
		for _, file := range next.Files {
			if err := runFile(ctx, tx, files, file); err != nil {
				return err
			}
		}
		current = next
	}
	// Written even when unchanged, since a backup may be restored under another name.
	return writeVersion(ctx, tx, name, current)
}

// readSteps returns at least one step, oldest first.
func readSteps(files fs.FS) ([]step, error) {
	manifests, err := fs.Glob(files, "versioned/*/manifest.json")
	if err != nil {
		return nil, err
	}
	if len(manifests) == 0 {
		return nil, errors.New("the server ships no schema versions")
	}
	steps := make([]step, len(manifests))
	for i, manifest := range manifests {
		text, err := fs.ReadFile(files, manifest)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &steps[i]); err != nil {
			return nil, fmt.Errorf("read %s: %w", manifest, err)
		}
		for j, file := range steps[i].Files {
			steps[i].Files[j] = path.Join(path.Dir(manifest), file)
		}
	}
	slices.SortFunc(steps, compare)
	return steps, nil
}

// compare orders by version; no version comes before any.
func compare(a, b step) int { return semver.Compare("v"+a.Version, "v"+b.Version) }

func runFile(ctx context.Context, tx *sql.Tx, files fs.FS, file string) error {
	text, err := fs.ReadFile(files, file)
	if err != nil {
		return err
	}
	// A concurrent index build cannot be part of a transaction, and gains
	// nothing while the server is not running.
	if _, err := tx.ExecContext(ctx, strings.ReplaceAll(string(text), "INDEX CONCURRENTLY", "INDEX")); err != nil {
		return fmt.Errorf("run %s: %w", file, err)
	}
	return nil
}

// readVersion returns the zero step for an empty database.
func readVersion(ctx context.Context, tx *sql.Tx) (step, error) {
	if _, err := tx.ExecContext(ctx, createVersionTable); err != nil {
		return step{}, err
	}
	var current step
	err := tx.QueryRowContext(ctx, "SELECT curr_version, min_compatible_version FROM schema_version").
		Scan(&current.Version, &current.MinCompatible)
	if errors.Is(err, sql.ErrNoRows) {
		return step{}, nil
	}
	return current, err
}

func writeVersion(ctx context.Context, tx *sql.Tx, name string, current step) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM schema_version"); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO schema_version VALUES (0, $1, CURRENT_TIMESTAMP, $2, $3)",
		name, current.Version, current.MinCompatible)
	return err
}
