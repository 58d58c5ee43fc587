package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"sluice/internal/client"
	"sluice/models"
)

// timeReads times each list, filter and page that grows with the installation.
func (s *subject) timeReads(ctx context.Context, busy door) error {
	ago := func(days int) string { return url.QueryEscape(time.Now().AddDate(0, 0, -days).Format(time.RFC3339)) }
	old := call[client.List[models.Decision]](ctx, s, http.MethodGet, s.team("/decisions?until="+ago(40)), nil)
	if s.err != nil {
		return s.err
	}
	one, ofBusy := old.Items[0], "endpointId="+busy.id
	filters := [][2]string{
		{"all", ""},
		{"500 at once", "limit=500"},
		{"a late page", "cursor=" + *old.NextCursor},
		{"a period", "since=" + ago(50) + "&until=" + ago(40)},
		{"endpoint", ofBusy},
		{"automation", "automationId=" + one.AutomationID},
		{"outcome", "outcome=QUEUED"},
		{"two rare outcomes", "outcome=FAILED_TO_START,SUPPRESSED_BUDGET"},
		{"run status", "runStatus=FAILED"},
		{"event id", "eventId=" + one.EventID},
		{"subject", "subject=" + one.EventID},
		{"endpoint, and an outcome it never had", ofBusy + "&outcome=QUEUED"},
		{"endpoint, and a run status it never had", ofBusy + "&runStatus=FAILED"},
		{"endpoint and event id", ofBusy + "&eventId=" + one.EventID},
		{"an outcome and a run status that never meet", "outcome=SUPPRESSED_COOLDOWN&runStatus=COMPLETED"},
	}
	const api = "/api/v1"
	reads := [][2]string{
		{"API: endpoints", api + s.team("/event-endpoints")},
		{"API: automations", api + s.team("/automations")},
		{"API: activity", api + s.team("/event-endpoints/"+busy.id+"/activity")},
		{"API: audit", api + s.team("/audit")},
		{"API: one decision", api + s.team("/decisions/"+one.ID)},
	}
	for _, filter := range filters {
		reads = append(reads, [2]string{"API: decisions, " + filter[0], api + s.team("/decisions?"+filter[1])})
	}
	reads = append(reads, [][2]string{
		{"Page: team", s.team("")},
		{"Page: endpoints", s.team("/endpoints")},
		{"Page: one endpoint", s.team("/endpoints/" + busy.id)},
		{"Page: automations", s.team("/automations")},
		{"Page: one automation", s.team("/automations/" + busy.automationID)},
		{"Page: history", s.team("/decisions")},
		{"Page: history of 30 days", s.team("/decisions?hours=720")},
		{"Page: history of an endpoint", s.team("/decisions?" + ofBusy)},
		{"Page: one decision", s.team("/decisions/" + one.ID)},
		{"Page: audit", s.team("/audit")},
	}...)
	header("Read", "p50")
	for _, read := range reads {
		took, err := median(ctx, 11, 0, s.getting(read[1]))
		if err != nil {
			return err
		}
		row(read[0], millis(took))
	}
	return nil
}

// getting reads a path of the API or the dashboard as the admin.
func (s *subject) getting(path string) operation {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+s.admin.Token)
		request.AddCookie(&http.Cookie{Name: "sluice_session", Value: s.admin.Token})
		// The transport follows no redirect, so the login page is never what is timed.
		response, err := web.Transport.RoundTrip(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("GET %s: %s", path, response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}
}
