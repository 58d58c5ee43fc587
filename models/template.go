package models

import (
	"encoding/json"
	"strings"
)

// Sluice's own task queues. No template may name one.
const (
	DecisionQueue = "sluice-decisions"
	StepsQueue    = "sluice-steps"
)

// ReservedQueue reports whether a task queue belongs to Sluice or to Temporal itself.
func ReservedQueue(name string) bool {
	return name == DecisionQueue || name == StepsQueue ||
		strings.HasPrefix(name, "/_sys/") || strings.HasPrefix(name, "temporal-sys-")
}

// TemplateKind says whose worker runs a template.
type TemplateKind string

// The kinds of template.
const (
	KindWorkflow TemplateKind = "workflow"
	KindSteps    TemplateKind = "steps"
)

// Args replaces a workflow's one argument. Nil keeps that argument; an empty list passes none.
type Args []json.RawMessage

// TemplateSpec is what a lead or an admin sets on a template.
type TemplateSpec struct {
	Name            string          `json:"name" minLength:"1" maxLength:"200"`
	TeamID          *string         `json:"teamId" doc:"Null is global."`
	Active          bool            `json:"active"`
	Kind            TemplateKind    `json:"kind" enum:"workflow,steps"`
	InputSchema     json.RawMessage `json:"inputSchema,omitempty" gorm:"serializer:json" doc:"A JSON Schema for an object."`
	CostPerRunCents int64           `json:"costPerRunCents" minimum:"0" maximum:"1000000000"`
	TimeoutMinutes  int             `json:"timeoutMinutes" minimum:"1" maximum:"525600"`
	WorkflowType    string          `json:"workflowType,omitempty" maxLength:"200"`
	TaskQueue       string          `json:"taskQueue,omitempty" maxLength:"200"`
	Args            Args            `json:"args,omitzero" gorm:"serializer:json" maxItems:"50"`
	Steps           []Step          `json:"steps,omitempty" gorm:"serializer:json" maxItems:"50"`
}

// DefaultTemplate returns the settings that a request is laid over.
func DefaultTemplate() TemplateSpec {
	return TemplateSpec{Active: true, TimeoutMinutes: 7 * 24 * 60}
}

// Template describes a run.
type Template struct {
	Row
	TemplateSpec
}

// Step is one stage of a steps template. Exactly one of its kinds is set.
type Step struct {
	Name     string        `json:"name" minLength:"1" maxLength:"64"`
	HTTP     *HTTPStep     `json:"http,omitempty"`
	Workflow *WorkflowStep `json:"workflow,omitempty"`
	Wait     *WaitStep     `json:"wait,omitempty"`
	Approval *ApprovalStep `json:"approval,omitempty"`
}

// HTTPStep calls out.
type HTTPStep struct {
	Method         string            `json:"method,omitempty" enum:"GET,HEAD,POST,PUT,PATCH,DELETE" doc:"POST when left out."`
	URL            string            `json:"url" minLength:"1" maxLength:"4000"`
	Headers        map[string]string `json:"headers,omitempty"`
	JSON           json.RawMessage   `json:"json,omitempty"`
	SignWith       string            `json:"signWith,omitempty" doc:"A team secret, for an autoswe-v1 signature."`
	TimeoutSeconds int               `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"600"`
	MaxAttempts    int               `json:"maxAttempts,omitempty" minimum:"1" maximum:"100"`
}

// WorkflowStep starts a team's workflow and waits for it.
type WorkflowStep struct {
	WorkflowType string `json:"workflowType" minLength:"1" maxLength:"200"`
	TaskQueue    string `json:"taskQueue" minLength:"1" maxLength:"200"`
	Args         Args   `json:"args,omitzero" maxItems:"50"`
}

// WaitStep is a durable timer.
type WaitStep struct {
	Seconds int `json:"seconds" minimum:"0" maximum:"31536000"`
}

// ApprovalStep waits for a lead. A timeout rejects.
type ApprovalStep struct {
	Message        string `json:"message" minLength:"1" maxLength:"4000"`
	TimeoutMinutes int    `json:"timeoutMinutes,omitempty" minimum:"1" maximum:"525600" doc:"A day when left out."`
}
