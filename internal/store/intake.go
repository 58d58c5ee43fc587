package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"sluice/models"
)

// rowsPerStatement keeps a statement's parameters few: SQLite's driver binds them in quadratic time.
const rowsPerStatement = 64

// Standings returns the live row of each ticket that has one.
func (s *Store) Standings(ctx context.Context, tickets []string) (map[string]models.Standing, error) {
	found := make(map[string]models.Standing, len(tickets))
	for chunk := range slices.Chunk(tickets, rowsPerStatement) {
		if err := s.readStandings(ctx, chunk, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// readStandings scans by hand because every verified call comes through here.
func (s *Store) readStandings(ctx context.Context, tickets []string, into map[string]models.Standing) error {
	rows, err := s.read(ctx).Raw(`SELECT id, ticket_id, outcome, attempt, refused FROM decisions
		WHERE retried_at IS NULL AND ticket_id IN ?`, tickets).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var st models.Standing
		if err := rows.Scan(&st.ID, &st.TicketID, (*string)(&st.Outcome), &st.Attempt, &st.Refused); err != nil {
			return err
		}
		into[st.TicketID] = st
	}
	return rows.Err()
}

// InsertPending writes new events in order, in one commit, and returns how many it wrote.
// It passes over an event whose ticket already has a live row.
func (s *Store) InsertPending(ctx context.Context, rows []models.Decision) (int, error) {
	for {
		written, err := s.insertPending(ctx, rows)
		// Two replicas can be writing the same events in opposite orders.
		if !deadlocked(err) {
			return written, err
		}
	}
}

func (s *Store) insertPending(ctx context.Context, rows []models.Decision) (written int, err error) {
	if len(rows) <= rowsPerStatement {
		return s.insertChunk(ctx, rows)
	}
	err = s.Transact(ctx, func(tx *Store) error {
		for chunk := range slices.Chunk(rows, rowsPerStatement) {
			n, err := tx.insertChunk(ctx, chunk)
			if err != nil {
				return err
			}
			written += n
		}
		return nil
	})
	return written, err
}

func (s *Store) insertChunk(ctx context.Context, rows []models.Decision) (int, error) {
	const values = ", (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'PENDING', 1)"
	args := make([]any, 0, len(rows)*strings.Count(values, "?"))
	for _, d := range rows {
		facts, err := json.Marshal(d.Facts)
		if err != nil {
			return 0, err
		}
		args = append(args, d.ID, d.CreatedAt, d.TeamID, d.EndpointID, d.AutomationID, string(d.Action),
			d.EventID, d.TicketID, d.SubjectKey, d.ScopeKey, string(facts), *d.DueAt)
	}
	result := s.write(ctx).Exec(`INSERT INTO decisions (id, created_at, team_id, endpoint_id, automation_id, action,
		event_id, ticket_id, subject_key, scope_key, facts, due_at, outcome, attempt)
		VALUES `+strings.Repeat(values, len(rows))[2:]+` ON CONFLICT (ticket_id) WHERE retried_at IS NULL DO NOTHING`, args...)
	return int(result.RowsAffected), result.Error
}

// Succeed retires a live row and writes the one that takes its event again. It returns ErrNotFound
// when another caller got there first. Call it in a transaction.
func (s *Store) Succeed(ctx context.Context, oldID string, next *models.Decision) error {
	err := affected(s.write(ctx).Exec("UPDATE decisions SET retried_at = ? WHERE id = ? AND retried_at IS NULL", next.CreatedAt, oldID))
	if err != nil {
		return err
	}
	return insert(ctx, s, next)
}

// ExpirePending fails the rows that arrived before the cutoff and were never decided, and returns them.
func (s *Store) ExpirePending(ctx context.Context, cutoff time.Time, reason string) ([]models.Decision, error) {
	var rows []models.Decision
	err := s.write(ctx).Raw(`UPDATE decisions SET outcome = 'FAILED_TO_START', reason = ?, due_at = NULL
		WHERE outcome = 'PENDING' AND created_at < ? RETURNING id, team_id, endpoint_id, ticket_id, outcome, attempt`, reason, cutoff).
		Scan(&rows).Error
	return rows, err
}
