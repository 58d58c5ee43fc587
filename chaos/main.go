// Command chaos runs real Sluice, PostgreSQL and Temporal processes under signed load, breaks them, and checks that
// nothing was lost or done twice. docs/guarantees.md has the method and the current figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"sluice/internal/proctest"
)

type options struct {
	binary, temporalCLI string
	seed                uint64
	events, faults      int
	outage              time.Duration
}

// scenario gets a fresh installation of its shape, and fails it or prints what it measured.
type scenario struct {
	name  string
	shape shape
	run   func(context.Context, *world) error
}

var scenarios = []scenario{
	{"replicas", shape{replicas: 2, postgres: true, outsideTemporal: true}, underFaults(1)},
	{"one-postgres", shape{replicas: 1, postgres: true}, underFaults(10)},
	{"one-sqlite", shape{replicas: 1}, underFaults(10)},
	{"temporal-down", shape{replicas: 1, postgres: true, outsideTemporal: true}, temporalDown},
	{"database-down", shape{replicas: 1, postgres: true, outsideTemporal: true}, databaseDown},
	{"shutdown", shape{replicas: 1}, shutdown},
	{"abuse", shape{replicas: 1}, abuse},
}

func main() {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	var o options
	chosen := flag.String("run", strings.Join(names, ","), "the scenarios to run")
	flag.StringVar(&o.binary, "binary", "", "the sluice binary (default: build it)")
	flag.StringVar(&o.temporalCLI, "temporal", "", "a Temporal CLI to be the outside Temporal (default: the server inside another sluice process)")
	flag.Uint64Var(&o.seed, "seed", 1, "fixes the events and the faults, though not the scheduling of the processes")
	flag.IntVar(&o.events, "events", 20_000, "events for the replicas; a one-process shape gets a tenth")
	flag.IntVar(&o.faults, "faults", 50, "faults for the replicas; a one-process shape gets a tenth")
	flag.DurationVar(&o.outage, "outage", time.Minute, "how long Temporal stays down; the database gets a quarter")
	timeout := flag.Duration("timeout", time.Hour, "the limit for everything")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	err := run(ctx, o, strings.Split(*chosen, ","))
	cancel()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, names []string) error {
	if o.events < 1 || o.faults < 1 {
		return errors.New("-events and -faults must be at least 1")
	}
	var chosen []scenario
	for _, name := range names {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("there is no scenario %q: -help lists them", name)
		}
		chosen = append(chosen, scenarios[i])
	}
	dir, err := os.MkdirTemp("", "sluice-chaos-")
	if err != nil {
		return err
	}
	if o.binary == "" {
		if o.binary, err = proctest.Build(ctx, dir); err != nil {
			return err
		}
	}
	for _, s := range chosen {
		fmt.Printf("\n== %s, seed %d\n", s.name, o.seed)
		began := time.Now()
		if err := play(ctx, o, s, dir); err != nil {
			return fmt.Errorf("%s failed, and its logs are in %s:\n%w", s.name, dir, err)
		}
		say("passed in %s", time.Since(began).Round(time.Second))
	}
	return os.RemoveAll(dir)
}

func play(ctx context.Context, o options, s scenario, parent string) (err error) {
	dir, err := os.MkdirTemp(parent, s.name+"-")
	if err != nil {
		return err
	}
	w := &world{options: o}
	defer func() { err = errors.Join(err, w.stop()) }()
	if err := w.start(ctx, s.shape, dir); err != nil {
		return err
	}
	return s.run(ctx, w)
}

func say(format string, args ...any) { fmt.Printf("   "+format+"\n", args...) }

// pause waits that long, or until ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// eventually repeats try until it succeeds, and returns its last failure once the time is up.
func eventually(ctx context.Context, within time.Duration, try func() error) error {
	for deadline := time.Now().Add(within); ; pause(ctx, 200*time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
