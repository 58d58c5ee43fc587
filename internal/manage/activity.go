package manage

import (
	"context"
	"time"

	"sluice/internal/store"
	"sluice/models"
)

const maxPeriodDays = 92

// Period is a range of hours.
type Period struct {
	Since time.Time `query:"since" doc:"A day before until when left out."`
	Until time.Time `query:"until" doc:"Now when left out."`
}

// resolve fills in the defaults and widens the period to the start of its first hour.
func (p Period) resolve(now time.Time) (Period, error) {
	if p.Until.IsZero() {
		p.Until = now
	}
	if p.Since.IsZero() {
		p.Since = p.Until.Add(-24 * time.Hour)
	}
	if p.Until.Before(p.Since) || p.Until.After(p.Since.AddDate(0, 0, maxPeriodDays)) {
		return p, models.Invalid("since", "must be at most %d days before until, and not after it", maxPeriodDays)
	}
	return Period{p.Since.Truncate(time.Hour), p.Until}, nil
}

// EndpointActivity returns what became of an endpoint's calls, hour by hour, newest first.
func (s *Service) EndpointActivity(ctx context.Context, actor Actor, teamID, id string, p Period) (List[models.ActivityCount], error) {
	var none List[models.ActivityCount]
	v := s.view(actor)
	g, err := v.team(ctx, teamID, levelMember)
	if err != nil {
		return none, err
	}
	if _, err := v.endpoint(ctx, teamID, id); err != nil {
		return none, err
	}
	if p, err = s.countedPeriod(ctx, p); err != nil {
		return none, err
	}
	counts, err := s.store.Activity(ctx, teamID, id, p.Since, p.Until)
	return List[models.ActivityCount]{Items: counts, CanManage: g.canManage()}, err
}

// OutcomeCounts returns how a team's decisions ended, hour by hour, oldest first. An endpointID narrows it.
func (s *Service) OutcomeCounts(ctx context.Context, actor Actor, teamID, endpointID string, p Period) ([]store.OutcomeCount, error) {
	_, err := s.view(actor).team(ctx, teamID, levelMember)
	if err != nil {
		return nil, err
	}
	if p, err = s.countedPeriod(ctx, p); err != nil {
		return nil, err
	}
	return s.store.OutcomeCounts(ctx, teamID, endpointID, p.Since, p.Until)
}

// countedPeriod also writes this process's counts, so that someone who has just sent a call sees it.
func (s *Service) countedPeriod(ctx context.Context, p Period) (Period, error) {
	p, err := p.resolve(s.clock())
	if err != nil {
		return p, err
	}
	return p, s.tally.Flush(ctx)
}
