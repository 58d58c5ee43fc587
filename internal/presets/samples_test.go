package presets_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
	"sluice/internal/presets"
	"sluice/signature"
)

// fields is an event's own text. An empty id stands for the body's digest, and an empty subject for the id.
type fields struct{ eventType, id, subject, scope string }

// receive signs a call as the preset's sender would, verifies it and reads it.
func receive(t *testing.T, p presets.Preset, h http.Header, body string) event.Batch {
	t.Helper()
	v, err := signature.New(p.Endpoint.Config)
	require.NoError(t, err)
	secret, now := v.NewSecret(), time.Now()
	require.NoError(t, v.Sign(h, []byte(body), now, secret))
	require.NoError(t, v.Verify(h, []byte(body), now, secret))

	reader, err := event.NewReader(p.Endpoint)
	require.NoError(t, err)
	batch, err := reader.Read(h, []byte(body), "")
	require.NoError(t, err)
	return batch
}

func receiveOne(t *testing.T, p presets.Preset, h http.Header, body string) *event.Event {
	t.Helper()
	batch := receive(t, p, h, body)
	require.Len(t, batch.Items, 1)
	require.Nil(t, batch.Items[0].Err)
	return batch.Items[0].Event
}

func requireFields(t *testing.T, want fields, body string, e *event.Event) {
	t.Helper()
	want.id = cmp.Or(want.id, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(body))))
	want.subject = cmp.Or(want.subject, want.id)
	require.Equal(t, want, fields{e.Type, e.ID.Text, e.Subject.Text, e.Scope.Text})
}

func TestEverySampleIsReadAsItsSenderMeansIt(t *testing.T) {
	t.Parallel()
	const at, issue = "2027-01-15T08:00:00Z", "6f1b8d35-9c47-4e20-a8d6-2b7c0e5f9a13"
	want := map[string]fields{
		"autoswe":           {"alert.fired", "a-123", "disk-full/db-1", "alert.fired"},
		"cloudevents":       {"com.example.alert.fired", "e-481", "disk-full/db-1", "//monitor/eu-1"},
		"hmac-sha256":       {"released", "r-2041", "", "released"},
		"standard-webhooks": {"invoice.paid", "msg_1", "", "invoice.paid"},
		"alertmanager":      {"firing", "4d1f0c9a7be23658 " + at + " firing", "4d1f0c9a7be23658 " + at, "4d1f0c9a7be23658"},
		"argocd":            {"sync.Succeeded", "0b6f2c1e-51d7-4a39-9c58-7e2d4f8a1b30 " + at + " sync.Succeeded", "", "billing"},
		"bitbucket":         {"repo:push", "", "", "example/billing"},
		"buildkite":         {"build.finished", "", "", "5c1e7a90-3b2d-4f68-a417-d09e6b8c2f53"},
		"circleci":          {"workflow-completed", "7a3d9e12-64c0-4b85-8f21-c5e0a7d3b946", "", "e84b1f07-2a6c-4d93-b750-19c3f6a8d2e4"},
		"datadog":           {"query_alert_monitor.Triggered", "7914620385517204863", "7914620385501177420", "20418/host:db-1"},
		"flux":              {"HealthCheckFailed", "", "", "3e9a5d74-c812-4f06-b3d9-6a1f0e7c5b28"},
		"gitea":             {"push", "", "", "example/billing"},
		"github":            {"push", "", "", "example/billing"},
		"gitlab":            {"Push Hook", "key-1", "", "example/billing"},
		"grafana":           {"firing", "b7e2094c5a1d3f86 " + at + " firing", "b7e2094c5a1d3f86 " + at, "b7e2094c5a1d3f86"},
		"harbor":            {"harbor.artifact.pushed", "c2d84f19-7e30-4a6b-95c1-08f3b7e5a4d2", "", "/projects/4/webhook/policies/2"},
		"jira":              {"jira:issue_created", "", "", "OPS-412"},
		"linear":            {"Issue.create", "Issue create " + issue + " 2027-01-15T08:00:00.000Z", "", issue},
		"objectstack":       {"order.created", "evt-2041", "", "order.created"},
		"pagerduty":         {"incident.triggered", "01JHM4T8Q2V6X0B3D5F7K9N1RS", "", "Q2K7D4M9X1B5TZ"},
		"sentry":            {"issue.created", "", "", "6120457"},
		"shopify":           {"orders/create", "", "", "gid://shopify/Order/9310477265018844201"},
		"slack":             {"app_mention", "Ev08K2M4P6R8", "", "C05C7E9G1J3"},
		"stripe":            {"invoice.payment_failed", "evt_3Qh7Lm2Xc9Vb4Nk8", "", "in_1Qh7Kd5Wz3Tr6Yp0"},
		"terraform-cloud":   {"run:errored", "", "", "run-K7d4M9x1B5tZ2qWc"},
		"vercel":            {"deployment.succeeded", "whk_Tz5Bq8Mx2Kd7", "", "dpl_4Nw9Rc1Vh6Ls"},
		"zendesk":           {"zen:event-type:ticket.created", "d51c7e28-0f94-4b63-8a7d-3e6b9c2f1a05", "", "zen:ticket:2041"},
	}
	require.Len(t, presets.All(), len(want))
	for _, p := range presets.All() {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			h := header(p.Sample.Headers)
			h.Set("Webhook-Id", "msg_1")
			h.Set("Idempotency-Key", "key-1")
			e := receiveOne(t, p, h, p.Sample.Body)
			requireFields(t, want[p.Name], p.Sample.Body, e)
			require.Equal(t, len(p.Endpoint.TimePointer) > 0, e.Time != "", "the time is %q", e.Time)
		})
	}
}

