// Package manage holds what people do with Sluice: signing in, changing its configuration and acting
// on decisions. The API, the dashboard and configuration files all come through it, so each rule is
// written once. It knows nothing of HTTP.
//
// Every method takes the [Actor] who asks, and authorises before it reads the request. A failure
// that the caller may be shown is a [models.Error]; any other is internal.
package manage

import (
	"crypto/sha256"
	"net/netip"
	"strings"
	"time"

	"sluice/internal/catalog"
	"sluice/internal/dispatch"
	"sluice/internal/ledger"
	"sluice/internal/runs"
	"sluice/internal/secret"
	"sluice/internal/store"
	"sluice/internal/tally"
	"sluice/internal/throttle"
	"sluice/models"
)

// Deps is what a Service works with. An operator's commands need only Store, Keys and Catalog.
type Deps struct {
	Store      *store.Store
	Keys       *secret.Keyring
	Catalog    *catalog.Catalog
	Ledger     *ledger.Ledger
	Dispatcher *dispatch.Dispatcher
	Runs       *runs.Temporal
	Tally      *tally.Tally
	// PublicURL is the base of the URLs shown to senders.
	PublicURL string
	// Clock is what sessions, tokens and the login throttle go by. Nil is the real one.
	Clock func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	store      *store.Store
	keys       *secret.Keyring
	catalog    *catalog.Catalog
	ledger     *ledger.Ledger
	dispatcher *dispatch.Dispatcher
	runs       *runs.Temporal
	tally      *tally.Tally
	publicURL  string
	clock      func() time.Time

	addressFailures *throttle.Counter[netip.Addr]
	// accountFailures is keyed by a digest of the email, whose length the caller chooses.
	accountFailures *throttle.Counter[[sha256.Size]byte]
}

// New returns a Service.
func New(deps Deps) *Service {
	if deps.Clock == nil {
		deps.Clock = models.Now
	}
	return &Service{
		store: deps.Store, keys: deps.Keys, catalog: deps.Catalog, ledger: deps.Ledger,
		dispatcher: deps.Dispatcher, runs: deps.Runs, tally: deps.Tally,
		publicURL:       strings.TrimRight(deps.PublicURL, "/"),
		clock:           deps.Clock,
		addressFailures: throttle.New[netip.Addr](),
		accountFailures: throttle.New[[sha256.Size]byte](),
	}
}
