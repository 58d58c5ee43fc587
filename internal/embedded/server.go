//go:build !noembed

package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	uiserver "github.com/temporalio/ui-server/v2/server"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// clusterName is written to the database at the first start and cannot change.
const clusterName = "active"

// Server is a running Temporal server, with its UI.
type Server struct {
	ports    *ports
	logger   *logger
	temporal temporal.Server
	conn     *grpc.ClientConn
	ui       *uiserver.Server

	stopOnce sync.Once
	stopErr  error
}

// Start creates or upgrades the databases, starts the server, and returns once
// the namespace takes workflows. ctx bounds the start only. A busy port is a
// *PortError.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	cfg.Namespace = cmp.Or(cfg.Namespace, client.DefaultNamespace)
	ports, err := reservePorts(cfg)
	if err != nil {
		return nil, err
	}
	defer ports.release()

	s := &Server{ports: ports, logger: newLogger(cmp.Or(cfg.Logger, slog.Default()))}
	if err := s.start(ctx, cfg); err != nil {
		return nil, errors.Join(fmt.Errorf("start the in-process Temporal server: %w", err), s.Stop())
	}
	if !cfg.Stock {
		holdBallast()
	}
	return s, nil
}

// Address is the host and port that Temporal clients connect to.
func (s *Server) Address() string { return s.ports.frontend.address() }

// UIURL is the UI's base URL, or empty if it is off.
func (s *Server) UIURL() string {
	if s.ui == nil {
		return ""
	}
	return "http://" + s.ports.ui.address()
}

// Stop shuts the server down. Stop its workers first, or it waits a second for
// their polls. It may be called more than once.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		s.logger.stopping.Store(true)
		if s.ui != nil {
			s.ui.Stop()
		}
		if s.conn != nil {
			s.stopErr = s.conn.Close()
		}
		if s.temporal != nil {
			s.stopErr = errors.Join(s.stopErr, s.temporal.Stop())
		}
	})
	return s.stopErr
}

func (s *Server) start(ctx context.Context, cfg Config) error {
	persistence, err := prepareStorage(ctx, cfg)
	if err != nil {
		return err
	}
	options := s.options(persistence, newSettings(cfg.Stock))
	if !cfg.Stock {
		options = append(options, temporal.WithPersistenceFactoryProvider(freshStores()))
	}
	s.ports.releaseServices()
	// With an error comes a non-nil interface that must not be stopped.
	server, err := temporal.NewServer(options...)
	if err != nil {
		return err
	}
	s.temporal = server
	if err := s.temporal.Start(); err != nil {
		return err
	}
	if s.conn, err = grpc.NewClient(s.Address(), grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
		return err
	}
	if err := s.EnsureNamespace(ctx, cfg.Namespace); err != nil {
		return err
	}
	if cfg.NoUI {
		return nil
	}
	return s.startUI(ctx, cfg.Namespace)
}

func (s *Server) options(persistence config.Persistence, settings *settings) []temporal.ServerOption {
	// With static hosts there is no membership protocol, so a restart does not
	// wait for the previous process to be declared dead.
	hosts := map[primitives.ServiceName]static.Hosts{}
	services := map[string]config.Service{}
	for name, port := range s.ports.services() {
		hosts[name] = static.SingleLocalHost(port.address())
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: port.number, BindOnIP: loopback}}
	}
	return []temporal.ServerOption{
		temporal.WithConfig(&config.Config{
			Persistence:  persistence,
			Services:     services,
			PublicClient: config.PublicClient{HostPort: s.Address()},
			ClusterMetadata: &cluster.Config{
				FailoverVersionIncrement: 10,
				MasterClusterName:        clusterName,
				CurrentClusterName:       clusterName,
				ClusterInformation: map[string]cluster.ClusterInformation{
					clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: s.Address()},
				},
			},
		}),
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(s.logger),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithDynamicConfigClient(settings),
		temporal.WithChainedFrontendGrpcInterceptors(settings.watchNamespaceUpdates),
	}
}
