package store

import (
	"context"
	"time"
)

// Backlog is the work that the ledger holds.
type Backlog struct {
	// Unfinished counts the rows that wait for Sluice itself. A queued row is one only once its turn has come.
	Unfinished int64
	// Oldest is the longest that one of those has waited.
	Oldest   time.Duration
	Queued   int64
	NoWorker int64
}

// Backlog reads partial indexes only, so its cost follows the open work and not the size of the ledger.
func (s *Store) Backlog(ctx context.Context, now time.Time) (Backlog, error) {
	const unfinished = "FROM decisions WHERE due_at IS NOT NULL AND (outcome <> 'QUEUED' OR due_at <= ?)"
	var b Backlog
	err := s.read(ctx).Raw(`SELECT (SELECT COUNT(*) `+unfinished+`) AS unfinished,
		(SELECT COUNT(*) FROM decisions WHERE outcome = 'QUEUED') AS queued,
		(SELECT COUNT(*) FROM decisions WHERE watch_at IS NOT NULL AND run_status = 'NO_WORKER') AS no_worker`, now).Scan(&b).Error
	if err != nil || b.Unfinished == 0 {
		return b, err
	}
	// The time that a row spent in a queue is its automation's doing, and does not count.
	const since = "CASE outcome WHEN 'QUEUED' THEN due_at ELSE COALESCE(started_at, created_at) END"
	var micros int64
	if err = s.read(ctx).Raw("SELECT COALESCE("+s.unixMicro("MIN("+since+")")+", ?) "+unfinished, now.UnixMicro(), now).Scan(&micros).Error; err == nil {
		b.Oldest = max(now.Sub(time.UnixMicro(micros)), 0)
	}
	return b, err
}
