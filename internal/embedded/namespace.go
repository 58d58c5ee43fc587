//go:build !noembed

package embedded

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sethvargo/go-retry"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

const retention = 30 * 24 * time.Hour

// untilReady paces the waits for a part of the server to come up.
func untilReady() retry.Backoff {
	return retry.WithMaxDuration(time.Minute, retry.NewConstant(20*time.Millisecond))
}

// EnsureNamespace creates a namespace that keeps history for 30 days, unless it
// exists, and returns once it takes workflows.
func (s *Server) EnsureNamespace(ctx context.Context, name string) error {
	service := workflowservice.NewWorkflowServiceClient(s.conn)
	err := retry.Do(ctx, untilReady(), func(ctx context.Context) error {
		return registerNamespace(ctx, service, name)
	})
	if err != nil {
		return fmt.Errorf("register namespace %q: %w", name, err)
	}
	err = retry.Do(ctx, untilReady(), func(ctx context.Context) error {
		return probeNamespace(ctx, service, name)
	})
	if err != nil {
		return fmt.Errorf("wait for namespace %q: %w", name, err)
	}
	return nil
}

func registerNamespace(ctx context.Context, service workflowservice.WorkflowServiceClient, name string) error {
	_, err := service.RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace:                        name,
		WorkflowExecutionRetentionPeriod: durationpb.New(retention),
	})
	switch status.Code(err) {
	case codes.OK, codes.AlreadyExists:
		return nil
	case codes.Unavailable, codes.ResourceExhausted:
		// The server is still starting, or another registration came between.
		return retry.RetryableError(err)
	default:
		return err
	}
}

// probeNamespace asks for a workflow that does not exist. To say so, both the
// frontend and a history shard must be up and know the namespace.
func probeNamespace(ctx context.Context, service workflowservice.WorkflowServiceClient, name string) error {
	_, err := service.DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: name,
		Execution: &commonpb.WorkflowExecution{WorkflowId: "sluice-readiness-probe"},
	})
	err = serviceerror.FromStatus(status.Convert(err))
	if _, noWorkflow := errors.AsType[*serviceerror.NotFound](err); noWorkflow {
		return nil
	}
	return retry.RetryableError(err)
}
