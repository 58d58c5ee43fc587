package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sluice/internal/proctest"
	"sluice/internal/secret"
	"sluice/internal/testdb"
)

const database = "sluice"

// shape is one way to run Sluice.
type shape struct {
	replicas                  int
	postgres, outsideTemporal bool
}

// world is one installation, all on loopback. postgres and temporal are nil where the shape has none.
type world struct {
	options
	replicas []*replica
	postgres *testdb.Server
	temporal process
	// temporalAddress is that of the outside server or the in-process one.
	temporalAddress string
	team            *teamWorker
	undo            []func() error
}

// replica is a Sluice process, which reaches the other parts through links of its own.
type replica struct {
	*proctest.Process
	name       string
	metricsURL string
	links      []*link
}

func (w *world) start(ctx context.Context, s shape, dir string) (err error) {
	if s.postgres {
		if w.postgres, err = w.startPostgres(ctx); err != nil {
			return err
		}
	}
	if s.outsideTemporal {
		if err := w.startTemporal(ctx, dir); err != nil {
			return err
		}
	}
	key := secret.NewKey().Encode()
	for i := range s.replicas {
		if err := w.addReplica(ctx, fmt.Sprintf("sluice-%d", i+1), dir, key); err != nil {
			return err
		}
	}
	if !s.outsideTemporal {
		w.temporalAddress = w.replicas[0].TemporalAddress
	}
	if w.team, err = startTeamWorker(w.temporalAddress); err != nil {
		return err
	}
	w.undo = append(w.undo, w.team.stop)
	return nil
}

func (w *world) startPostgres(ctx context.Context) (*testdb.Server, error) {
	server, err := testdb.Start(ctx, testdb.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	w.undo = append(w.undo, server.Stop)
	return server, server.CreateDatabase(ctx, database)
}

func (w *world) addReplica(ctx context.Context, name, dir, key string) error {
	metrics, err := freeAddress()
	if err != nil {
		return err
	}
	r := &replica{name: name, metricsURL: "http://" + metrics + "/metrics"}
	// Trusting loopback lets one program play senders at many addresses.
	env := []string{"SLUICE_MASTER_KEY=" + key, "SLUICE_METRICS_ADDR=" + metrics, "SLUICE_TRUSTED_PROXIES=127.0.0.1/32"}
	connect := func(part, target, setting string) error {
		l, err := newLink(ctx, part, target)
		if err == nil {
			r.links, w.undo, env = append(r.links, l), append(w.undo, l.close), append(env, fmt.Sprintf(setting, l.address()))
		}
		return err
	}
	if w.postgres != nil {
		err = connect("PostgreSQL", w.postgres.Addr(), "SLUICE_DATABASE_URL=postgres://postgres@%s/"+database+"?sslmode=disable")
	}
	if w.temporal != nil && err == nil {
		err = connect("Temporal", w.temporalAddress, "TEMPORAL_ADDRESS=%s")
	}
	if err != nil {
		return err
	}
	if r.Process, err = proctest.New(w.binary, filepath.Join(dir, name), env...); err != nil {
		return err
	}
	w.replicas, w.undo = append(w.replicas, r), append(w.undo, r.Kill)
	return r.Start(ctx)
}

func (w *world) stop() (err error) {
	for _, undo := range slices.Backward(w.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (r *replica) logLines() (int, error) {
	log, err := os.ReadFile(r.LogFile())
	return bytes.Count(log, []byte("\n")), err
}

func freeAddress() (string, error) {
	port, err := testdb.FreePort()
	return fmt.Sprintf("127.0.0.1:%d", port), err
}
