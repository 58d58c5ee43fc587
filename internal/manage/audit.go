package manage

import (
	"context"
	"encoding/json"

	"sluice/internal/store"
	"sluice/models"
)

// entity is a kind of thing in the audit log.
type entity string

const (
	entityUser         entity = "User"
	entityToken        entity = "ApiToken"
	entityOrganization entity = "Organization"
	entityTeam         entity = "Team"
	entityMember       entity = "TeamMember"
	entitySecret       entity = "TeamSecret"
	entityConnection   entity = "Connection"
	entityEndpoint     entity = "EventEndpoint"
	entityTemplate     entity = "Template"
	entityAutomation   entity = "Automation"
	entityDecision     entity = "Decision"
	entityMasterKey    entity = "MasterKey"
)

// action is what was done to an entity.
type action string

const (
	actionCreate   action = "create"
	actionUpdate   action = "update"
	actionDelete   action = "delete"
	actionRotate   action = "rotate"
	actionPassword action = "password"
	actionSetting  action = "setting"
	actionRetry    action = "retry"
	actionRerun    action = "rerun"
	actionCancel   action = "cancel"
	actionApprove  action = "approve"
	actionReject   action = "reject"
)

// subject is what an audit entry is about.
type subject struct {
	entity entity
	id     string
	// teamID is empty for what belongs to no team.
	teamID string
	// details is a stored row or part of one, never a request: a row's JSON leaves its secrets out.
	details any
}

// audit records a change in the change's own transaction.
func (c *change) audit(ctx context.Context, did action, to subject) error {
	details, err := json.Marshal(to.details)
	if err != nil {
		return err
	}
	entry := models.AuditEntry{
		Row: models.NewRow(c.now), Entity: string(to.entity), EntityID: to.id, Action: string(did), Details: details,
	}
	if to.teamID != "" {
		entry.TeamID = &to.teamID
	}
	if c.actor.ID != "" {
		entry.ActorID = &c.actor.ID
	}
	return c.db.CreateAuditEntry(ctx, &entry)
}

// AuditFilter narrows the audit log.
type AuditFilter struct {
	Entity   string `query:"entity" maxLength:"100"`
	EntityID string `query:"entityId" maxLength:"100"`
}

// AuditEntry is a change, with who made it.
type AuditEntry struct {
	models.AuditEntry
	ActorEmail string `json:"actorEmail" doc:"Empty for an operator, or a user who was deleted."`
}

// ListAudit lists every change, for an ADMIN.
func (s *Service) ListAudit(ctx context.Context, actor Actor, f AuditFilter, p Paging) (List[AuditEntry], error) {
	if err := s.view(actor).admin(); err != nil {
		return List[AuditEntry]{}, err
	}
	return s.auditEntries(ctx, "", f, p)
}

// ListTeamAudit lists a team's changes, for its leads.
func (s *Service) ListTeamAudit(ctx context.Context, actor Actor, teamID string, f AuditFilter, p Paging) (List[AuditEntry], error) {
	if _, err := s.view(actor).team(ctx, teamID, levelLead); err != nil {
		return List[AuditEntry]{}, err
	}
	return s.auditEntries(ctx, teamID, f, p)
}

func (s *Service) auditEntries(ctx context.Context, teamID string, f AuditFilter, p Paging) (List[AuditEntry], error) {
	page, err := s.store.AuditEntries(ctx, store.AuditFilter{TeamID: teamID, Entity: f.Entity, EntityID: f.EntityID}, p.stored())
	if err != nil {
		return List[AuditEntry]{}, err
	}
	users, err := s.store.UsersByID(ctx, each(page.Items, func(e models.AuditEntry) string { return textOf(e.ActorID) }))
	return listOf(page, true, func(e models.AuditEntry) AuditEntry {
		return AuditEntry{e, users[textOf(e.ActorID)].Email}
	}), err
}
