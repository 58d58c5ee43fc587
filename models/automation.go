package models

import "encoding/json"

// SourceInboundEvent is the one thing an automation can react to.
const SourceInboundEvent = "inbound.event"

// WhileRunning is what happens to an event whose scope has a run in flight.
type WhileRunning string

// The choices of WhileRunning.
const (
	WhileSuppress WhileRunning = "suppress"
	WhileAllow    WhileRunning = "allow"
	WhileQueue    WhileRunning = "queue"
	WhileLatest   WhileRunning = "latest"
	WhileReplace  WhileRunning = "replace"
)

// Waits reports whether an event waits for the scope's run to end.
func (w WhileRunning) Waits() bool { return w == WhileQueue || w.Displaces() }

// Displaces reports whether a later event takes the place of a waiting one.
func (w WhileRunning) Displaces() bool { return w == WhileLatest || w == WhileReplace }

// OnLimit is what happens to an event that the cooldown, the daily cap or the budget stops.
type OnLimit string

// The choices of OnLimit.
const (
	LimitSuppress OnLimit = "suppress"
	LimitQueue    OnLimit = "queue"
)

// Action is what an automation does with an event it selects.
type Action string

// The actions.
const (
	ActionStart  Action = "start"
	ActionSignal Action = "signal"
	ActionCancel Action = "cancel"
)

// Op is a condition's test.
type Op string

// The ops.
const (
	OpEq     Op = "eq"
	OpNe     Op = "ne"
	OpIn     Op = "in"
	OpGlob   Op = "glob"
	OpRegex  Op = "regex"
	OpExists Op = "exists"
	OpGt     Op = "gt"
	OpGte    Op = "gte"
	OpLt     Op = "lt"
	OpLte    Op = "lte"
	OpSome   Op = "some"
)

// Condition is one test on an event, or a choice of them in AnyOf.
type Condition struct {
	// Pointer tells unset from "", which is the whole document or, under some, the element.
	Pointer *string     `json:"pointer,omitempty"`
	Op      Op          `json:"op,omitempty" enum:"eq,ne,in,glob,regex,exists,gt,gte,lt,lte,some"`
	Value   Value       `json:"value,omitzero"`
	Where   []Condition `json:"where,omitempty" doc:"For some: what one element of the list must meet."`
	AnyOf   []Condition `json:"anyOf,omitempty"`
}

// Filters says which events an automation selects and what it keeps of them.
type Filters struct {
	EndpointID string            `json:"endpointId"`
	EventTypes []string          `json:"eventTypes" gorm:"serializer:json" doc:"Patterns with * and ?. A leading ! excludes, and the last match wins."`
	Match      []Condition       `json:"match,omitempty" gorm:"column:conditions;serializer:json"`
	Fields     map[string]string `json:"fields,omitempty" gorm:"serializer:json" doc:"Template inputs, each with the pointer that fills it."`
}

// Inputs are values for a template's inputs. They stay raw so that numbers keep their digits.
type Inputs map[string]json.RawMessage

// AutomationSpec is what a lead sets on an automation.
type AutomationSpec struct {
	Name               string       `json:"name" minLength:"1" maxLength:"200"`
	Enabled            bool         `json:"enabled"`
	Source             string       `json:"source" enum:"inbound.event"`
	Filters            Filters      `json:"filters" gorm:"embedded"`
	Action             Action       `json:"action" enum:"start,signal,cancel"`
	SignalName         string       `json:"signalName,omitempty" maxLength:"200"`
	TemplateID         *string      `json:"templateId"`
	Inputs             Inputs       `json:"inputs,omitempty" gorm:"serializer:json"`
	TargetConnectionID *string      `json:"targetConnectionId"`
	ScopePointer       Pointers     `json:"scopePointer" gorm:"serializer:json" doc:"This automation's own scope, in place of the endpoint's."`
	SameSubjectMinutes *int         `json:"sameSubjectMinutes" minimum:"0" maximum:"5256000" doc:"How long a started subject blocks another run. Null is for good, 0 is off."`
	CooldownMinutes    int          `json:"cooldownMinutes" minimum:"0" maximum:"10080"`
	WhileRunning       WhileRunning `json:"whileRunning,omitempty" enum:"suppress,allow,queue,latest,replace" doc:"The endpoint's when left out."`
	MaxRunsPerDay      *int         `json:"maxRunsPerDay" minimum:"1" maximum:"1000000" doc:"Over a rolling 24 hours. Null is no cap."`
	MaxConcurrentRuns  *int         `json:"maxConcurrentRuns" minimum:"1" maximum:"100000"`
	OnLimit            OnLimit      `json:"onLimit" enum:"suppress,queue"`
}

// DefaultAutomation returns the settings that a request is laid over.
func DefaultAutomation() AutomationSpec {
	return AutomationSpec{Enabled: true, Source: SourceInboundEvent, Action: ActionStart, OnLimit: LimitSuppress}
}

// Automation turns the events it selects into runs, signals or cancellations.
type Automation struct {
	Row
	TeamID string `json:"teamId"`
	AutomationSpec
	// Position is the order in which a team's automations are tried. A new one goes last.
	Position int64 `json:"position" doc:"Lower is tried first."`
}