// Several senders will not save a webhook, or switch it off, when one of these is refused.
func TestPingsAndEventsWithoutAScopeAreRead(t *testing.T) {
	t.Parallel()
	tests := []struct {
		preset, header, body string
		want                 fields
	}{
		{"github", "X-GitHub-Event: ping", `{"hook_id":7,"organization":{"login":"example"}}`, fields{"ping", "", "", "ping"}},
		{"gitlab", "X-Gitlab-Event: Member Hook", `{"group_id":7}`, fields{"Member Hook", "", "", "Member Hook"}},
		{"sentry", "Sentry-Hook-Resource: installation", `{"action":"created","data":{}}`, fields{"installation.created", "", "", "installation.created"}},
		{"buildkite", "", `{"event":"ping","service":{"id":"s-1"}}`, fields{"ping", "", "", "ping"}},
		{"pagerduty", "", `{"event":{"id":"e-1","event_type":"pagey.ping","data":{}}}`, fields{"pagey.ping", "e-1", "", "pagey.ping"}},
		{"slack", "", `{"event_id":"e-1","event":{"type":"channel_created","channel":{"id":"C1"}}}`, fields{"channel_created", "e-1", "", "channel_created"}},
		{"datadog", "", `{"type":"note","transition":"","id":"7","cycle":"","group":"/"}`, fields{"note", "7", "", "/"}},
		{"terraform-cloud", "", `{"run_id":null,"notifications":[{"trigger":"verification"}]}`, fields{"verification", "", "", "verification"}},
		{"terraform-cloud", "", `{"trigger":"assessment:drifted"}`, fields{"assessment:drifted", "", "", "assessment:drifted"}},
	}
	for _, tt := range tests {
		t.Run(tt.preset+" "+tt.want.eventType, func(t *testing.T) {
			t.Parallel()
			h := http.Header{}
			if name, value, ok := strings.Cut(tt.header, ": "); ok {
				h.Set(name, value)
			}
			requireFields(t, tt.want, tt.body, receiveOne(t, find(t, tt.preset), h, tt.body))
		})
	}
}

func TestSlackChecksItsURL(t *testing.T) {
	t.Parallel()
	batch := receive(t, find(t, "slack"), http.Header{}, `{"type":"url_verification","challenge":"c-1"}`)
	require.Equal(t, event.Batch{Handshake: true, Challenge: "c-1"}, batch)
}

func TestWhatMakesANewEventAndANewSubject(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, preset, from, to string
		sameID, sameSubject    bool
	}{
		{"an alert resolves", "alertmanager", `"firing"`, `"resolved"`, false, true},
		{"an alert fires again", "alertmanager", "08:00:00Z", "09:00:00Z", false, false},
		{"an alert repeats with new values", "grafana", "2.4", "2.9", true, true},
		{"a monitor recovers", "datadog", `"Triggered", "id": "79`, `"Recovered", "id": "80`, false, true},
		{"a second push", "github", "9f2c", "0a1b", false, false},
		{"an order changes", "shopify", "49.00", "59.00", false, false},
		{"a call is sent again later", "linear", "1800000000412", "1800000060412", true, true},
		{"an issue changes again", "linear", "08:00:00.000Z", "08:00:01.000Z", false, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			p := find(t, tt.preset)
			require.Contains(t, p.Sample.Body, tt.from)
			first := receiveOne(t, p, header(p.Sample.Headers), p.Sample.Body)
			second := receiveOne(t, p, header(p.Sample.Headers), strings.ReplaceAll(p.Sample.Body, tt.from, tt.to))
			require.Equal(t, tt.sameID, first.ID == second.ID)
			require.Equal(t, tt.sameSubject, first.Subject == second.Subject)
			require.Equal(t, first.Scope, second.Scope)
		})
	}
}

func TestObjectStackSignsInTwoForms(t *testing.T) {
	t.Parallel()
	p, h := find(t, "objectstack"), http.Header{}
	receiveOne(t, p, h, p.Sample.Body)
	require.Regexp(t, `^t=\d+,v1=[0-9a-f]{64}$`, h.Get("x-objectstack-signature"))

	p.Endpoint.Scheme, p.Endpoint.SignaturePrefix = signature.HMACSHA256, "sha256="
	receiveOne(t, p, h, p.Sample.Body)
	require.Regexp(t, `^sha256=[0-9a-f]{64}$`, h.Get("x-objectstack-signature"))
}
