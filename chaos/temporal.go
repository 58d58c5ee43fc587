package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

// temporalServer is the Temporal CLI's server, on a SQLite file that it syncs at every commit.
type temporalServer struct {
	program, dir, address string
	cmd                   *exec.Cmd
}

func newTemporalServer(program, dir string) (*temporalServer, error) {
	program, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("%w: install the Temporal CLI, or name it with -temporal", err)
	}
	address, err := freeAddress()
	return &temporalServer{program: program, dir: dir, address: address}, err
}

func (t *temporalServer) start(ctx context.Context) error {
	out, err := os.OpenFile(filepath.Join(t.dir, "temporal.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	host, port, _ := net.SplitHostPort(t.address)
	cmd := exec.Command(t.program, "server", "start-dev", "--headless", "--ip", host, "--port", port, "--log-level", "error",
		"--db-filename", filepath.Join(t.dir, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL")
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + t.dir, "TEMPORAL_VERSION_CHECK_DISABLED=true"}, out, out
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

func (t *temporalServer) kill() error {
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
