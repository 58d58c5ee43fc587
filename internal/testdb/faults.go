package testdb

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Kill sends SIGKILL to the postmaster and its children. The data stays.
func (s *Server) Kill() error {
	if !s.running() {
		return nil
	}
	if err := s.signalAll(syscall.SIGKILL); err != nil {
		return err
	}
	<-s.exited
	return nil
}

// Restart kills the server if it runs, starts it on the same port and data, and
// returns once it has recovered.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.Kill(); err != nil {
		return err
	}
	return s.run(ctx)
}

// Freeze suspends every process of the server: connections stay open and get no answer.
func (s *Server) Freeze() error { return s.signalAll(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (s *Server) Thaw() error { return s.signalAll(syscall.SIGCONT) }

// signalAll signals the children one by one, since each is in a session of its
// own. The postmaster is suspended first, so that it forks no more of them.
func (s *Server) signalAll(sig syscall.Signal) error {
	if !s.running() {
		return nil
	}
	if err := signal(s.Pid(), syscall.SIGSTOP); err != nil {
		return err
	}
	s.frozen = sig == syscall.SIGSTOP
	pids, err := children(s.Pid())
	for _, pid := range append(pids, s.Pid()) {
		err = errors.Join(err, signal(pid, sig))
	}
	return err
}

func signal(pid int, sig syscall.Signal) error {
	if err := syscall.Kill(pid, sig); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("signal PostgreSQL process %d: %w", pid, err)
	}
	return nil
}

func children(parent int) ([]int, error) {
	out, err := exec.CommandContext(context.Background(), "pgrep", "-P", strconv.Itoa(parent)).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil // It has none.
	}
	if err != nil {
		return nil, fmt.Errorf("list PostgreSQL's processes: %w", err)
	}
	var pids []int
	for field := range strings.FieldsSeq(string(out)) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			return nil, fmt.Errorf("list PostgreSQL's processes: %w", err)
		}
		pids = append(pids, pid)
	}
	return pids, nil
}
