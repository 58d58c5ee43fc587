package models

import (
	"encoding/json"
	"errors"
	"time"

	"sluice/signature"
)

// The limits on what an endpoint accepts.
const (
	DefaultMaxBodyBytes = 128 << 10
	MaxBodyBytes        = 25 << 20
	MaxHookBodyBytes    = 1 << 20
	// RotationGrace is how long a replaced secret still verifies.
	RotationGrace = 24 * time.Hour
)

// DeliveryHeader marks Sluice's own outbound calls, so that one can never start a run.
const DeliveryHeader = "X-AutoSwe-Delivery"

// Format is how an endpoint's bodies are laid out.
type Format string

// The formats.
const (
	FormatJSON        Format = "json"
	FormatCloudEvents Format = "cloudevents"
)

// Handshake names a sender's way of proving a URL before it sends events.
type Handshake string

// HandshakeSlack answers Slack's url_verification.
const HandshakeSlack Handshake = "slack"

// Hook is an endpoint's second address.
type Hook struct {
	FlowName string `json:"flowName" minLength:"1" maxLength:"200"`
	HookID   string `json:"hookId,omitempty" maxLength:"200" doc:"Generated when left out."`
}

// Key is the pair as one value. Neither part may hold a line break, so two pairs never share a key.
func (h Hook) Key() string { return h.FlowName + "\n" + h.HookID }

// EndpointSpec is what a lead sets on an endpoint, the secret aside.
type EndpointSpec struct {
	Name    string `json:"name" minLength:"1" maxLength:"200"`
	Enabled bool   `json:"enabled"`
	Preset  string `json:"preset" maxLength:"100" doc:"Fills in the other fields. Fields sent beside it win."`
	signature.Config
	Format         Format       `json:"format" enum:"json,cloudevents"`
	TypePointer    Pointers     `json:"typePointer" gorm:"serializer:json"`
	IDPointer      Pointers     `json:"idPointer" gorm:"serializer:json"`
	SubjectPointer Pointers     `json:"subjectPointer" gorm:"serializer:json"`
	ScopePointer   Pointers     `json:"scopePointer" gorm:"serializer:json"`
	TimePointer    Pointers     `json:"timePointer" gorm:"serializer:json"`
	SplitPointer   *string      `json:"splitPointer" doc:"An array in the body, each item of which is one event."`
	Handshake      Handshake    `json:"handshake,omitempty" enum:"slack"`
	Hook           *Hook        `json:"hook,omitempty" gorm:"serializer:json"`
	WhileRunning   WhileRunning `json:"whileRunning" enum:"suppress,allow,queue,latest,replace" doc:"What new automations on this endpoint start with."`
	SuccessStatus  int          `json:"successStatus" enum:"200,202"`
	MaxBodyBytes   int          `json:"maxBodyBytes" minimum:"1" maximum:"26214400"`
	RatePerMinute  *int         `json:"ratePerMinute" minimum:"0" maximum:"100000000" doc:"Verified calls count against this in place of the address limit. 0 is no limit."`
	AnswerWithinMs int          `json:"answerWithinMs" minimum:"0" maximum:"60000" doc:"0 answers as soon as the event is on disk."`
}

// DefaultEndpoint returns the settings that a preset or a request is laid over.
func DefaultEndpoint() EndpointSpec {
	return EndpointSpec{
		Enabled:        true,
		Config:         signature.Config{Scheme: "autoswe-v1"},
		Format:         FormatJSON,
		WhileRunning:   WhileSuppress,
		SuccessStatus:  202,
		MaxBodyBytes:   DefaultMaxBodyBytes,
		AnswerWithinMs: 4000,
	}
}

// Endpoint is a URL that one sender posts a team's events to.
type Endpoint struct {
	Row
	TeamID string `json:"teamId"`
	EndpointSpec
	// HookKey repeats Hook in a column that can be unique. The store keeps it in step.
	HookKey        *string    `json:"-"`
	SecretLast4    string     `json:"secretLast4"`
	SealedSecret   []byte     `json:"-"`
	SealedPrevious []byte     `json:"-"`
	PreviousUntil  *time.Time `json:"previousSecretUntil" doc:"Until when the replaced secret still verifies."`
}

// SealContext binds both sealed secrets to this row.
func (e Endpoint) SealContext() string { return "endpoint/" + e.ID }

// Pointers says where a field of an event is: JSON Pointers into the body, or header:<Name>.
// In JSON it is one string, a list of them, or null for unset.
type Pointers []string

// MarshalJSON writes a lone pointer as a string.
func (p Pointers) MarshalJSON() ([]byte, error) {
	switch len(p) {
	case 0:
		return []byte("null"), nil
	case 1:
		return json.Marshal(p[0])
	default:
		return json.Marshal([]string(p))
	}
}

// UnmarshalJSON reads any of the three forms.
func (p *Pointers) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil {
		*p = list
		return nil
	}
	var one string
	if json.Unmarshal(data, &one) != nil {
		return errors.New("must be a pointer or a list of pointers")
	}
	*p = Pointers{one}
	return nil
}
