package main

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// link is a TCP proxy that can fail as a network does.
type link struct {
	// part names what the link leads to.
	part, target string
	listener     net.Listener
	// muted drops the replies and passes the requests, so that the caller cannot know what was carried out.
	muted atomic.Bool

	mu     sync.Mutex
	broken bool
	open   map[net.Conn]struct{}
}

func newLink(ctx context.Context, part, target string) (*link, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &link{part: part, target: target, listener: listener, open: map[net.Conn]struct{}{}}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go l.carry(ctx, conn)
		}
	}()
	return l, nil
}

func (l *link) address() string { return l.listener.Addr().String() }

func (l *link) carry(ctx context.Context, caller net.Conn) {
	defer caller.Close()
	l.mu.Lock()
	broken := l.broken
	l.open[caller] = struct{}{}
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, caller)
	}()
	if broken {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", l.target)
	if err != nil {
		return
	}
	// However either direction ends, the connection is over.
	go func() { _, _ = io.Copy(server, caller); server.Close() }()
	_, _ = io.Copy(unlessMuted{caller, &l.muted}, server)
}

// cut ends every connection, and refuses new ones until mend.
func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken = true
	for conn := range l.open {
		conn.Close()
	}
}

// mend cuts first, since a stream that was muted has a hole in it.
func (l *link) mend() {
	l.cut()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken = false
	l.muted.Store(false)
}

func (l *link) close() error {
	l.cut()
	return l.listener.Close()
}

type unlessMuted struct {
	to    io.Writer
	muted *atomic.Bool
}

func (w unlessMuted) Write(p []byte) (int, error) {
	if w.muted.Load() {
		return len(p), nil
	}
	return w.to.Write(p)
}
