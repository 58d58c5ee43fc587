package models

import "time"

// InboundSetting is the name of the switch that lets a team's events start runs.
const InboundSetting = "workflow.inboundEventsEnabled"

// OrganizationSpec is what an admin sets on an organization.
type OrganizationSpec struct {
	Name               string `json:"name" minLength:"1" maxLength:"200"`
	MonthlyBudgetCents *int64 `json:"monthlyBudgetCents" minimum:"0" maximum:"1000000000000" doc:"Null is no cap."`
}

// Organization groups teams under one budget.
type Organization struct {
	Row
	OrganizationSpec
	InboundEventsEnabled *bool `json:"inboundEventsEnabled"`
	SpentCents           int64 `json:"spentCents" gorm:"-" doc:"Charged in the current UTC month."`
}

// MaxCostCents bounds one run's cost, so that a month's sum cannot overflow.
const MaxCostCents = 1_000_000_000

// Month names the UTC month that a charge made at t belongs to.
func Month(t time.Time) string { return t.UTC().Format("2006-01") }

// TeamSpec is what an admin sets on a team.
type TeamSpec struct {
	Name              string   `json:"name" minLength:"1" maxLength:"200"`
	OrganizationID    string   `json:"organizationId" minLength:"1"`
	Active            bool     `json:"active"`
	TaskQueues        []string `json:"taskQueues" gorm:"serializer:json" maxItems:"100" doc:"The task queues the team's own templates may use."`
	TemporalNamespace string   `json:"temporalNamespace" maxLength:"200" doc:"Where the team's workflows start. Empty is Sluice's namespace."`
	EgressAllow       []string `json:"egressAllow" gorm:"serializer:json" maxItems:"100" doc:"Non-public CIDRs the team's http steps may call."`
}

// Team owns endpoints, automations and their decisions.
type Team struct {
	Row
	TeamSpec
	InboundEventsEnabled *bool `json:"inboundEventsEnabled" doc:"The team's own setting. Null inherits the organization's."`
}

// InboundEnabled resolves the switch: the team's setting, else its organization's, else off.
func (t Team) InboundEnabled(org Organization) bool {
	if t.InboundEventsEnabled != nil {
		return *t.InboundEventsEnabled
	}
	return org.InboundEventsEnabled != nil && *org.InboundEventsEnabled
}

// TeamRole is what a user may do in one team.
type TeamRole string

// The team roles.
const (
	RoleLead   TeamRole = "LEAD"
	RoleMember TeamRole = "MEMBER"
)

// Member puts a user in a team.
type Member struct {
	Row
	TeamID string   `json:"teamId"`
	UserID string   `json:"userId"`
	Role   TeamRole `json:"role"`
}

// TeamSecret is a value that a team's steps may send but nobody can read back.
type TeamSecret struct {
	Row
	TeamID    string    `json:"teamId"`
	Name      string    `json:"name"`
	Sealed    []byte    `json:"-"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// SealContext binds the sealed value to this row.
func (s TeamSecret) SealContext() string { return "team-secret/" + s.TeamID + "/" + s.Name }
