// Command bench measures the real sluice binary through HTTP, beside two baselines taken in the same run.
// docs/performance.md has the method and the current figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"sluice/internal/proctest"
	"sluice/internal/testdb"
)

type options struct {
	binary   string
	duration time.Duration
	// The sizes of the parts that take long.
	burst, decisions int
	soak             time.Duration
}

// bench is one run on one database.
type bench struct {
	options
	dir string
	// postgres is nil for SQLite.
	postgres *testdb.Server
}

var suites = map[string]func(*bench, context.Context) error{
	"core":   (*bench).core,
	"scale":  (*bench).scale,
	"sizes":  (*bench).sizes,
	"memory": (*bench).memory,
}

func main() {
	if address := os.Getenv(bareHandlerEnv); address != "" {
		exit(serveBareHandler(address))
	}
	var o options
	databases := flag.String("db", "postgres,sqlite", "the databases to run on")
	names := flag.String("suite", "core", "any of "+strings.Join(slices.Sorted(maps.Keys(suites)), ", "))
	flag.StringVar(&o.binary, "binary", "", "the sluice binary (default: build it)")
	flag.DurationVar(&o.duration, "duration", 10*time.Second, "how long a turn of runs lasts; a turn of answers is a third of that")
	flag.IntVar(&o.burst, "burst", 10_000, "events in the burst, and events waiting in the scale suite")
	flag.IntVar(&o.decisions, "decisions", 1_000_000, "decisions in the scale suite's ledger")
	flag.DurationVar(&o.soak, "soak", 10*time.Minute, "how long the memory suite keeps up its load")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, strings.Split(*databases, ","), strings.Split(*names, ","))
	stop()
	exit(err)
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(ctx context.Context, o options, databases, names []string) error {
	dir, err := os.MkdirTemp("", "sluice-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if o.binary == "" {
		if o.binary, err = proctest.Build(ctx, dir); err != nil {
			return err
		}
	}
	for _, database := range databases {
		for _, name := range names {
			if err := runSuite(ctx, &bench{options: o, dir: dir}, database, name); err != nil {
				return fmt.Errorf("%s on %s: %w", name, database, err)
			}
		}
	}
	return nil
}

func runSuite(ctx context.Context, b *bench, database, name string) (err error) {
	suite, ok := suites[name]
	if !ok {
		return errors.New("there is no such suite")
	}
	switch database {
	case "sqlite":
	case "postgres":
		if b.postgres, err = testdb.Start(ctx, testdb.Options{Durable: true}); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, b.postgres.Stop()) }()
	default:
		return errors.New("the databases are postgres and sqlite")
	}
	fmt.Printf("\n## %s on %s\n\n", name, database)
	return suite(b, ctx)
}

// storage returns an empty folder, and on PostgreSQL the URL of an empty database.
func (b *bench) storage(ctx context.Context) (dir, url string, err error) {
	name := newID()
	if dir, err = os.MkdirTemp(b.dir, name); err != nil || b.postgres == nil {
		return dir, "", err
	}
	return dir, b.postgres.URL(name), b.postgres.CreateDatabase(ctx, name)
}

// row prints one line of a Markdown table.
func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func header(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
