package testdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// ErrNotInstalled means that PostgreSQL's server programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed (apt install postgresql, or brew install postgresql@17), or its initdb is not on PATH")

// installPatterns are where packages put the programs they keep off PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
}

// findBinaries returns the folder that holds initdb and postgres.
func findBinaries(ctx context.Context) (string, error) {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range installPatterns {
		versions, err := filepath.Glob(pattern)
		if err != nil {
			return "", err
		}
		slices.Reverse(versions)
		dirs = append(dirs, versions...)
	}
	for _, dir := range dirs {
		// Client-only packages ship initdb without the server.
		if isProgram(dir, "initdb") && isProgram(dir, "postgres") {
			return dir, nil
		}
	}
	return "", ErrNotInstalled
}

func isProgram(dir, name string) bool {
	_, err := exec.LookPath(filepath.Join(dir, name))
	return err == nil && filepath.IsAbs(dir)
}

// unprivileged returns whom to run PostgreSQL as, since it refuses to run as
// root. It is nil for any other caller.
func unprivileged() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("find a user to run PostgreSQL as: %w", err)
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}
