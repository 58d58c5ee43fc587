package store

import (
	"context"
	"time"

	"sluice/models"
)

// Label is as much of a row as it takes to name it or offer it in a list.
type Label struct{ ID, Name string }

func labels[T row](ctx context.Context, s *Store, order, where string, args ...any) ([]Label, error) {
	var found []Label
	err := s.read(ctx).Model(new(T)).Select("id, name").Where(where, args...).Order(order).Scan(&found).Error
	return found, err
}

// EndpointLabels names a team's endpoints.
func (s *Store) EndpointLabels(ctx context.Context, teamID string) ([]Label, error) {
	return labels[models.Endpoint](ctx, s, "name, seq", "team_id = ?", teamID)
}

// AutomationLabels names a team's automations.
func (s *Store) AutomationLabels(ctx context.Context, teamID string) ([]Label, error) {
	return labels[models.Automation](ctx, s, "name, seq", "team_id = ?", teamID)
}

// TemplateLabels names the templates that a team can use.
func (s *Store) TemplateLabels(ctx context.Context, teamID string) ([]Label, error) {
	return labels[models.Template](ctx, s, "name, seq", "team_id = ? OR team_id IS NULL", teamID)
}

// AdminEmails returns the addresses of the first few active admins.
func (s *Store) AdminEmails(ctx context.Context, limit int) ([]string, error) {
	var emails []string
	err := s.read(ctx).Model(&models.User{}).Where("role = ? AND active", models.RoleAdmin).
		Order(oldestFirst).Limit(limit).Pluck("email", &emails).Error
	return emails, err
}

// Obstacles sums a team's counts of calls that started nothing, by endpoint and cause. The largest come
// first, but ignored events last: most senders post many that nobody wants. Of the answers it takes
// those in codes. The sums have no Hour.
func (s *Store) Obstacles(ctx context.Context, teamID string, codes []models.Code, since time.Time, limit int) ([]models.ActivityCount, error) {
	kinds := []models.ActivityKind{models.ActivityRefusal, models.ActivityIgnored, models.ActivityOutcome, models.ActivityAnswer}
	var sums []models.ActivityCount
	err := s.read(ctx).Model(&models.ActivityCount{}).
		Where("team_id = ? AND kind IN ? AND hour >= ?", teamID, kinds, since).
		Where("kind <> ? OR label IN ?", models.ActivityOutcome, models.RetryableOutcomes()).
		Where("kind <> ? OR label IN ?", models.ActivityAnswer, codes).
		Select("endpoint_id, kind, label, detail, CAST(SUM(count) AS BIGINT) AS count").
		Group("endpoint_id, kind, label, detail").
		Order("kind = '" + string(models.ActivityIgnored) + "', SUM(count) DESC, kind, label, detail, endpoint_id").Limit(limit).Scan(&sums).Error
	return sums, err
}
