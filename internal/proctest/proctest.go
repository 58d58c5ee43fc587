// Package proctest runs the real sluice binary, for the benchmark and the fault tests.
package proctest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sluice/internal/client"
	"sluice/internal/testdb"
)

// The first admin of every process.
const (
	AdminEmail    = "admin@example.com"
	AdminPassword = "correct horse battery"
)

const startTimeout = 2 * time.Minute

// Build compiles the module's main package into dir, and returns the binary's path.
func Build(ctx context.Context, dir string, flags ...string) (string, error) {
	binary := filepath.Join(dir, "sluice")
	args := append(append([]string{"build", "-o", binary}, flags...), "sluice")
	if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return binary, nil
}

// Process is one `sluice serve` on loopback. It keeps its ports and its data from one Start to the next.
type Process struct {
	URL string
	// TemporalAddress is the in-process server's, if there is one.
	TemporalAddress string
	// Dir holds the data folder and the log.
	Dir string

	binary string
	env    []string
	cmd    *exec.Cmd
	exited chan struct{}
}

// New picks the ports. env holds further NAME=value settings, which win. Nothing is taken from the caller's environment.
func New(binary, dir string, env ...string) (*Process, error) {
	var ports [3]string
	for i := range ports {
		port, err := testdb.FreePort()
		if err != nil {
			return nil, err
		}
		ports[i] = strconv.Itoa(port)
	}
	p := &Process{URL: "http://127.0.0.1:" + ports[0], TemporalAddress: "127.0.0.1:" + ports[1], Dir: dir, binary: binary}
	p.env = append([]string{
		"SLUICE_ADDR=127.0.0.1:" + ports[0], "SLUICE_TEMPORAL_PORT=" + ports[1], "SLUICE_TEMPORAL_UI_PORT=" + ports[2],
		"SLUICE_DATA_DIR=" + p.DataDir(), "SLUICE_RATE_PER_MINUTE=0", "HOME=" + dir,
		"SLUICE_ADMIN_EMAIL=" + AdminEmail, "SLUICE_ADMIN_PASSWORD=" + AdminPassword,
	}, env...)
	return p, os.MkdirAll(dir, 0o700)
}

// DataDir is the process's data folder.
func (p *Process) DataDir() string { return filepath.Join(p.Dir, "data") }

// LogFile is where every start's output goes.
func (p *Process) LogFile() string { return filepath.Join(p.Dir, "sluice.log") }

// Start returns once the process is ready. ctx bounds the start only.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.LogFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(p.binary, "serve")
	cmd.Env, cmd.Stdout, cmd.Stderr = p.env, log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() { _ = cmd.Wait(); close(exited) }() // ProcessState keeps the result.

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !p.ready(ctx) {
		select {
		case <-exited:
			output, _ := os.ReadFile(p.LogFile())
			return fmt.Errorf("sluice serve ended with %s:\n%s", cmd.ProcessState, output[max(len(output)-2000, 0):])
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("sluice serve did not become ready: %w", ctx.Err()), p.Kill())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func (p *Process) ready(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Admin signs in as the first admin.
func (p *Process) Admin(ctx context.Context) (client.Client, error) {
	return client.Login(ctx, p.URL, AdminEmail, AdminPassword)
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// Kill ends the process with SIGKILL, and waits for it.
func (p *Process) Kill() error {
	if p.cmd == nil {
		return nil
	}
	err := p.Signal(syscall.SIGKILL)
	<-p.exited
	return err
}

// Stop ends the process with SIGTERM, and fails unless it exits 0.
func (p *Process) Stop() error {
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	if <-p.exited; !p.cmd.ProcessState.Success() {
		return fmt.Errorf("sluice serve ended with %s", p.cmd.ProcessState)
	}
	return nil
}

// ResidentBytes is the memory that the process holds now.
func (p *Process) ResidentBytes(ctx context.Context) (int64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(p.cmd.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kib, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	return kib << 10, err
}
