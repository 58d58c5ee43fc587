package main

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"

	"sluice/internal/store"
)

// openLedger reaches past the API, because a million decisions through it would take hours. Package store has registered both drivers.
func (s *subject) openLedger() (*sql.DB, error) {
	if s.databaseURL != "" {
		return sql.Open("pgx", s.databaseURL)
	}
	return sql.Open("sqlite", "file:"+filepath.Join(s.DataDir(), store.SQLiteFile)+"?_pragma=busy_timeout(60000)&_pragma=cache_size(-500000)")
}

// history describes rows to add to the ledger. They copy the facts and plan of the door's first decision.
type history struct {
	of door
	// The rows are spread evenly from oldest to newest, both in seconds ago.
	rows, oldest, newest int
	// outcome is an SQL expression over the row's number, n.
	outcome string
	// spread puts every second row on one of the team's other automations and its endpoint, and counts the rows by the hour.
	spread bool
}

// usualOutcomes is two started runs to one suppression, with a few failures.
const usualOutcomes = `CASE WHEN n % 1000 = 0 THEN 'FAILED_TO_START' WHEN n % 3 = 0 THEN 'SUPPRESSED_COOLDOWN' ELSE 'STARTED' END`

func (s *subject) seed(ctx context.Context, h history) error {
	db, err := s.openLedger()
	if err != nil {
		return err
	}
	defer db.Close()
	ago := fmt.Sprintf("(%d - n * %f)", h.oldest, float64(h.oldest-h.newest)/float64(h.rows))
	at, random := "now() - make_interval(secs => "+ago+")", "md5(random()::text)"
	if s.databaseURL == "" {
		at, random = "CAST((unixepoch() - "+ago+") * 1000000 AS INTEGER)", "lower(hex(randomblob(16)))"
	}
	owner := "own.id = model.automation_id"
	if h.spread {
		owner = "own.place = CASE WHEN n % 2 = 0 THEN model.place ELSE 1 + (n / 2) % (SELECT COUNT(*) FROM automations) END"
	}
	// In batches, since SQLite has one writer and the process needs its turns.
	const batch = 20_000
	for from := 0; from < h.rows; from += batch {
		_, err := db.ExecContext(ctx, strings.NewReplacer(
			"$from", fmt.Sprint(from), "$to", fmt.Sprint(min(from+batch, h.rows)-1), "$at", at, "$random", random,
			"$outcome", h.outcome, "$owner", owner, "$automation", h.of.automationID,
		).Replace(seedSQL))
		if err != nil {
			return fmt.Errorf("seed the ledger: %w", err)
		}
	}
	if h.spread {
		hour := "date_trunc('hour', created_at)"
		if s.databaseURL == "" {
			hour = "created_at / 3600000000 * 3600000000"
		}
		if _, err := db.ExecContext(ctx, strings.ReplaceAll(countSQL, "$hour", hour)); err != nil {
			return fmt.Errorf("seed the hourly counts: %w", err)
		}
	}
	if s.databaseURL != "" {
		// Autovacuum would have done this long before a ledger grew so large.
		_, err = db.ExecContext(ctx, "VACUUM ANALYZE")
	}
	return err
}

// countSQL gives the old decisions the hourly counts that the dashboard draws from.
const countSQL = `
INSERT INTO activity_counts (team_id, endpoint_id, hour, kind, label, detail, count)
SELECT team_id, endpoint_id, $hour, 'outcome', outcome, '', COUNT(*) FROM decisions WHERE event_id LIKE 'old-%' GROUP BY 1, 2, 3, 5
ON CONFLICT DO NOTHING;
INSERT INTO outcome_counts (team_id, hour, outcome, count)
SELECT team_id, hour, label, SUM(count) FROM activity_counts WHERE kind = 'outcome' GROUP BY 1, 2, 3
ON CONFLICT DO NOTHING`

const seedSQL = `
WITH RECURSIVE numbers (n) AS (SELECT $from UNION ALL SELECT n + 1 FROM numbers WHERE n < $to),
owners AS MATERIALIZED (SELECT id, endpoint_id, ROW_NUMBER() OVER (ORDER BY seq) AS place FROM automations),
model AS MATERIALIZED (
	SELECT d.*, (SELECT place FROM owners WHERE id = '$automation') AS place
	FROM decisions d WHERE automation_id = '$automation' AND plan IS NOT NULL ORDER BY created_at DESC LIMIT 1),
drawn AS MATERIALIZED (SELECT n, $at AS at, $random AS key, $outcome AS outcome FROM numbers)
INSERT INTO decisions (id, created_at, team_id, endpoint_id, automation_id, action, event_id, ticket_id, subject_key, scope_key,
	facts, outcome, attempt, workflow_id, run_status, plan, started_at, ended_at)
SELECT key, at, model.team_id, own.endpoint_id, own.id, 'start', 'old-' || key, 'evt-' || substr(key, 1, 24), 'old-' || key, 'scope-' || n % 5000,
	model.facts, drawn.outcome, 1,
	CASE drawn.outcome WHEN 'STARTED' THEN 'evt-' || key ELSE '' END,
	CASE WHEN drawn.outcome <> 'STARTED' THEN '' WHEN n % 200 = 1 THEN 'FAILED' ELSE 'COMPLETED' END,
	CASE drawn.outcome WHEN 'STARTED' THEN model.plan END,
	CASE drawn.outcome WHEN 'STARTED' THEN at END,
	CASE drawn.outcome WHEN 'STARTED' THEN at END
FROM drawn CROSS JOIN model JOIN owners own ON $owner ORDER BY n`
