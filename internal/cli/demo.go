package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"sluice/internal/cli/config"
	"sluice/internal/cli/console"
	"sluice/internal/demo"
	"sluice/internal/secret"
	"sluice/internal/server"
)

func demoCommand(con *console.Console) *cobra.Command {
	var (
		exit bool
		port uint16
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show Sluice at work, on throwaway data",
		Long: `Start a server on throwaway data, set up a team, and send it signed events.
The server then stays up to be looked at. No SLUICE_ or TEMPORAL_ variable is read.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := runDemo(cmd.Context(), con, int(port), exit)
			if exit {
				return err // An interrupted check has not passed.
			}
			return unlessStopped(cmd.Context(), err)
		},
	}
	cmd.Flags().BoolVar(&exit, "exit", false, "stop at the end, and fail if anything was not as expected")
	cmd.Flags().Uint16Var(&port, "port", 8080, "the `port` on 127.0.0.1; a free one is used if it is busy")
	return cmd
}

func runDemo(ctx context.Context, con *console.Console, port int, exit bool) (err error) {
	var opened cleanup
	defer opened.run(&err)
	dir, err := os.MkdirTemp("", "sluice-demo-")
	if err != nil {
		return err
	}
	opened.add(func() error { return os.RemoveAll(dir) })

	// The demo fails a run on purpose, so the log's errors are shown only if something else goes wrong.
	log, err := os.CreateTemp(dir, "log")
	if err != nil {
		return err
	}
	opened.add(log.Close)

	p, err := start(ctx, con, demoConfig(ctx, log, dir, port), &opened)
	if err != nil {
		return err
	}
	show, err := demo.New(ctx, demo.Config{URL: p.cfg.Server.PublicURL, Email: p.cfg.AdminEmail, Password: p.cfg.AdminPassword, Printf: con.Printf})
	if err != nil {
		return err
	}
	opened.add(show.Close)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() { served <- p.server.Run(ctx, p.listener); stop() }()
	if err = show.Play(ctx); err != nil {
		logged, _ := os.ReadFile(log.Name())
		err = fmt.Errorf("the demo failed: %w\n%s", err, logged)
	} else if !exit {
		show.Invite()
		<-ctx.Done()
	}
	stop()
	return errors.Join(err, <-served)
}

// demoConfig takes nothing from the environment, which could point at real data.
func demoConfig(ctx context.Context, log io.Writer, dir string, port int) config.Serve {
	return config.Serve{
		Data:           config.Data{Dir: dir},
		Addr:           loopback(portOrFree(ctx, port)),
		AdminEmail:     config.DefaultAdminEmail,
		AdminPassword:  secret.NewPassword(),
		TemporalPort:   portOrFree(ctx, config.DefaultTemporalPort),
		TemporalUIPort: portOrFree(ctx, config.DefaultTemporalUIPort),
		Server: server.Config{
			Roles:     server.AllRoles,
			Retention: config.DefaultRetentionDays * config.Day,
			Log:       slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelError})),
		},
	}
}

// portOrFree returns 0, which picks a free port, if port is busy.
func portOrFree(ctx context.Context, port int) int {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback(port))
	if err != nil || listener.Close() != nil {
		return 0
	}
	return port
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
