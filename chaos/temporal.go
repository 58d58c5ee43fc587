package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"sluice/internal/proctest"
	"sluice/internal/secret"
)

// process is a server that keeps its address and its data from one Start to the next.
type process interface {
	Start(context.Context) error
	Signal(syscall.Signal) error
	Kill() error
}

// startTemporal starts the outside Temporal. Unless the CLI is named, that is the server inside one more Sluice process,
// which has no role that touches an event. On a PostgreSQL of its own it is the faster of the two.
func (w *world) startTemporal(ctx context.Context, dir string) error {
	if w.temporalCLI != "" {
		address, err := freeAddress()
		if err != nil {
			return err
		}
		w.temporal, w.temporalAddress = &cliServer{program: w.temporalCLI, dir: dir, address: address}, address
	} else {
		postgres, err := w.startPostgres(ctx)
		if err != nil {
			return err
		}
		p, err := proctest.New(w.binary, filepath.Join(dir, "temporal"),
			"SLUICE_ROLES=admin", "SLUICE_DATABASE_URL="+postgres.URL(database), "SLUICE_MASTER_KEY="+secret.NewKey().Encode())
		if err != nil {
			return err
		}
		w.temporal, w.temporalAddress = p, p.TemporalAddress
	}
	w.undo = append(w.undo, w.temporal.Kill)
	return w.temporal.Start(ctx)
}

// cliServer is the Temporal CLI's server, on a SQLite file that it syncs at every commit.
type cliServer struct {
	program, dir, address string
	cmd                   *exec.Cmd
}

func (t *cliServer) Start(ctx context.Context) error {
	out, err := os.OpenFile(filepath.Join(t.dir, "temporal.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	host, port, _ := net.SplitHostPort(t.address)
	cmd := exec.Command(t.program, "server", "start-dev", "--headless", "--ip", host, "--port", port, "--log-level", "error",
		"--db-filename", filepath.Join(t.dir, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL")
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + t.dir}, out, out
	if err := cmd.Start(); err != nil {
		return err
	}
	t.cmd = cmd
	c, err := temporalClient(t.address)
	if err != nil {
		return err
	}
	defer c.Close()
	return eventually(ctx, time.Minute, func() error {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, err := c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: client.DefaultNamespace})
		return err
	})
}

func (t *cliServer) Signal(signal syscall.Signal) error { return t.cmd.Process.Signal(signal) }

func (t *cliServer) Kill() error {
	if t.cmd == nil {
		return nil
	}
	err := t.cmd.Process.Kill()
	_ = t.cmd.Wait() // It reports the signal just sent.
	t.cmd = nil
	return err
}

func temporalClient(address string) (client.Client, error) {
	redial := backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, MaxDelay: 500 * time.Millisecond}
	return client.NewLazyClient(client.Options{
		HostPort: address,
		Logger:   log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{
			DialOptions: []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: 5 * time.Second})},
		},
	})
}
