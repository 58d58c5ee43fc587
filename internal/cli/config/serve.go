package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"sluice/internal/cli/console"
	"sluice/internal/client"
	"sluice/internal/egress"
	"sluice/internal/server"
)

// The defaults that other commands share.
const (
	DefaultAddr           = "127.0.0.1:8080"
	DefaultAdminEmail     = "admin@localhost"
	DefaultTemporalPort   = 7233
	DefaultTemporalUIPort = 8233
	DefaultRetentionDays  = 90
)

const exampleMetricsAddr = "127.0.0.1:9464"

// Day is the unit of the retention setting.
const Day = 24 * time.Hour

// Serve is everything that a server is started with.
type Serve struct {
	Data
	Addr string
	// MetricsAddr is empty when metrics are off.
	MetricsAddr string
	// AdminPassword is empty when one is to be generated.
	AdminEmail, AdminPassword    string
	TemporalPort, TemporalUIPort int
	// Server lacks what is known only once things are open: the store, the keys and the default URLs.
	Server server.Config
}

// InProcess reports whether this process runs its own Temporal server.
func (s Serve) InProcess() bool { return s.Server.Temporal.HostPort == "" }

// ServeFlags adds the flags of Serve. The function it returns checks them once they are resolved,
// and reports every mistake at once.
func ServeFlags(flags *pflag.FlagSet) func(*console.Console) (Serve, error) {
	var (
		s                                    Serve
		roles, proxies, allow, level, format string
		retentionDays                        int
	)
	set := settings{flags}
	set.text(&s.Addr, "addr", DefaultAddr, "the `host:port` for the receiver, the API and the dashboard")
	set.text(&s.Server.PublicURL, "public-url", "", "the base of the URLs shown to senders, if not the address")
	checkData := DataFlags(flags)
	set.text(&s.AdminEmail, "admin-email", DefaultAdminEmail, "the first admin's `email`")
	set.secret(&s.AdminPassword, "admin-password", "the first admin's `password`, else generated and printed once")
	set.text(&roles, "roles", "receiver,admin,worker", "what this process serves")
	set.number(&s.Server.RatePerMinute, "rate-per-minute", 120, "calls per client address, 0 for no limit")
	set.text(&proxies, "trusted-proxies", "", "the `CIDRs` whose X-Forwarded-For is believed")
	set.text(&allow, "egress-allow", "", "the non-public `CIDRs` that every team's http steps may call")
	set.number(&retentionDays, "decision-retention-days", DefaultRetentionDays, "how long decisions that started nothing are kept")
	set.text(&s.MetricsAddr, "metrics-addr", "", "the `host:port` for Prometheus metrics and Go profiles, which have no login")
	set.text(&level, "log-level", "info", "debug, info, warn or error")
	set.text(&format, "log-format", "text", "text or json")
	set.number(&s.TemporalPort, "temporal-port", DefaultTemporalPort, "the in-process Temporal server's port, 0 for a free one")
	set.number(&s.TemporalUIPort, "temporal-ui-port", DefaultTemporalUIPort, "the in-process Temporal UI's port, 0 for a free one")
	set.text(&s.Server.TemporalUIURL, "temporal-ui-url", "", "where links to runs point, if not the in-process UI")
	checkTemporal := temporalFlags(flags)

	return func(con *console.Console) (Serve, error) {
		var dataErr, temporalErr, rolesErr, proxiesErr, allowErr, formatErr error
		var minimum slog.LevelVar
		s.Data, dataErr = checkData()
		s.Server.Temporal, temporalErr = checkTemporal(con.Env)
		s.Server.Roles, rolesErr = server.ParseRoles(roles)
		s.Server.TrustedProxies, proxiesErr = parseCIDRs(proxies)
		s.Server.EgressAllow, allowErr = parseCIDRs(allow)
		s.Server.Log, formatErr = newLogger(con.Err, format, &minimum)
		s.Server.Retention = time.Duration(retentionDays) * Day
		return s, errors.Join(
			set.blame("addr", checkAddr(s.Addr, DefaultAddr)),
			set.blame("public-url", checkBaseURL(s.Server.PublicURL)),
			dataErr,
			set.blame("roles", rolesErr),
			set.blame("rate-per-minute", within(s.Server.RatePerMinute, 0, math.MaxInt32)),
			set.blame("trusted-proxies", proxiesErr),
			set.blame("egress-allow", allowErr),
			set.blame("decision-retention-days", within(retentionDays, 7, 36500)),
			set.blame("metrics-addr", checkAddr(cmp.Or(s.MetricsAddr, exampleMetricsAddr), exampleMetricsAddr)),
			set.blame("log-level", setLevel(&minimum, level)),
			set.blame("log-format", formatErr),
			set.blame("temporal-port", within(s.TemporalPort, 0, math.MaxUint16)),
			set.blame("temporal-ui-port", within(s.TemporalUIPort, 0, math.MaxUint16)),
			set.blame("temporal-ui-url", checkBaseURL(s.Server.TemporalUIURL)),
			temporalErr,
		)
	}
}

func within(n, least, most int) error {
	if n < least || n > most {
		return fmt.Errorf("must be from %d to %d, not %d", least, most, n)
	}
	return nil
}

func checkAddr(addr, example string) error {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not a host and a port, such as %s", addr, example)
	}
	return nil
}

func checkBaseURL(text string) error {
	if text == "" {
		return nil
	}
	return client.CheckBaseURL(text)
}

func parseCIDRs(list string) ([]netip.Prefix, error) {
	return egress.ParseCIDRs(strings.Fields(strings.ReplaceAll(list, ",", " ")))
}

func setLevel(level *slog.LevelVar, name string) error {
	if level.UnmarshalText([]byte(name)) != nil {
		return fmt.Errorf("must be debug, info, warn or error, not %q", name)
	}
	return nil
}

func newLogger(w io.Writer, format string, level slog.Leveler) (*slog.Logger, error) {
	options := &slog.HandlerOptions{Level: level}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("must be text or json, not %q", format)
}
