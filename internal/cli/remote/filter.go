package remote

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/manage"
	"sluice/models"
)

// filterFlags selects decisions as a person writes it: by name, and with times such as 2h.
type filterFlags struct {
	endpoint, automation, outcome, runStatus, event, subject, since, until string
}

func (f *filterFlags) declare(cmd *cobra.Command, s *session) {
	flags := cmd.Flags()
	flags.StringVar(&f.endpoint, "endpoint", "", "only this endpoint's, by `name` or id")
	flags.StringVar(&f.automation, "automation", "", "only this automation's, by `name` or id")
	flags.StringVar(&f.outcome, "outcome", "", "only these `outcomes`, with commas between them")
	flags.StringVar(&f.runStatus, "run-status", "", "only runs with this `status`")
	flags.StringVar(&f.event, "event", "", "only this event, by its `id`")
	flags.StringVar(&f.subject, "subject", "", "only this `subject`")
	flags.StringVar(&f.since, "since", "", "from this `time`: 2h (ago), 2027-01-15, or 2027-01-15T08:00:00Z")
	flags.StringVar(&f.until, "until", "", "before this `time`")
	complete(cmd, "endpoint", offer(s, endpoints))
	complete(cmd, "automation", offer(s, automations))
	complete(cmd, "outcome", oneOf(models.Outcomes()))
	complete(cmd, "run-status", oneOf(models.RunStatuses()))
}

func (f *filterFlags) empty() bool { return *f == filterFlags{} }

func (f *filterFlags) resolve(ctx context.Context, s *session) (filter manage.DecisionFilter, err error) {
	filter = manage.DecisionFilter{
		Outcome: strings.ToUpper(f.outcome), RunStatus: models.RunStatus(strings.ToUpper(f.runStatus)), EventID: f.event, Subject: f.subject,
	}
	if filter.Since, err = parseTime("--since", f.since); err != nil {
		return filter, err
	}
	if filter.Until, err = parseTime("--until", f.until); err != nil {
		return filter, err
	}
	if filter.EndpointID, err = endpoints.id(ctx, s, f.endpoint); err != nil {
		return filter, err
	}
	filter.AutomationID, err = automations.id(ctx, s, f.automation)
	return filter, err
}

// parseTime takes a time without a zone as local, as the tables show it.
func parseTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return time.Now().Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s: %q is not a time such as 90m, 48h, 2027-01-15 or 2027-01-15T08:00:00Z", flag, text)
}

func queryOf(f manage.DecisionFilter) url.Values {
	query := url.Values{}
	for key, value := range map[string]string{
		"endpointId": f.EndpointID, "automationId": f.AutomationID, "outcome": f.Outcome,
		"runStatus": string(f.RunStatus), "eventId": f.EventID, "subject": f.Subject,
	} {
		if value != "" {
			query.Set(key, value)
		}
	}
	for key, t := range map[string]time.Time{"since": f.Since, "until": f.Until} {
		if !t.IsZero() {
			query.Set(key, t.UTC().Format(time.RFC3339Nano))
		}
	}
	return query
}
