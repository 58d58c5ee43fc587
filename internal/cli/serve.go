package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"

	"sluice/internal/cli/config"
	"sluice/internal/cli/console"
	"sluice/internal/embedded"
	"sluice/internal/secret"
	"sluice/internal/server"
	"sluice/internal/store"
	"sluice/models"
)

func serveCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the receiver, the admin API, the dashboard and the workers",
		Long: `Run the receiver, the admin API, the dashboard and the workers.

With nothing set, the data is in SQLite and a Temporal server runs inside the process.
--database-url moves both to PostgreSQL. --temporal-address uses your own Temporal.
With the two together, any number of processes can run.`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().SortFlags = false
	check := config.ServeFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		ctx := cmd.Context()
		cfg, err := check(con)
		if err != nil {
			return err
		}
		var opened cleanup
		defer opened.run(&err)
		p, err := start(ctx, con, cfg, &opened)
		if err != nil {
			return unlessStopped(ctx, err)
		}
		p.announce(ctx, con)
		defer p.cfg.Server.Log.InfoContext(ctx, "stopped serving")
		return p.server.Run(ctx, p.listener)
	}
	return cmd
}

// unlessStopped drops the error of a start that was cut short by the request to stop.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Stopping when asked is success.
	}
	return err
}

// process is a server that is ready to run.
type process struct {
	// cfg has its defaults filled in.
	cfg      config.Serve
	listener net.Listener
	server   *server.Server
	firstRun bool
}

// start opens everything, with the quickest ways to fail first.
func start(ctx context.Context, con *console.Console, cfg config.Serve, opened *cleanup) (_ *process, err error) {
	p := &process{cfg: cfg}
	s := &p.cfg.Server
	s.Version = buildVersion()

	if p.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", cfg.Addr); err != nil {
		return nil, fmt.Errorf("%w: choose another address with SLUICE_ADDR (--addr)", err)
	}
	opened.add(func() error { _ = p.listener.Close(); return nil }) // A server that ran has closed it.
	s.PublicURL = cmp.Or(s.PublicURL, localURL(cfg.Addr, p.listener))

	if cfg.MetricsAddr != "" {
		if s.Metrics, err = new(net.ListenConfig).Listen(ctx, "tcp", cfg.MetricsAddr); err != nil {
			return nil, fmt.Errorf("%w: choose another address with SLUICE_METRICS_ADDR (--metrics-addr)", err)
		}
		opened.add(func() error { _ = s.Metrics.Close(); return nil })
	}

	if s.Store, err = claimStore(ctx, cfg.Data, cfg.InProcess(), opened); err != nil {
		return nil, explainOneReplica(err)
	}
	if s.Keys, err = unlock(ctx, cfg.Data, s.Store); err != nil {
		return nil, err
	}
	if err := p.bootstrap(ctx, con); err != nil {
		return nil, err
	}
	if cfg.InProcess() {
		if err := p.startTemporal(ctx, opened); err != nil {
			return nil, err
		}
	}
	p.server, err = server.New(*s)
	return p, err
}

// localURL keeps the host as it was given, and takes the port from the listener, which may have picked it.
func localURL(addr string, listener net.Listener) string {
	bound := listener.Addr().(*net.TCPAddr)
	host, _, _ := net.SplitHostPort(addr)
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(bound.Port))
}

func explainOneReplica(err error) error {
	const more = "To run several, give each both SLUICE_DATABASE_URL and TEMPORAL_ADDRESS."
	switch {
	case errors.Is(err, errFolderInUse):
		return fmt.Errorf("%w, and SQLite allows one.\n%s", err, more)
	case errors.Is(err, store.ErrClaimed):
		return fmt.Errorf("%w, and one with an in-process Temporal must be the only one.\n%s", err, more)
	}
	return err
}

// bootstrap makes the first admin. A generated password is shown at once, since the start can still fail.
func (p *process) bootstrap(ctx context.Context, con *console.Console) (err error) {
	password := cmp.Or(p.cfg.AdminPassword, secret.NewPassword())
	p.firstRun, err = operator(p.cfg.Server.Store, p.cfg.Server.Keys).Bootstrap(ctx, p.cfg.AdminEmail, password)
	if models.CodeOf(err) == models.CodeInvalidRequest {
		return fmt.Errorf("SLUICE_ADMIN_EMAIL (--admin-email) and SLUICE_ADMIN_PASSWORD (--admin-password): %w", err)
	}
	if p.firstRun && p.cfg.AdminPassword == "" {
		con.Printf("The first admin's password is shown only this once.\n  Email:    %s\n  Password: %s\n\n", p.cfg.AdminEmail, password)
	}
	return err
}

func (p *process) startTemporal(ctx context.Context, opened *cleanup) error {
	s := &p.cfg.Server
	temporal, err := embedded.Start(ctx, embedded.Config{
		DataDir: p.cfg.Dir, DatabaseURL: p.cfg.DatabaseURL, Port: p.cfg.TemporalPort, UIPort: p.cfg.TemporalUIPort,
		Namespace: s.Temporal.Namespace, Logger: s.Log,
	})
	if busy, ok := errors.AsType[*embedded.PortError](err); ok {
		if busy.UI {
			return fmt.Errorf("%w: choose another with SLUICE_TEMPORAL_UI_PORT (--temporal-ui-port)", err)
		}
		return fmt.Errorf("%w: choose another with SLUICE_TEMPORAL_PORT (--temporal-port), "+
			"or set TEMPORAL_ADDRESS to use a Temporal that is already running", err)
	}
	if err != nil {
		return err
	}
	opened.add(temporal.Stop)
	s.Temporal.HostPort = temporal.Address()
	// The SDK's default is gzip, which on loopback only costs time.
	s.Temporal.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{}
	s.TemporalUIURL = cmp.Or(s.TemporalUIURL, temporal.UIURL())
	return nil
}

// announce tells the log what runs, and on the first run tells the person what to do next.
func (p *process) announce(ctx context.Context, con *console.Console) {
	s := p.cfg.Server
	data := p.cfg.Dir
	if p.cfg.DatabaseURL != "" {
		data = "PostgreSQL"
	}
	s.Log.InfoContext(ctx, "serving", "addr", p.listener.Addr().String(), "url", s.PublicURL, "data", data,
		"temporal", s.Temporal.HostPort, "temporal_ui", s.TemporalUIURL, "version", s.Version)
	if !p.firstRun || !s.Roles.Admin {
		return
	}
	con.Printf(`
Next, open %s and sign in as %s. Then:
  1. Create an organization and a team, and switch the team's inbound events on.
  2. Add an endpoint from a preset, and give its URL and secret to the sender.
  3. Add a template for the run, and an automation that starts it.
To do 2 and 3 from a file, see: sluice apply --help

`, s.PublicURL, p.cfg.AdminEmail)
}
