package server

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"time"

	"go.temporal.io/sdk/client"

	"sluice/internal/secret"
	"sluice/internal/store"
)

// Config is one process's settings, checked and with its database open.
type Config struct {
	Store *store.Store
	Keys  *secret.Keyring

	Temporal      client.Options
	TemporalUIURL string
	// PublicURL is the base of the URLs shown to senders.
	PublicURL string
	Roles     Roles

	RatePerMinute  int
	TrustedProxies []netip.Prefix
	EgressAllow    []netip.Prefix
	// Retention is how long decisions that started nothing are kept.
	Retention time.Duration

	// Metrics is where metrics and profiles are served. With nil, none are kept.
	Metrics net.Listener
	Log     *slog.Logger
	Version string
}

// Roles says what a process serves.
type Roles struct {
	// Receiver takes senders' calls, and decides their events.
	Receiver bool
	// Admin serves the admin API and the dashboard.
	Admin bool
	// Worker decides events and runs steps templates.
	Worker bool
}

// AllRoles is a process that does everything.
var AllRoles = Roles{Receiver: true, Admin: true, Worker: true}

// ParseRoles reads a list such as "receiver,worker".
func ParseRoles(list string) (Roles, error) {
	var roles Roles
	for name := range strings.SplitSeq(list, ",") {
		switch name = strings.TrimSpace(name); name {
		case "receiver":
			roles.Receiver = true
		case "admin":
			roles.Admin = true
		case "worker":
			roles.Worker = true
		default:
			return Roles{}, fmt.Errorf("%q is not a role: the roles are receiver, admin and worker", name)
		}
	}
	return roles, nil
}
