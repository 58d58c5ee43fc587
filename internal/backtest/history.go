package backtest

import (
	"time"

	"sluice/models"
)

// history is the replay as one event sees it. It is a rules.History.
type history struct {
	r *replay
	e *entry
}

// Spent knows only the endpoint's own charges, except at an event that the budget did stop: the
// organization was at its cap then, so it is as far from it now as the replay is from the record.
func (h history) Spent(organizationID string) int64 {
	month := models.Month(h.r.clock.now)
	spent := h.r.runs.spent[month]
	for _, b := range h.r.Budgets {
		if b.OrganizationID == organizationID && h.e.change.Was == models.SuppressedBudget && month == models.Month(h.e.change.CreatedAt) {
			return spent + max(0, b.CapCents-h.r.runs.recordedSpent[month])
		}
	}
	return spent
}

func (h history) LaterCancel() *models.Prior {
	if h.r.cancels[h.e.subject] > h.e.arrival {
		return &models.Prior{}
	}
	return nil
}

func (h history) LastRunForSubject() *models.Prior {
	return h.r.runs.lastForSubject[h.e.subject].prior()
}

func (h history) LastRunInScope() *models.Prior { return h.r.runs.lastInScope[h.e.scope].prior() }

func (h history) OpenRunInScope() *models.Prior { return h.r.runs.openInScope.last(h.e.scope).prior() }

func (h history) NthLastRun(n int, since time.Time) *models.Prior {
	if own := h.r.runs.own; len(own) >= n && own[len(own)-n].StartedAt.After(since) {
		return own[len(own)-n].prior()
	}
	return nil
}

// NthOpenRun does not say which run, and neither does LaterCancel: a backtest names no blockers.
func (h history) NthOpenRun(n int) *models.Prior {
	if h.r.runs.ownOpen >= n {
		return &models.Prior{}
	}
	return nil
}

func (h history) WaitingForSubject(displacing bool) *models.Prior {
	return h.r.waiting.bySubject[h.e.subject].ahead(h.e, displacing)
}

func (h history) WaitingInScope(displacing, ownOnly bool) *models.Prior {
	if ownOnly {
		return h.r.waiting.ownInScope[h.e.scope].ahead(h.e, displacing)
	}
	return h.r.waiting.byScope[h.e.scope].ahead(h.e, displacing)
}

func (h history) WaitingForLimit(displacing bool) *models.Prior {
	return h.r.waiting.forLimit.ahead(h.e, displacing)
}

func (h history) LaterWaitingInScope() *models.Prior {
	if l := h.r.waiting.ownInScope[h.e.scope]; len(l) > 0 && l[len(l)-1].arrival > h.e.arrival {
		return l[len(l)-1].prior()
	}
	return nil
}

func (h history) Waiting(atLeast int) bool { return len(h.r.waiting.own) >= atLeast }
