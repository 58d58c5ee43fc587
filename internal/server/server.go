// Package server puts one Sluice process together from its parts, runs it and stops it in order.
package server

import (
	"context"
	"net/http"
	"strings"
	"time"

	"sluice/activities"
	"sluice/api"
	"sluice/internal/catalog"
	"sluice/internal/dashboard"
	"sluice/internal/dispatch"
	"sluice/internal/ledger"
	"sluice/internal/manage"
	"sluice/internal/metrics"
	"sluice/internal/receive"
	"sluice/internal/runs"
	"sluice/internal/tally"
	"sluice/internal/throttle"
	"sluice/models"
	"sluice/worker"
)

// Server is one process's worth of Sluice. It can be run once.
type Server struct {
	cfg        Config
	temporal   *runs.Temporal
	dispatcher *dispatch.Dispatcher
	tally      *tally.Tally
	metrics    *metrics.Metrics
	workers    []worker.Worker
	handler    http.Handler
}

// New wires the parts. It connects to nothing.
func New(cfg Config) (*Server, error) {
	cfg.PublicURL = strings.TrimRight(cfg.PublicURL, "/")
	cfg.Log = throttle.Log(cfg.Log)
	temporal, err := runs.New(runs.Config{Options: cfg.Temporal, UIURL: cfg.TemporalUIURL, PublicURL: cfg.PublicURL, Logger: cfg.Log})
	if err != nil {
		return nil, err
	}
	routes := catalog.New(cfg.Store, cfg.Keys)
	decisions := ledger.New(cfg.Store, routes, temporal)
	s := &Server{cfg: cfg, temporal: temporal, tally: tally.New(cfg.Store)}
	s.dispatcher = dispatch.New(cfg.Store, decisions, temporal, cfg.Log)
	decisions.Listen(ledger.Listener{Decided: s.countOutcome})
	if cfg.Metrics != nil {
		s.metrics = metrics.New(cfg.Store, temporal.Healthy)
		decisions.Listen(s.metrics.Listener())
	}

	if s.decides() {
		s.workers = append(s.workers, worker.Decisions(
			&activities.Decisions{Store: cfg.Store, Ledger: decisions, Temporal: temporal},
			&activities.Retention{Ledger: decisions, Keep: cfg.Retention},
		))
	}
	if cfg.Roles.Worker {
		s.workers = append(s.workers, worker.Steps(
			&activities.Steps{Store: cfg.Store, Keyring: cfg.Keys, Temporal: temporal, EgressAllow: cfg.EgressAllow, PublicURL: cfg.PublicURL},
		))
	}

	service := manage.New(manage.Deps{
		Store: cfg.Store, Keys: cfg.Keys, Catalog: routes, Ledger: decisions,
		Dispatcher: s.dispatcher, Runs: temporal, Tally: s.tally, PublicURL: cfg.PublicURL,
	})
	deps := api.Deps{
		Manage: service, Admin: cfg.Roles.Admin, Ready: s.ready, TrustedProxies: cfg.TrustedProxies, Log: cfg.Log, Version: cfg.Version,
		Metrics: s.metrics,
	}
	if cfg.Roles.Admin {
		deps.Dashboard = dashboard.New(dashboard.Deps{Manage: service, Keys: cfg.Keys, PublicURL: cfg.PublicURL, Log: cfg.Log, Version: cfg.Version})
	}
	if cfg.Roles.Receiver {
		deps.Receiver = receive.New(receive.Deps{
			Catalog: routes, Ledger: decisions, Dispatcher: s.dispatcher, Tally: s.tally, Logger: cfg.Log, RatePerMinute: cfg.RatePerMinute,
			Metrics: s.metrics,
		})
	}
	if s.handler, err = api.New(deps); err != nil {
		temporal.Close()
		return nil, err
	}
	return s, nil
}

// decides is true for a receiver too: a decision workflow starts eagerly only beside its worker.
func (s *Server) decides() bool { return s.cfg.Roles.Receiver || s.cfg.Roles.Worker }

func (s *Server) countOutcome(d models.Decision) {
	if d.Outcome != models.Queued {
		s.tally.Add(tally.Source{TeamID: d.TeamID, EndpointID: d.EndpointID}, time.Now(), models.ActivityOutcome, string(d.Outcome), "")
	}
}

func (s *Server) ready(ctx context.Context) api.Readiness {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return api.Readiness{Database: s.cfg.Store.Ping(ctx) == nil, Temporal: s.temporal.Healthy()}
}
