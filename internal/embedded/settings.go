//go:build !noembed

package embedded

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/common/dynamicconfig"
	"google.golang.org/grpc"
)

// staleWindow is long enough for every service to have reloaded its namespaces,
// which each does every two seconds.
const staleWindow = 6 * time.Second

// settings is the server's dynamic configuration.
//
// One value in it changes. The services cache each namespace's search
// attributes, and would refuse a new one until their next reload; reading past
// the cache costs queries on every workflow start. So the cache is bypassed only
// for a moment after a namespace changes.
type settings struct {
	// The server caches what it parsed by the address of a value, so each is built once.
	values     map[dynamicconfig.Key][]dynamicconfig.ConstrainedValue
	bypass     []dynamicconfig.ConstrainedValue
	staleUntil atomic.Pointer[time.Time]
}

func newSettings(stock bool) *settings {
	chosen := required()
	if !stock {
		maps.Copy(chosen, tuned())
	}
	s := &settings{
		values: map[dynamicconfig.Key][]dynamicconfig.ConstrainedValue{},
		bypass: []dynamicconfig.ConstrainedValue{{Value: true}},
	}
	for key := range chosen {
		s.values[key] = chosen.GetValue(key)
	}
	s.staleUntil.Store(&time.Time{})
	return s
}

// GetValue implements dynamicconfig.Client.
func (s *settings) GetValue(key dynamicconfig.Key) []dynamicconfig.ConstrainedValue {
	if key == dynamicconfig.ForceSearchAttributesCacheRefreshOnRead.Key() && time.Now().Before(*s.staleUntil.Load()) {
		return s.bypass
	}
	return s.values[key]
}

// watchNamespaceUpdates is a frontend interceptor. The operator service adds
// search attributes by calling UpdateNamespace.
func (s *settings) watchNamespaceUpdates(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	resp, err := next(ctx, req)
	if _, update := req.(*workflowservice.UpdateNamespaceRequest); update {
		s.staleUntil.Store(new(time.Now().Add(staleWindow)))
	}
	return resp, err
}
