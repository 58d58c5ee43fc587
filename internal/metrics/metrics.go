// Package metrics serves Prometheus metrics and Go's profiles. Every label's values are Sluice's own
// words, never a sender's or a team's, so the number of series is fixed.
package metrics

import (
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sluice/internal/ledger"
	"sluice/internal/store"
	"sluice/models"
	"sluice/signature"
)

// The label values that no other package has a word for.
const (
	// CallOK is the code of a call that was answered 2xx.
	CallOK models.Code = "OK"
	// UnknownEndpoint is the reason for refusing a call that names no endpoint or hook.
	UnknownEndpoint signature.Refusal = "unknown_endpoint"
)

// Metrics is one process's metrics. Call, Answer and Refusal do nothing on a nil one.
type Metrics struct {
	registry                                  *prometheus.Registry
	calls, answers, refusals, outcomes, ended *prometheus.CounterVec
	latency                                   prometheus.Histogram
}

// New returns metrics whose gauges are read from db and temporalUp at each scrape.
func New(db *store.Store, temporalUp func() bool) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		state{db, temporalUp},
	)
	with := promauto.With(registry)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	m := &Metrics{
		registry: registry,
		calls:    counter("sluice_calls_total", "Senders' calls, by error code or OK.", "code"),
		answers:  counter("sluice_answers_total", "Events in verified calls, by what the sender was told.", "answer"),
		refusals: counter("sluice_refusals_total", "Calls that could not be verified, by reason.", "reason"),
		outcomes: counter("sluice_decisions_total", "Decisions that reached a final outcome in this process.", "outcome"),
		ended:    counter("sluice_runs_ended_total", "Runs that this process recorded as over.", "status"),
		latency: with.NewHistogram(prometheus.HistogramOpts{
			Name: "sluice_call_duration_seconds", Help: "Time from a sender's headers to its answer.",
			Buckets: []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2, 4, 5, 10},
		}),
	}
	// Prometheus sees no increase in a series that is born at 1, and these are alerted on from their first.
	startAtZero(m.calls, CallOK, models.CodeStartFailed, models.CodeUnavailable, models.CodeInternal, models.CodeRateLimited)
	startAtZero(m.refusals, signature.Missing, signature.Malformed, signature.Stale, signature.Mismatch, UnknownEndpoint)
	startAtZero(m.outcomes, models.Started, models.FailedToStart, models.SuppressedBudget)
	startAtZero(m.ended, models.StatusCompleted, models.StatusFailed, models.StatusCancelled, models.StatusTimedOut)
	return m
}

func startAtZero[T ~string](counter *prometheus.CounterVec, values ...T) {
	for _, value := range values {
		counter.WithLabelValues(string(value))
	}
}

// Call counts one call to the receiver or the hook door.
func (m *Metrics) Call(code models.Code, took time.Duration) {
	if m != nil {
		m.calls.WithLabelValues(string(code)).Inc()
		m.latency.Observe(took.Seconds())
	}
}

// Answer counts what a sender was told about one event.
func (m *Metrics) Answer(label string) {
	if m != nil {
		m.answers.WithLabelValues(label).Inc()
	}
}

// Refusal counts a call that could not be verified.
func (m *Metrics) Refusal(reason signature.Refusal) {
	if m != nil {
		m.refusals.WithLabelValues(string(reason)).Inc()
	}
}

// Listener counts a ledger's outcomes and the ends of its runs.
func (m *Metrics) Listener() ledger.Listener {
	return ledger.Listener{
		Decided: func(d models.Decision) {
			// A waiting event is queued anew each time it is looked at. A gauge counts those.
			if d.Outcome != models.Queued {
				m.outcomes.WithLabelValues(string(d.Outcome)).Inc()
			}
		},
		RunEnded: func(run models.Decision) { m.ended.WithLabelValues(string(run.RunStatus)).Inc() },
	}
}

// Handler serves /metrics and /debug/pprof/. It leaves out pprof's command line, where a flag could hold a secret.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}
