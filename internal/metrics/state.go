package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"sluice/internal/store"
	"sluice/models"
)

// queryTimeout is well inside Prometheus's ten seconds, so a database that hangs does not take the other metrics with it.
const queryTimeout = 3 * time.Second

var (
	databaseUp = describe("sluice_database_up", "1 if the database answered this scrape.")
	temporalUp = describe("sluice_temporal_up", "1 if Temporal answered this process's last probe.")
	unfinished = describe("sluice_unfinished_decisions", "Events that are waiting for Sluice itself: pending, starting, or queued with their turn come.")
	oldest     = describe("sluice_oldest_unfinished_seconds", "How long the oldest unfinished event has been waiting for Sluice, or 0.")
	queued     = describe("sluice_queued_decisions", "Events that an automation's own settings have queued.")
	noWorker   = describe("sluice_runs_without_worker", "Open runs whose task queue nothing polls.")
)

func describe(name, help string) *prometheus.Desc { return prometheus.NewDesc(name, help, nil, nil) }

// state collects the gauges. Those from the ledger are the same on every replica.
type state struct {
	db         *store.Store
	temporalUp func() bool
}

func (state) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, temporalUp, unfinished, oldest, queued, noWorker} {
		to <- desc
	}
}

func (s state) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	backlog, err := s.db.Backlog(ctx, models.Now())
	gauge(temporalUp, oneIf(s.temporalUp()))
	gauge(databaseUp, oneIf(err == nil))
	if err != nil {
		// A zero would say that all is well.
		return
	}
	gauge(unfinished, float64(backlog.Unfinished))
	gauge(oldest, backlog.Oldest.Seconds())
	gauge(queued, float64(backlog.Queued))
	gauge(noWorker, float64(backlog.NoWorker))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
