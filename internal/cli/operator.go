package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"sluice/internal/cli/config"
	"sluice/internal/cli/console"
	"sluice/internal/secret"
	"sluice/internal/store"
)

// operatorCommand is a command on the data of an installation that exists.
func operatorCommand(run func(ctx context.Context, data config.Data, args []string, opened *cleanup) error) *cobra.Command {
	cmd := &cobra.Command{}
	check := config.DataFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		data, err := check()
		if err != nil {
			return err
		}
		// A mistyped folder must not become a new, empty installation.
		if data.DatabaseURL == "" && !folder(data.Dir).has(store.SQLiteFile) {
			return fmt.Errorf("%s holds no Sluice data: set SLUICE_DATA_DIR (--data-dir) or SLUICE_DATABASE_URL (--database-url) as for the server", data.Dir)
		}
		var opened cleanup
		defer opened.run(&err)
		return run(cmd.Context(), data, args, &opened)
	}
	return cmd
}

func resetPasswordCommand(con *console.Console) *cobra.Command {
	var chosen bool
	cmd := operatorCommand(func(ctx context.Context, data config.Data, args []string, opened *cleanup) error {
		db, err := openStore(ctx, data, opened)
		if err != nil {
			return err
		}
		password := secret.NewPassword()
		if chosen {
			if password, err = con.Password(ctx, "New password"); err != nil {
				return err
			}
		}
		// A password is hashed, not sealed, so no key is needed.
		if err := operator(db, nil).ResetPassword(ctx, args[0], password); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		con.Printf("The password of %s is reset, and their sessions and API tokens have ended.\n", args[0])
		if !chosen {
			con.Printf("  Password: %s\n", password)
		}
		return nil
	})
	cmd.Use, cmd.Args = "reset-password EMAIL", cobra.ExactArgs(1)
	cmd.Short = "Give a user a new password, without signing in"
	cmd.Flags().BoolVar(&chosen, "ask", false, "ask for the password, or read it from standard input, and do not generate one")
	return cmd
}

func rekeyCommand(con *console.Console) *cobra.Command {
	cmd := operatorCommand(func(ctx context.Context, data config.Data, _ []string, opened *cleanup) error {
		db, err := claimStore(ctx, data, false, opened)
		if errors.Is(err, errFolderInUse) || errors.Is(err, store.ErrClaimed) {
			return fmt.Errorf("%w: stop it first", err)
		}
		if err != nil {
			return err
		}
		if data.Key == nil {
			return rekeyFolder(ctx, con, data, db)
		}
		return rekeyToGiven(ctx, con, data, db)
	})
	cmd.Use, cmd.Args = "rekey", cobra.NoArgs
	cmd.Short = "Seal the stored secrets under a new master key"
	cmd.Long = `Seal the stored secrets under a new master key. Sessions end; API tokens survive.

Give the new key as SLUICE_MASTER_KEY and the old one as SLUICE_MASTER_KEY_PREVIOUS.
With neither, the key in the data folder is replaced by a generated one.`
	return cmd
}

// rekeyFolder has both keys on disk while the secrets change hands, so that running it again finishes it after a crash.
func rekeyFolder(ctx context.Context, con *console.Console, data config.Data, db *store.Store) error {
	dir := folder(data.Dir)
	old, found, err := dir.keyOrNew(keyFile)
	if err != nil {
		return err
	}
	if !found && data.Previous == nil {
		return fmt.Errorf("there is no %s: set SLUICE_MASTER_KEY to the new key and SLUICE_MASTER_KEY_PREVIOUS to the old", dir.path(keyFile))
	}
	next, _, err := dir.keyOrNew(nextKeyFile)
	if err != nil {
		return err
	}
	if err := dir.writeKey(nextKeyFile, next); err != nil {
		return err
	}
	count, err := reseal(ctx, db, next, append(data.Previous, old))
	if err != nil {
		return err
	}
	if err := console.Rename(dir.path(nextKeyFile), dir.path(keyFile)); err != nil {
		return err
	}
	con.Printf("Secrets sealed under the new key in %s: %d.\n", dir.path(keyFile), count)
	return nil
}

// rekeyToGiven takes the data folder's key, if there is one, as a previous key.
func rekeyToGiven(ctx context.Context, con *console.Console, data config.Data, db *store.Store) error {
	dir, previous, retired := folder(data.Dir), data.Previous, false
	if data.DatabaseURL == "" {
		old, found, err := dir.keyOrNew(keyFile)
		if err != nil {
			return err
		}
		if retired = found && old != *data.Key; retired {
			previous = append(previous, old)
		}
	}
	if previous == nil {
		return errors.New("set SLUICE_MASTER_KEY_PREVIOUS (--master-key-previous) to the key that SLUICE_MASTER_KEY replaces")
	}
	count, err := reseal(ctx, db, *data.Key, previous)
	if err != nil {
		return err
	}
	con.Printf("Secrets sealed under the new key: %d. Start Sluice with SLUICE_MASTER_KEY alone.\n", count)
	if !retired {
		return nil
	}
	// It opens nothing now, and a backup would pass it off as the key.
	con.Printf("%s is no longer needed, and is removed.\n", dir.path(keyFile))
	return os.Remove(dir.path(keyFile))
}

func reseal(ctx context.Context, db *store.Store, key secret.Key, previous []secret.Key) (int, error) {
	count, err := operator(db, secret.NewKeyring(key, previous...)).Rekey(ctx)
	if errors.Is(err, secret.ErrWrongKey) {
		return 0, errors.New("neither the new nor the previous key opens every stored secret, so nothing was changed")
	}
	return count, err
}
