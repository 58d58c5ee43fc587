package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"sluice/internal/placeholder"
	"sluice/models"
)

// StepsWorkflow is the workflow type of every steps run.
const StepsWorkflow = "SluiceRun"

// TaskTimeout is for the tasks of Sluice's own workflows, which take milliseconds. Temporal checks every task when
// this is up, even a finished one: at its default of ten seconds, a busy server has to load the workflow again for that.
const TaskTimeout = 4 * time.Second

// maxArgumentBytes is Temporal's default limit. Far past it, gRPC's own refusal would look like overload and be retried.
const maxArgumentBytes = 2 << 20

// maxCauseBytes bounds what is kept of a message from Temporal or a workflow.
const maxCauseBytes = 500

// ErrAlreadyStarted means that a workflow with the id exists.
var ErrAlreadyStarted = errors.New("the workflow is already started")

// RefusalError means that a run was not started and that asking again would not help.
type RefusalError struct {
	Reason string
	// ByTemporal is false when Sluice itself could not make the request.
	ByTemporal bool
}

func (e *RefusalError) Error() string { return e.Reason }

// Start starts the run that d decided on. A run that exists is a success, so after any error but a
// RefusalError it is right to call Start again.
func (t *Temporal) Start(ctx context.Context, d models.Decision) error {
	template := d.Plan.Template
	options := client.StartWorkflowOptions{
		ID:                       d.WorkflowID,
		TaskQueue:                d.Plan.RunQueue(),
		WorkflowExecutionTimeout: time.Duration(template.TimeoutMinutes) * time.Minute,
		StaticSummary:            Summary(Code(template.Name)+" on", d),
	}
	workflowType, declared := template.WorkflowType, template.Args
	if template.Kind == models.KindSteps {
		workflowType, declared, options.WorkflowTaskTimeout = StepsWorkflow, nil, TaskTimeout
	}
	rendered, err := placeholder.Args(declared, d.Plan.Input, t.cfg.PublicURL+models.DecisionPath(d.TeamID, d.ID))
	if err != nil {
		return &RefusalError{Reason: fmt.Sprintf("The template's args could not be filled in: %v.", err)}
	}
	return t.startOnce(ctx, "run", d.Namespace, d, options, workflowType, rendered)
}

// startOnce starts a workflow unless one with its id has ever existed. what names it in a refusal.
func (t *Temporal) startOnce(
	ctx context.Context, what, namespace string, d models.Decision, options client.StartWorkflowOptions, workflowType string, raw []json.RawMessage,
) error {
	args, size := make([]any, len(raw)), 0
	for i, arg := range raw {
		args[i], size = arg, size+len(arg)
	}
	if size > maxArgumentBytes {
		return &RefusalError{Reason: "The " + what + "'s arguments are over 2 MiB."}
	}
	options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	err := t.Execute(ctx, namespace, d, options, workflowType, args...)
	switch {
	case errors.Is(err, ErrAlreadyStarted):
		return nil
	case refuses(err):
		return &RefusalError{Reason: "Temporal refused the " + what + ": " + cut(err.Error(), maxCauseBytes), ByTemporal: true}
	}
	return err
}

// Execute starts a workflow about d, eagerly where this process has a worker for it, and with d's search attributes.
func (t *Temporal) Execute(
	ctx context.Context, namespace string, d models.Decision, options client.StartWorkflowOptions, workflowType string, args ...any,
) error {
	ns := t.namespace(namespace)
	options.StaticDetails = "[The decision in Sluice](" + t.cfg.PublicURL + models.DecisionPath(d.TeamID, d.ID) + ")"
	options.EnableEagerStart = true
	options.WorkflowExecutionErrorWhenAlreadyStarted = true
	searchable := t.searchable(ctx, ns)
	if searchable {
		options.TypedSearchAttributes = searchAttributes(d)
	}
	_, err := ns.client.ExecuteWorkflow(ctx, options, workflowType, args...)
	if searchable && is[*serviceerror.InvalidArgument](err) {
		// A cluster takes some seconds to learn of new attributes, and they are not worth a lost run.
		options.TypedSearchAttributes = temporal.SearchAttributes{}
		_, err = ns.client.ExecuteWorkflow(ctx, options, workflowType, args...)
	}
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return ErrAlreadyStarted
	}
	return err
}

// refuses reports whether Temporal read the request and turned it down. After any other error the request may have been carried out.
func refuses(err error) bool {
	return is[*serviceerror.InvalidArgument](err) || is[*serviceerror.PermissionDenied](err) ||
		is[*serviceerror.NamespaceNotFound](err) || is[*serviceerror.NamespaceInvalidState](err) ||
		is[*serviceerror.FailedPrecondition](err)
}
