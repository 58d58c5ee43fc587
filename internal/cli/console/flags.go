package console

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// The annotations of a flag.
const (
	variableKey = "variable"
	secretKey   = "secret"
)

const fileSuffix = "-file"

// Bind lets a variable set the flag of that name when the command line does not. The variable is read
// after help is printed, so its value never shows there as a default.
func Bind(flags *pflag.FlagSet, name, variable string) {
	flag := flags.Lookup(name)
	flag.Annotations = map[string][]string{variableKey: {variable}}
	flag.Usage += " [$" + variable + "]"
}

// Secret adds a bound flag, and a second one that names a file with the value.
func Secret(flags *pflag.FlagSet, target *string, name, variable, usage string) {
	flags.StringVar(target, name, "", usage)
	Bind(flags, name, variable)
	flags.Lookup(name).Annotations[secretKey] = []string{}
	flags.String(name+fileSuffix, "", "read --"+name+" from this `file`")
	Bind(flags, name+fileSuffix, variable+"_FILE")
}

// Variable returns the variable that is bound to a flag, if any.
func Variable(flag *pflag.Flag) string { return strings.Join(flag.Annotations[variableKey], "") }

// Name is how a message refers to a bound flag, which the user may have set either way.
func Name(flag *pflag.Flag) string { return Variable(flag) + " (--" + flag.Name + ")" }

// Resolve fills in the bound flags that the command line left out, and reads the secrets' files.
func (c *Console) Resolve(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		if _, secret := flag.Annotations[secretKey]; secret {
			errs = append(errs, c.resolveSecret(flag, flags.Lookup(flag.Name+fileSuffix)))
		} else if value := c.Env[Variable(flag)]; value != "" && !flag.Changed && flag.Value.Set(value) != nil {
			errs = append(errs, fmt.Errorf("%s: %q is not a valid %s", Name(flag), value, flag.Value.Type()))
		}
	})
	return errors.Join(errs...)
}

func (c *Console) resolveSecret(flag, fileFlag *pflag.Flag) error {
	value, path := flag.Value.String(), fileFlag.Value.String()
	if !flag.Changed && !fileFlag.Changed {
		value, path = c.Env[Variable(flag)], c.Env[Variable(fileFlag)]
	}
	if value != "" && path != "" {
		return fmt.Errorf("set %s or %s, not both", Name(flag), Name(fileFlag))
	}
	if path != "" {
		var err error
		if value, err = ReadSecret(path); err != nil {
			return fmt.Errorf("%s: %w", Name(fileFlag), err)
		}
	}
	return flag.Value.Set(value)
}
