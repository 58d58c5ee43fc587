package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"sluice/internal/cli/console"
	"sluice/internal/secret"
)

// The files that this package keeps in the data folder.
const (
	lockFile = "sluice.lock"
	keyFile  = "master.key"
	// nextKeyFile holds a generated key from before the secrets are sealed under it until after.
	nextKeyFile = "master.key.next"
)

var errFolderInUse = errors.New("another Sluice process is using it")

// folder is the data folder of an installation on SQLite.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// prepare makes the folder if need be, and closes it to other users.
func (f folder) prepare() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(string(f))
	switch {
	case err != nil || info.Mode().Perm() == 0o700:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return fmt.Errorf("%s is shared with other users: name a folder inside it", f)
	}
	return os.Chmod(string(f), 0o700) //nolint:gosec // A folder needs its search bit.
}

// has is true unless the file is known to be missing: whoever opens it meets any other error.
func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// lock makes this process the folder's only user. The system drops the lock if the process dies.
func (f folder) lock() (unlock func() error, err error) {
	lock := flock.New(f.path(lockFile))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errFolderInUse
	}
	if err != nil {
		return nil, fmt.Errorf("the data folder %s: %w", f, err)
	}
	return lock.Unlock, nil
}

// keyOrNew returns the key in a file. Without the file it returns a new key, which it does not write.
func (f folder) keyOrNew(name string) (key secret.Key, found bool, err error) {
	text, err := console.ReadSecret(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return secret.NewKey(), false, nil
	}
	if err != nil {
		return key, false, err
	}
	if key, err = secret.ParseKey(text); err != nil {
		return key, true, fmt.Errorf("%s: %w", f.path(name), err)
	}
	return key, true, nil
}

func (f folder) writeKey(name string, key secret.Key) error {
	return console.WritePrivate(f.path(name), []byte(key.Encode()+"\n"))
}
