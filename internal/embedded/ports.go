//go:build !noembed

package embedded

import (
	"fmt"
	"net"
	"strconv"

	"go.temporal.io/server/common/primitives"
)

const loopback = "127.0.0.1"

// port is held open until its user is about to listen on it. Temporal and its
// UI take a number, not a listener, and end the process if it is busy.
type port struct {
	number int
	holder net.Listener
}

func (p *port) reserve(number int) error {
	holder, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.ParseIP(loopback), Port: number})
	if err != nil {
		return err
	}
	p.number, p.holder = holder.Addr().(*net.TCPAddr).Port, holder
	return nil
}

func (p *port) release() {
	if p.holder != nil {
		_ = p.holder.Close() // Nothing was accepted, so nothing can be lost.
		p.holder = nil
	}
}

func (p *port) address() string { return net.JoinHostPort(loopback, strconv.Itoa(p.number)) }

type ports struct {
	frontend, history, matching, worker, ui port
}

func reservePorts(cfg Config) (_ *ports, err error) {
	p := &ports{}
	defer func() {
		if err != nil {
			p.release()
		}
	}()
	if err := p.frontend.reserve(cfg.Port); err != nil {
		return nil, &PortError{Port: cfg.Port, Err: err}
	}
	if !cfg.NoUI {
		if err := p.ui.reserve(cfg.UIPort); err != nil {
			return nil, &PortError{Port: cfg.UIPort, UI: true, Err: err}
		}
	}
	for _, internal := range []*port{&p.history, &p.matching, &p.worker} {
		if err := internal.reserve(0); err != nil {
			return nil, fmt.Errorf("find a free port for Temporal: %w", err)
		}
	}
	return p, nil
}

func (p *ports) services() map[primitives.ServiceName]*port {
	return map[primitives.ServiceName]*port{
		primitives.FrontendService: &p.frontend,
		primitives.HistoryService:  &p.history,
		primitives.MatchingService: &p.matching,
		primitives.WorkerService:   &p.worker,
	}
}

func (p *ports) releaseServices() {
	for _, port := range p.services() {
		port.release()
	}
}

func (p *ports) release() {
	p.releaseServices()
	p.ui.release()
}
