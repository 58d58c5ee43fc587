package demo

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// retiredHost is the one host that ops refuses to clean, so that a run fails.
const retiredHost = "db-retired"

// ops stands in for a team's own services, on loopback.
type ops struct {
	url    string
	server *http.Server
	// finishDeploys lets deploys end. Until then the first one runs, however fast or slow the machine is.
	finishDeploys func()
}

func startOps(ctx context.Context) (*ops, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	finished := make(chan struct{})
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hosts/{host}/clean", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("host") == retiredHost {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, `{"freedGB": 41}`)
	})
	mux.HandleFunc("POST /deploys", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-finished:
		case <-r.Context().Done():
		}
	})
	accept := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }
	mux.HandleFunc("POST /chat", accept)
	mux.HandleFunc("POST /refunds", accept)

	o := &ops{
		url:           "http://" + listener.Addr().String(),
		server:        &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second},
		finishDeploys: sync.OnceFunc(func() { close(finished) }),
	}
	go func() { _ = o.server.Serve(listener) }() // If it fails, so do the runs that the demo waits for.
	return o, nil
}
