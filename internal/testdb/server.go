package testdb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

const (
	superuser    = "postgres"
	startTimeout = 2 * time.Minute
	pollInterval = 20 * time.Millisecond
)

// Options configure a Server. The zero value suits unit tests.
type Options struct {
	// Durable leaves fsync on, for benchmarks and crash tests.
	Durable bool
	// Settings are further server parameters; they win over the defaults.
	Settings map[string]string
}

// Server is a throwaway PostgreSQL server on loopback. Kill, Restart, Freeze,
// Thaw and Stop must be called from one goroutine at a time.
type Server struct {
	bin   string
	dir   string
	port  int
	opts  Options
	owner *syscall.Credential

	postmaster *os.Process
	exited     chan struct{}
	frozen     bool
}

// Start creates a cluster in a temporary folder and returns once it takes
// connections. ctx bounds the start only.
func Start(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{opts: opts}
	var err error
	if s.bin, err = findBinaries(ctx); err != nil {
		return nil, err
	}
	if s.owner, err = unprivileged(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "sluice-pg-"); err != nil {
		return nil, err
	}
	if err := s.create(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Addr is the server's host and port.
func (s *Server) Addr() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.port)) }

// SocketDir is the folder of the server's Unix socket.
func (s *Server) SocketDir() string { return s.dir }

// URL is the connection string of one database.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", superuser, s.Addr(), database)
}

// Pid is the process id of the latest postmaster.
func (s *Server) Pid() int { return s.postmaster.Pid }

// Stop ends the server, in whatever state it is, and deletes its data.
func (s *Server) Stop() error {
	if s.frozen {
		if err := s.Thaw(); err != nil {
			return err
		}
	}
	if s.running() {
		// An immediate shutdown: a last checkpoint of doomed data is wasted time.
		if err := signal(s.Pid(), syscall.SIGQUIT); err != nil {
			return err
		}
		<-s.exited
	}
	return os.RemoveAll(s.dir)
}

func (s *Server) create(ctx context.Context) error {
	if s.owner != nil {
		if err := os.Chown(s.dir, int(s.owner.Uid), int(s.owner.Gid)); err != nil {
			return err
		}
	}
	initdb := s.command(ctx, "initdb", "--username", superuser, "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	var err error
	if s.port, err = FreePort(); err != nil {
		return err
	}
	return s.run(ctx)
}

// run starts the postmaster and waits until it answers. A postmaster that exits
// is started again, since it refuses to run while the children of a killed one
// still hold the shared memory.
func (s *Server) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	const maxSpawns = 100
	for spawns := 0; ; {
		if !s.running() {
			if spawns++; spawns > maxSpawns {
				return s.withLog(errors.New("PostgreSQL exits at start"))
			}
			if err := s.spawn(context.WithoutCancel(ctx)); err != nil {
				return err
			}
		}
		err := s.exec(ctx, "SELECT 1")
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return s.withLog(fmt.Errorf("PostgreSQL did not come up: %w", err))
		case <-time.After(pollInterval):
		}
	}
}

func (s *Server) spawn(ctx context.Context) error {
	log, err := os.Create(s.logPath())
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(ctx, "postgres", s.arguments()...)
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd.SysProcAttr)

	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The parent-death signal is sent when the starting thread ends, so
		// that thread is kept for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait() // It always ends by a signal of ours; other causes are in its log.
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	s.postmaster, s.exited = cmd.Process, exited
	return nil
}

func (s *Server) arguments() []string {
	args := []string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", s.dir, "--max_connections=1000"}
	if !s.opts.Durable {
		args = append(args, "--fsync=off", "--synchronous_commit=off", "--full_page_writes=off")
	}
	for name, value := range s.opts.Settings {
		args = append(args, "--"+name+"="+value)
	}
	return args
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	args = append([]string{"-D", filepath.Join(s.dir, "data")}, args...)
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	cmd.Dir = s.dir
	// On macOS the postmaster refuses to start without a valid locale.
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

func (s *Server) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.postmaster != nil
	}
}

func (s *Server) logPath() string { return filepath.Join(s.dir, "log") }

func (s *Server) withLog(cause error) error {
	log, err := os.ReadFile(s.logPath())
	return errors.Join(fmt.Errorf("%w\n%s", cause, log), err)
}

// FreePort returns a loopback TCP port that nothing listens on at present.
func FreePort() (int, error) {
	l, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}
