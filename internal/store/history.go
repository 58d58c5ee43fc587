package store

import (
	"context"
	"time"

	"sluice/models"
)

// These conditions repeat those of the partial indexes to the letter, so that both planners use them.
const (
	startedRuns  = "started_at IS NOT NULL AND "
	openRuns     = "started_at IS NOT NULL AND ended_at IS NULL AND "
	queuedStarts = "outcome = 'QUEUED' AND action = 'start' AND "
	// ofAutomation matches no index, so that a scope's line is not searched for in the whole of its automation's.
	ofAutomation = " AND automation_id || '' = ?"
)

// History answers the guards' questions about one event from the ledger, as rules.History describes them.
// It keeps its first error for Err and answers "none" from then on, so that the guards need no error paths.
type History struct {
	ctx   context.Context
	store *Store
	d     models.Decision
	month string
	err   error
}

// History returns the ledger as the event d sees it.
func (s *Store) History(ctx context.Context, d models.Decision, now time.Time) *History {
	return &History{ctx: ctx, store: s, d: d, month: models.Month(now)}
}

// Err returns the first failure. A verdict reached after one must be thrown away.
func (h *History) Err() error { return h.err }

func (h *History) first(where string, args ...any) *models.Prior {
	if h.err != nil {
		return nil
	}
	var prior models.Prior
	h.err = h.store.read(h.ctx).Raw("SELECT id, started_at, hold FROM decisions WHERE "+where, args...).Scan(&prior).Error
	if prior.ID == "" {
		return nil
	}
	return &prior
}

// ahead finds the nearest earlier row in a line.
func (h *History) ahead(displacing bool, line string, args ...any) *models.Prior {
	if displacing {
		line += " AND NOT (automation_id = ? AND scope_key = ?)"
		args = append(args, h.d.AutomationID, h.d.ScopeKey)
	}
	return h.first(line+" AND seq < ? ORDER BY seq DESC LIMIT 1", append(args, h.d.Seq)...)
}

func (h *History) Spent(organizationID string) (cents int64) {
	if h.err == nil {
		cents, h.err = h.store.Spent(h.ctx, organizationID, h.month)
	}
	return cents
}

func (h *History) LaterCancel() *models.Prior {
	return h.first(`action = 'cancel' AND endpoint_id = ? AND subject_key = ?
		AND COALESCE(first_seq, seq) > ? AND outcome <> 'SUPPRESSED_PRECONDITION' LIMIT 1`, h.d.EndpointID, h.d.SubjectKey, h.d.Arrival())
}

func (h *History) LastRunForSubject() *models.Prior {
	return h.first(startedRuns+"endpoint_id = ? AND subject_key = ? ORDER BY started_at DESC LIMIT 1", h.d.EndpointID, h.d.SubjectKey)
}

func (h *History) LastRunInScope() *models.Prior {
	return h.first(startedRuns+"endpoint_id = ? AND scope_key = ? ORDER BY started_at DESC LIMIT 1", h.d.EndpointID, h.d.ScopeKey)
}

func (h *History) OpenRunInScope() *models.Prior {
	return h.first(openRuns+"endpoint_id = ? AND scope_key = ? ORDER BY started_at DESC LIMIT 1", h.d.EndpointID, h.d.ScopeKey)
}

func (h *History) NthLastRun(n int, since time.Time) *models.Prior {
	return h.first(startedRuns+"automation_id = ? AND started_at > ? ORDER BY started_at DESC LIMIT 1 OFFSET ?", h.d.AutomationID, since, n-1)
}

func (h *History) NthOpenRun(n int) *models.Prior {
	return h.first(openRuns+"automation_id = ? ORDER BY awaited LIMIT 1 OFFSET ?", h.d.AutomationID, n-1)
}

func (h *History) WaitingForSubject(displacing bool) *models.Prior {
	return h.ahead(displacing, queuedStarts+"endpoint_id = ? AND subject_key = ?", h.d.EndpointID, h.d.SubjectKey)
}

func (h *History) WaitingInScope(displacing, ownOnly bool) *models.Prior {
	line, args := queuedStarts+"endpoint_id = ? AND scope_key = ?", []any{h.d.EndpointID, h.d.ScopeKey}
	if ownOnly {
		line, args = line+ofAutomation, append(args, h.d.AutomationID)
	}
	return h.ahead(displacing, line, args...)
}

func (h *History) WaitingForLimit(displacing bool) *models.Prior {
	return h.ahead(displacing, "hold IN ('concurrency', 'daily_cap', 'budget') AND automation_id = ?", h.d.AutomationID)
}

func (h *History) LaterWaitingInScope() *models.Prior {
	return h.first(queuedStarts+"endpoint_id = ? AND scope_key = ?"+ofAutomation+" AND COALESCE(first_seq, seq) > ? LIMIT 1",
		h.d.EndpointID, h.d.ScopeKey, h.d.AutomationID, h.d.Arrival())
}

func (h *History) Waiting(atLeast int) bool {
	const line = "outcome = 'QUEUED' AND automation_id = ?"
	// A line cannot be longer than the span of its places, which spares nearly every event the count.
	if h.first(line+" AND seq <= ? ORDER BY seq LIMIT 1", h.d.AutomationID, h.d.Seq-int64(atLeast)) == nil {
		return false
	}
	return h.first(line+" ORDER BY seq LIMIT 1 OFFSET ?", h.d.AutomationID, atLeast-1) != nil
}
