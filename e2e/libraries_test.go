package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/binding"
	ceclient "github.com/cloudevents/sdk-go/v2/client"
	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/cloudevents/sdk-go/v2/protocol"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestTheStandardWebhooksLibraryIsASender(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.starting(quickWorkflow, object{"preset": "standard-webhooks"}, nil)
		official, err := standardwebhooks.NewWebhook(d.Secret)
		require.NoError(t, err, "a generated secret is one that the library takes")
		const body = `{"type":"invoice.paid"}`
		send := func(signedID, sentID string) string {
			now := time.Now()
			signed, err := official.Sign(signedID, now, []byte(body))
			require.NoError(t, err)
			return string(d.tampered(body, func(r *http.Request) {
				r.Header = http.Header{"Webhook-Id": {sentID}, "Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)}, "Webhook-Signature": {signed}}
			}).Body)
		}
		require.JSONEq(t, `{"eventId":"msg_1","outcome":"STARTED"}`, send("msg_1", "msg_1"))
		require.JSONEq(t, `{"eventId":"msg_1","duplicate":true}`, send("msg_1", "msg_1"))
		require.Contains(t, send("msg_1", "msg_2"), models.CodeSignatureInvalid)
	})
}

func TestTheCloudEventsLibraryIsASender(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.endpoint(object{"format": "cloudevents", "scheme": "shared-secret-header", "signatureHeader": "X-Token"})
		d.automate(object{"fields": object{"msg": "/data/summary"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})
		transport, err := cehttp.New(cehttp.WithTarget(d.URL), cehttp.WithHeader("X-Token", d.Secret), cehttp.WithClient(*http.DefaultClient))
		require.NoError(t, err)
		official, err := ceclient.New(transport)
		require.NoError(t, err)
		e := event.New()
		e.SetID("8c1b")
		e.SetSource("//monitor/eu-1")
		e.SetType("com.example.alert.fired")
		e.SetSubject("db-1")
		e.SetTime(time.Date(2027, time.January, 2, 3, 4, 5, 0, time.UTC))
		require.NoError(t, e.SetData(event.ApplicationJSON, object{"summary": "disk full"}))

		var binary *cehttp.Result
		require.ErrorAs(t, official.Send(binding.WithForceBinary(t.Context()), e), &binary)
		require.Equal(t, http.StatusUnsupportedMediaType, binary.StatusCode)
		require.True(t, protocol.IsACK(official.Send(binding.WithForceStructured(t.Context()), e)))

		started := a.awaitOutcome(d.rows()[0].ID, models.Started)
		f := started.Facts
		require.Equal(t, []string{e.Type(), "8c1b", "db-1", "//monitor/eu-1", "2027-01-02T03:04:05Z"}, []string{f.Type, f.ID, f.Subject, f.Scope, f.Time})
		require.Contains(t, a.runInput(started), `"msg":"disk full"`)
	})
}
