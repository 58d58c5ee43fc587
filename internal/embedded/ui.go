//go:build !noembed

package embedded

import (
	"context"
	"fmt"
	"net"

	"github.com/sethvargo/go-retry"
	uiserver "github.com/temporalio/ui-server/v2/server"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	uioptions "github.com/temporalio/ui-server/v2/server/server_options"
)

// startUI returns once the UI takes connections.
func (s *Server) startUI(ctx context.Context, namespace string) error {
	s.ui = uiserver.NewServer(uioptions.WithConfigProvider(&uiconfig.Config{
		TemporalGRPCAddress: s.Address(),
		Host:                loopback,
		Port:                s.ports.ui.number,
		EnableUI:            true,
		DefaultNamespace:    namespace,
		DisableNewsFetch:    true,
		HideLogs:            true,
		// It is served over plain HTTP, where Safari drops a Secure cookie.
		CORS: uiconfig.CORS{CookieInsecure: true},
	}))
	s.ports.ui.release()
	go func() {
		if err := s.ui.Start(); err != nil {
			s.logger.out.Error("the Temporal UI stopped", "error", err)
		}
	}()
	return retry.Do(ctx, untilReady(), func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.ports.ui.address())
		if err != nil {
			return retry.RetryableError(fmt.Errorf("reach the UI: %w", err))
		}
		return conn.Close()
	})
}
