//go:build !noembed

package embedded

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.temporal.io/server/common/definition"
	"go.temporal.io/server/common/persistence"
	"go.temporal.io/server/common/persistence/client"
)

// freshWorkflows is far more than are ever between their start and their first reading.
const freshWorkflows = 512

// freshStore remembers a workflow's state from its start until it is first read. The server does not cache a
// workflow that it starts, so it would read back at once, in nine queries, what it has just written.
//
// An entry cannot be out of date: no other process writes to the database, and any other use of the workflow drops it.
type freshStore struct {
	persistence.ExecutionStore
	started *lru.Cache[definition.WorkflowKey, *freshState]
}

type freshState struct {
	state     *persistence.InternalWorkflowMutableState
	committed atomic.Bool
}

type freshFactory struct {
	persistence.DataStoreFactory
	started *lru.Cache[definition.WorkflowKey, *freshState]
}

// freshStores gives all of a server's services one cache.
func freshStores() client.FactoryProviderFn {
	started, _ := lru.New[definition.WorkflowKey, *freshState](freshWorkflows) // Only a size below one fails.
	return func(params client.NewFactoryParams) client.Factory {
		params.DataStoreFactory = freshFactory{params.DataStoreFactory, started}
		return client.FactoryProvider(params)
	}
}

func (f freshFactory) NewExecutionStore() (persistence.ExecutionStore, error) {
	store, err := f.DataStoreFactory.NewExecutionStore()
	return freshStore{store, f.started}, err
}

func (s freshStore) CreateWorkflowExecution(
	ctx context.Context, request *persistence.InternalCreateWorkflowExecutionRequest,
) (*persistence.InternalCreateWorkflowExecutionResponse, error) {
	w := &request.NewWorkflowSnapshot
	fresh := &freshState{state: &persistence.InternalWorkflowMutableState{
		ExecutionInfo: w.ExecutionInfoBlob, ExecutionState: w.ExecutionStateBlob, NextEventID: w.NextEventID, DBRecordVersion: w.DBRecordVersion,
		ActivityInfos: w.ActivityInfos, TimerInfos: w.TimerInfos, ChildExecutionInfos: w.ChildExecutionInfos, ChasmNodes: w.ChasmNodes,
		RequestCancelInfos: w.RequestCancelInfos, SignalInfos: w.SignalInfos, SignalRequestedIDs: slices.Collect(maps.Keys(w.SignalRequestedIDs)),
	}}
	// It is added before the write, so that whoever gets to the workflow right after the commit drops it.
	s.started.Add(definition.NewWorkflowKey(w.NamespaceID, w.WorkflowID, w.RunID), fresh)
	response, err := s.ExecutionStore.CreateWorkflowExecution(ctx, request)
	fresh.committed.Store(err == nil)
	return response, err
}

func (s freshStore) GetWorkflowExecution(
	ctx context.Context, request *persistence.GetWorkflowExecutionRequest,
) (*persistence.InternalGetWorkflowExecutionResponse, error) {
	key := definition.NewWorkflowKey(request.NamespaceID, request.WorkflowID, request.RunID)
	if fresh, ok := s.started.Peek(key); ok && s.started.Remove(key) && fresh.committed.Load() {
		return &persistence.InternalGetWorkflowExecutionResponse{State: fresh.state, DBRecordVersion: fresh.state.DBRecordVersion}, nil
	}
	return s.ExecutionStore.GetWorkflowExecution(ctx, request)
}

func (s freshStore) UpdateWorkflowExecution(ctx context.Context, request *persistence.InternalUpdateWorkflowExecutionRequest) error {
	w := &request.UpdateWorkflowMutation
	s.drop(w.NamespaceID, w.WorkflowID, w.RunID)
	return s.ExecutionStore.UpdateWorkflowExecution(ctx, request)
}

func (s freshStore) SetWorkflowExecution(ctx context.Context, request *persistence.InternalSetWorkflowExecutionRequest) error {
	w := &request.SetWorkflowSnapshot
	s.drop(w.NamespaceID, w.WorkflowID, w.RunID)
	return s.ExecutionStore.SetWorkflowExecution(ctx, request)
}

// ConflictResolveWorkflowExecution is rare, and can write three workflows.
func (s freshStore) ConflictResolveWorkflowExecution(ctx context.Context, request *persistence.InternalConflictResolveWorkflowExecutionRequest) error {
	s.started.Purge()
	return s.ExecutionStore.ConflictResolveWorkflowExecution(ctx, request)
}

func (s freshStore) DeleteWorkflowExecution(ctx context.Context, request *persistence.DeleteWorkflowExecutionRequest) error {
	s.drop(request.NamespaceID, request.WorkflowID, request.RunID)
	return s.ExecutionStore.DeleteWorkflowExecution(ctx, request)
}

func (s freshStore) drop(namespaceID, workflowID, runID string) {
	s.started.Remove(definition.NewWorkflowKey(namespaceID, workflowID, runID))
}
