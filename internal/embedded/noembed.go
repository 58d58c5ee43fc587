//go:build noembed

package embedded

import (
	"context"
	"errors"
)

var errLeftOut = errors.New("this build has no in-process Temporal server: set TEMPORAL_ADDRESS to the address of yours")

// Server is never started in this build.
type Server struct{}

// Start always fails in this build, saying what to set.
func Start(context.Context, Config) (*Server, error) { return nil, errLeftOut }

// Address is empty in this build.
func (*Server) Address() string { return "" }

// UIURL is empty in this build.
func (*Server) UIURL() string { return "" }

// EnsureNamespace always fails in this build.
func (*Server) EnsureNamespace(context.Context, string) error { return errLeftOut }

// Stop has nothing to stop in this build.
func (*Server) Stop() error { return nil }
