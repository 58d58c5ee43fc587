package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice/internal/cli/config"
	"sluice/internal/cli/console"
	"sluice/internal/embedded"
	"sluice/internal/store"
)

// backupOrder keeps a backup of a running server safe: each copy is at least as new as those before it.
// With Temporal's history newer than the ledger, every run that the ledger calls started is there, and
// one that it is about to start is found under its id and not started again. The other way round,
// started runs would be missing. The visibility index is only made from the history.
var backupOrder = []string{store.SQLiteFile, embedded.HistoryFile, embedded.VisibilityFile}

func backupCommand(con *console.Console) *cobra.Command {
	cmd := operatorCommand(func(ctx context.Context, data config.Data, args []string, _ *cleanup) error {
		if data.DatabaseURL != "" {
			return errors.New("backup is for SQLite: with SLUICE_DATABASE_URL, use PostgreSQL's own tools")
		}
		to := folder(filepath.Clean(args[0]))
		if err := backup(ctx, folder(data.Dir), to); err != nil {
			return err
		}
		con.Printf("Backed up to %s. To restore, stop Sluice and start it with a copy of that folder as --data-dir.\n", to)
		if !to.has(keyFile) {
			con.Notef("The master key is not in the data folder, so it is not in the backup. A restore needs it.\n")
		}
		if !to.has(embedded.HistoryFile) {
			con.Notef("The runs are in your own Temporal, so they are not in the backup.\n")
		}
		return nil
	})
	cmd.Use, cmd.Args = "backup FOLDER", cobra.ExactArgs(1)
	cmd.Short = "Copy the SQLite data and the master key into a new folder"
	cmd.Long = "Copy the ledger, Temporal's data and the master key into a new folder, which works as a data folder.\nThe server can be running."
	return cmd
}

// backup works in a folder beside the target, so that a backup which has its name is whole.
func backup(ctx context.Context, from, to folder) error {
	if entries, err := os.ReadDir(string(to)); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder", to)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(string(to))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(parent, ".sluice-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	partial := folder(dir)

	for _, name := range backupOrder {
		if !from.has(name) {
			continue
		}
		if err := store.CopySQLite(ctx, from.path(name), partial.path(name)); err != nil {
			return err
		}
	}
	for _, name := range []string{keyFile, nextKeyFile} {
		key, found, err := from.keyOrNew(name)
		if found && err == nil {
			err = partial.writeKey(name, key)
		}
		if err != nil {
			return err
		}
	}
	if err := os.Remove(string(to)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return console.Rename(dir, string(to))
}
