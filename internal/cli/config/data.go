// Package config declares a server's settings as flags and variables, and checks them before anything is opened.
package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"sluice/internal/cli/console"
	"sluice/internal/secret"
)

// Data says where an installation keeps its data and how its secrets are opened.
type Data struct {
	// DatabaseURL is empty for SQLite in Dir.
	DatabaseURL string
	Dir         string
	// Key is nil when the data folder's own is to be used.
	Key      *secret.Key
	Previous []secret.Key
}

// DataFlags adds the flags of Data. The function it returns checks them once they are resolved.
func DataFlags(flags *pflag.FlagSet) func() (Data, error) {
	var (
		data          Data
		key, previous string
	)
	set := settings{flags}
	set.text(&data.Dir, "data-dir", "./sluice-data", "the `folder` for SQLite and the generated master key")
	set.secret(&data.DatabaseURL, "database-url", "a PostgreSQL `URL`, in place of SQLite")
	set.secret(&key, "master-key", "the `key` that seals secrets: 32 bytes in base64")
	set.secret(&previous, "master-key-previous", "the `key` that the master key replaces, until sluice rekey has run")

	return func() (Data, error) {
		var errs []error
		if key != "" {
			parsed, err := secret.ParseKey(key)
			data.Key, errs = &parsed, append(errs, set.blame("master-key", err))
		} else if data.DatabaseURL != "" {
			errs = append(errs, set.blame("master-key",
				errors.New(`is required with PostgreSQL: make one with "openssl rand -base64 32", and keep it safe`)))
		}
		if previous != "" {
			parsed, err := secret.ParseKey(previous)
			data.Previous, errs = []secret.Key{parsed}, append(errs, set.blame("master-key-previous", err))
		}
		if data.Dir == "" {
			errs = append(errs, set.blame("data-dir", errors.New("cannot be empty")))
		}
		return data, errors.Join(errs...)
	}
}

// settings adds flags whose variable follows from their name.
type settings struct{ flags *pflag.FlagSet }

func (s settings) text(target *string, name, value, usage string) {
	s.flags.StringVar(target, name, value, usage)
	console.Bind(s.flags, name, variable(name))
}

func (s settings) number(target *int, name string, value int, usage string) {
	s.flags.IntVar(target, name, value, usage)
	console.Bind(s.flags, name, variable(name))
}

func (s settings) secret(target *string, name, usage string) {
	console.Secret(s.flags, target, name, variable(name), usage)
}

func variable(flag string) string { return "SLUICE_" + upperSnake(flag) }

func upperSnake(flag string) string { return strings.ToUpper(strings.ReplaceAll(flag, "-", "_")) }

// blame says which setting an error is about. It passes nil through.
func (s settings) blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", console.Name(s.flags.Lookup(name)), err)
}
