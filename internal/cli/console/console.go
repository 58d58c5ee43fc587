// Package console is a command's surroundings: its environment, its streams, and flags that
// variables and files can set. Text goes out through it so that nobody's input can steer the terminal.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// Console is what one run of a command may touch of its process.
type Console struct {
	Env      Env
	In       io.Reader
	Out, Err io.Writer
}

// New takes env in the form of os.Environ.
func New(env []string, stdin io.Reader, stdout, stderr io.Writer) *Console {
	c := &Console{Env: Env{}, In: stdin, Out: stdout, Err: stderr}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		c.Env[name] = value
	}
	return c
}

// Env is the environment, by name.
type Env map[string]string

// LookupEnv is like os.LookupEnv, but takes an empty variable as unset: Compose passes those.
func (e Env) LookupEnv(name string) (string, bool) { return e[name], e[name] != "" }

// Environ is like os.Environ.
func (e Env) Environ() []string {
	pairs := make([]string, 0, len(e))
	for name, value := range e {
		pairs = append(pairs, name+"="+value)
	}
	return pairs
}

// Printf writes a command's result. Text arguments go through Safe.
func (c *Console) Printf(format string, args ...any) { printSafely(c.Out, format, args) }

// Notef is Printf for what is not the result, such as progress and advice.
func (c *Console) Notef(format string, args ...any) { printSafely(c.Err, format, args) }

// Execute runs the command that args name, reports its error and returns the exit code.
func (c *Console) Execute(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	root.SetIn(c.In)
	root.SetOut(c.Out)
	root.SetErr(c.Err)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
	})
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return c.Resolve(cmd.Flags()) }

	for _, cmd := range root.Commands() {
		cmd.Args = withUsage(cmd.Args)
	}

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			c.Notef("sluice: %s\n", line)
		}
	}
	return 1
}

// withUsage says what the arguments are, where cobra would say only how many.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check != nil && check(cmd, args) != nil {
			return fmt.Errorf("wrong number of arguments: the usage is %s", cmd.UseLine())
		}
		return nil
	}
}
