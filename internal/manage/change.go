package manage

import (
	"context"
	"time"

	"sluice/internal/store"
	"sluice/models"
)

// change is one open transaction made for an actor. Its methods are the edits that can be combined
// into one all-or-nothing change.
type change struct {
	view
	svc *Service
	now time.Time
}

// begin starts a change in tx. It reads the actor again, so that whoever lost a role or a session
// while the request waited for its turn can no longer use it.
func (s *Service) begin(ctx context.Context, tx *store.Store, actor Actor) (*change, error) {
	current, err := signedIn(ctx, tx, actor.ID, &actor.SessionEpoch)
	return &change{view: view{db: tx, actor: current}, svc: s, now: models.Now()}, err
}

// commit runs fn as one transaction on the configuration, which holds from the next call on.
func (s *Service) commit(ctx context.Context, fn func(tx *store.Store) error) error {
	// Also after an error: a commit whose answer was lost has still happened.
	defer s.catalog.Invalidate()
	return s.store.Change(ctx, fn)
}

// asOperator runs fn for someone at the command line, who has no user and needs no permission.
func (s *Service) asOperator(ctx context.Context, fn func(c *change) error) error {
	return s.commit(ctx, func(tx *store.Store) error {
		return fn(&change{view: view{db: tx}, svc: s, now: models.Now()})
	})
}

// asUser runs fn as one change by the actor.
func asUser[T any](ctx context.Context, s *Service, actor Actor, fn func(c *change) (T, error)) (T, error) {
	var result T
	err := s.commit(ctx, func(tx *store.Store) error {
		c, err := s.begin(ctx, tx, actor)
		if err == nil {
			result, err = fn(c)
		}
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return result, nil
}

// asAdmin is asUser for an ADMIN only.
func asAdmin[T any](ctx context.Context, s *Service, actor Actor, fn func(c *change) (T, error)) (T, error) {
	return asUser(ctx, s, actor, func(c *change) (T, error) {
		if err := c.admin(); err != nil {
			return *new(T), err
		}
		return fn(c)
	})
}

// inTeam is asUser for someone with at least the level needed in a team.
func inTeam[T any](
	ctx context.Context, s *Service, actor Actor, teamID string, need level, fn func(c *change, team models.Team) (T, error),
) (T, error) {
	return asUser(ctx, s, actor, func(c *change) (T, error) {
		g, err := c.team(ctx, teamID, need)
		if err != nil {
			return *new(T), err
		}
		return fn(c, g.Team)
	})
}

// nothing is the result of a change that has none.
type nothing struct{}

func errorOf(_ nothing, err error) error { return err }
