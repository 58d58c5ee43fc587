// Package cli is the sluice command. It holds the commands that run a server or open its data;
// those that call a server are in package remote.
package cli

import (
	"context"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/cli/remote"
)

// version is set by the linker.
var version string

// Run runs one command and returns its exit code. Env has the form of os.Environ.
// Ending ctx is the request to stop.
func Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	con := console.New(env, stdin, stdout, stderr)
	root := &cobra.Command{
		Use:     "sluice",
		Short:   "Turn signed webhook calls into Temporal runs, at most one per event",
		Long:    "Sluice turns signed webhook calls into Temporal runs, at most one per event, and records why.\nTo see it work, run: sluice demo",
		Version: buildVersion(),
	}
	addGroup(root, "Run a server:", demoCommand(con), serveCommand(con))
	addGroup(root, "Call a server:", remote.Commands(con)...)
	addGroup(root, "Look after a server's data:", backupCommand(con), rekeyCommand(con), resetPasswordCommand(con))
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { con.Printf("sluice %s\n", buildVersion()) },
	})
	return con.Execute(ctx, root, args)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
