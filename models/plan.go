package models

import (
	"encoding/json"
)

// Plan is what a decision fixed about its run or signal. Later edits to the template do not reach it.
type Plan struct {
	// Template is zero for a signal.
	Template   TemplateSpec `json:"template,omitzero"`
	SignalName string       `json:"signalName,omitempty"`
	// Targets are the decisions whose runs a signal goes to.
	Targets []string `json:"targets,omitempty"`
	// Namespace is the team's. Empty is Sluice's own, where every steps run lives.
	Namespace string `json:"namespace,omitempty"`
	// Input is the one argument of the run or signal.
	Input        json.RawMessage `json:"input"`
	ConnectionID string          `json:"connectionId,omitempty"`
	// Payers are the organizations charged for the run, in id order.
	Payers []string `json:"payers,omitempty"`
}

// RunNamespace is the namespace the run itself is in. Empty is Sluice's own.
func (p Plan) RunNamespace() string {
	if p.Template.Kind == KindSteps {
		return ""
	}
	return p.Namespace
}

// RunQueue is the task queue the run is started on.
func (p Plan) RunQueue() string {
	if p.Template.Kind == KindSteps {
		return StepsQueue
	}
	return p.Template.TaskQueue
}

// StepWorkflowID is the id of the workflow that a run's workflow step starts.
func StepWorkflowID(runWorkflowID, step string) string { return runWorkflowID + "." + step }
