package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"sluice/internal/catalog"
	"sluice/internal/store"
	"sluice/models"
)

const (
	// rowsPerTurn bounds how long the endpoint's lock is held.
	rowsPerTurn = 64
	// turnsPerPass bounds how far one pass follows a line whose rows wake each other.
	turnsPerPass = 4
	passTimeout  = 15 * time.Second
)

// Decide has the guards rule on a row, and returns it. The endpoint's earlier rows are decided first,
// by whoever gets there, so that arrival order costs no waiting. A row that needs no ruling is returned as it is.
func (l *Ledger) Decide(ctx context.Context, id string) (models.Decision, error) {
	for {
		d, err := l.store.Decision(ctx, id)
		if err != nil || !d.Undecided(l.now()) {
			return d, err
		}
		decided, err, _ := l.passes.Do(d.EndpointID, func() (any, error) {
			// The pass serves every caller that joins it, so it does not end with this one.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), passTimeout)
			defer cancel()
			return l.pass(ctx, d.EndpointID)
		})
		if err != nil {
			return d, err
		}
		if d, ok := decided.(map[string]models.Decision)[id]; ok {
			return d, nil
		}
	}
}

// pass decides an endpoint's oldest undecided rows, and then the rows that those woke.
func (l *Ledger) pass(ctx context.Context, endpointID string) (map[string]models.Decision, error) {
	decided := map[string]models.Decision{}
	for range turnsPerPass {
		t, err := l.decideOldest(ctx, endpointID)
		if err != nil {
			return nil, err
		}
		maps.Copy(decided, t.saved)
		if !t.woke {
			break
		}
	}
	return decided, nil
}

// decideOldest takes one turn. Temporal is never called under the lock: when open runs bear on the rows,
// the lock is let go, Temporal is asked about them, and the same rows are taken up again.
func (l *Ledger) decideOldest(ctx context.Context, endpointID string) (*turn, error) {
	var open []models.Decision
	var askedUpTo int64
	decide := func(t *turn) error {
		rows, err := t.tx.Undecided(ctx, endpointID, t.now, rowsPerTurn)
		if err != nil || len(rows) == 0 {
			return err
		}
		route, err := l.catalog.CurrentRoute(ctx, t.tx, endpointID)
		if err != nil {
			return err
		}
		if askedUpTo > 0 {
			rows = slices.DeleteFunc(rows, func(d models.Decision) bool { return d.Seq > askedUpTo })
		} else if open, err = runsBearingOn(ctx, t.tx, route, rows); err != nil || len(open) > 0 {
			askedUpTo = rows[len(rows)-1].Seq
			return err
		}
		return t.decideAll(ctx, route, rows)
	}
	t, err := l.takeTurn(ctx, endpointID, decide)
	if err != nil || len(open) == 0 {
		return t, err
	}
	if err := l.Refresh(ctx, open); err != nil {
		return nil, err
	}
	return l.takeTurn(ctx, endpointID, decide)
}

// runsBearingOn returns the started runs whose being over or not can change the rows' outcomes.
func runsBearingOn(ctx context.Context, tx *store.Store, route *catalog.Route, rows []models.Decision) ([]models.Decision, error) {
	if route == nil {
		return nil, nil
	}
	var scopes, subjects []string
	for _, d := range rows {
		switch entry := route.Entries[d.AutomationID]; {
		case entry == nil:
		case d.Action != models.ActionStart:
			subjects = append(subjects, d.SubjectKey)
		case entry.Rule.WhileRunning != models.WhileAllow:
			scopes = append(scopes, d.ScopeKey)
		}
	}
	open, err := tx.OpenRuns(ctx, route.Endpoint.ID, scopes, subjects)
	return slices.DeleteFunc(open, func(run models.Decision) bool { return run.Outcome != models.Started }), err
}
