package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/server"
	"sluice/models"
)

const (
	forgedSecret   = "not-the-endpoint's-secret"
	cloudEventType = "application/cloudevents+json"
)

// The first call has every fault at once. Each step mends the one that was answered, so the answers come in their order.
func TestTheReceiverChecksInOrder(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		events := a.endpoint(object{"format": "cloudevents", "typePointer": "/data/kind", "enabled": false})
		template := a.workflowTemplate(quickWorkflow)
		events.automate(object{"eventTypes": []string{"wanted"}}, object{"templateId": template})
		a.patch(a.team(""), object{"active": false, "temporalNamespace": "absent"})
		a.setSwitch(a.teamID, false)
		envelope := func(id, data string) string {
			return `{"specversion":"1.0","id":"` + id + `","source":"//test","type":"t","data":` + data + `}`
		}

		from := events.at(strings.Replace(events.URL, events.ID, uuid.NewString(), 1)).signingWith(forgedSecret)
		body, header := strings.Repeat("x", models.DefaultMaxBodyBytes+1), http.Header{}
		header.Set(models.DeliveryHeader, "1")
		for _, step := range []struct {
			status int
			code   models.Code
			answer string
			mend   func()
		}{
			{413, models.CodeTooLarge, "", func() { body = body[1:] }},
			{202, "", `{"ignored":true}`, func() { header.Del(models.DeliveryHeader) }},
			{404, models.CodeEndpointNotFound, "", func() { from = from.at(events.URL) }},
			{401, models.CodeSignatureInvalid, "", func() { from = events }},
			{409, models.CodeEndpointDisabled, "", func() { a.patch(events.path(""), object{"enabled": true}) }},
			{409, models.CodeTeamInactive, "", func() { a.patch(a.team(""), object{"active": true}) }},
			{409, models.CodeInboundDisabled, "", func() { a.setSwitch(a.teamID, true) }},
			{415, models.CodeUnsupportedEvent, "", func() { header.Set("Content-Type", cloudEventType) }},
			{400, models.CodeInvalidEvent, "", func() { body = envelope("e-1", `{}`) }},
			{422, models.CodeTypeMissing, "", func() {
				require.Empty(t, events.rows(), "a refused call leaves no decision")
				body = envelope("e-1", `{"kind":"wanted"}`)
			}},
			{503, models.CodeStartFailed, "", func() { a.patch(a.team(""), object{"temporalNamespace": nil}) }},
			{202, "", `{"eventId":"e-1","outcome":"STARTED"}`, func() {}},
			{202, "", `{"eventId":"e-1","duplicate":true}`, func() { body = envelope("e-2", `{"kind":"other"}`) }},
			{202, "", `{"eventId":"e-2","ignored":true}`, func() {}},
		} {
			if response := from.send(body, header); step.code != "" {
				requireRefused(t, response, step.status, step.code)
			} else {
				require.Equal(t, step.status, response.Status, "%s", response.Body)
				require.JSONEq(t, step.answer, string(response.Body))
			}
			step.mend()
		}

		rows := events.rows()
		require.Len(t, rows, 2, "the redelivery took the refused start again")
		require.Equal(t, []models.Outcome{models.FailedToStart, models.Started}, []models.Outcome{rows[0].Outcome, rows[1].Outcome})
		require.Contains(t, rows[0].Reason, "absent")
		require.NotNil(t, rows[0].RetriedAt)
		a.requireRuns(1)
	})
}

func TestEveryRefusalIsAnsweredAlikeAndLoggedWithItsReason(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const body, name = `{"type":"t"}`, "X-Autoswe-Signature"
		signedAt := func(d door, at time.Duration, text, secret string) func(*http.Request) {
			return func(r *http.Request) {
				require.NoError(t, d.sender.Signer.Sign(r.Header, []byte(text), time.Now().Add(at), secret))
			}
		}
		timed := a.endpoint(nil)
		plain := a.endpoint(object{"scheme": "hmac-sha256", "signatureHeader": name, "signaturePrefix": "sha256="})
		static := a.endpoint(object{"scheme": "shared-secret-header", "signatureHeader": name, "signaturePrefix": "Bearer "})
		drop := func(r *http.Request) { r.Header.Del(name) }
		garble := func(r *http.Request) { r.Header.Set(name, "nonsense") }
		repeat := func(r *http.Request) { r.Header.Add(name, r.Header.Get(name)) }

		answers := map[string]bool{}
		for i, c := range []struct {
			door   door
			edit   func(*http.Request)
			reason string
		}{
			{timed, drop, "missing"},
			{timed, garble, "malformed"},
			{timed, signedAt(timed, -301*time.Second, body, timed.Secret), "stale"},
			{timed, signedAt(timed, 10*time.Minute, body, timed.Secret), "stale"},
			{timed, signedAt(timed, 0, body, forgedSecret), "mismatch"},
			{timed, signedAt(timed, 0, body+" ", timed.Secret), "mismatch"},
			{plain, drop, "missing"},
			{plain, garble, "malformed"},
			{plain, repeat, "malformed"},
			{plain, signedAt(plain, 0, body, forgedSecret), "mismatch"},
			{static, drop, "missing"},
			{static, repeat, "malformed"},
			{static, signedAt(static, 0, body, forgedSecret), "mismatch"},
		} {
			line := "endpoint=" + c.door.ID + " reason=" + c.reason
			before := strings.Count(a.log.String(), line)
			response := c.door.tampered(body, c.edit)
			requireRefused(t, response, 401, models.CodeSignatureInvalid, i)
			require.Equal(t, before+1, strings.Count(a.log.String(), line), "case %d: %s", i, line)
			answers[string(response.Body)] = true
		}
		require.Len(t, answers, 1)
		require.Equal(t, map[string]int64{"missing": 1, "malformed": 1, "stale": 2, "mismatch": 2}, timed.activity(models.ActivityRefusal))
		for _, d := range []door{timed, plain, static} {
			require.True(t, answerOf(t, d.send(body, nil)).Ignored, d.Scheme)
		}
	})
}

func TestRotationKeepsOneEarlierSecret(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.endpoint(nil)
		statuses := func(secrets ...string) (got []int) {
			for _, secret := range secrets {
				got = append(got, d.signingWith(secret).send(`{"type":"t"}`, nil).Status)
			}
			return got
		}
		const supplied = "a secret that the sender made"
		require.Equal(t, []int{202, 401}, statuses(d.Secret, supplied))
		call[manage.Endpoint](a, http.MethodPost, d.path("/secret/rotate"), object{"secret": supplied})
		require.Equal(t, []int{202, 202}, statuses(d.Secret, supplied))
		third := call[manage.Endpoint](a, http.MethodPost, d.path("/secret/rotate"), nil).Secret
		require.Equal(t, []int{401, 202, 202}, statuses(d.Secret, supplied, third))

		pasted := a.refusal(http.MethodPost, d.path("/secret/rotate"), object{"secret": supplied + "\n"})
		require.Contains(t, pasted.Fields["secret"], "white space")
	})
}

// requireLimited allows for the count starting afresh, as it does when the minute changes.
func requireLimited(t *testing.T, limit int, send func(i int) client.Response) {
	t.Helper()
	for i := range 3*limit + 1 {
		if response := send(i); response.Status == http.StatusTooManyRequests {
			require.GreaterOrEqual(t, i, limit)
			requireRefused(t, response, 429, models.CodeRateLimited)
			seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
			require.NoError(t, err)
			require.True(t, 1 <= seconds && seconds <= 60, seconds)
			return
		}
	}
	require.Fail(t, "no call was limited")
}

func TestRateLimits(t *testing.T) {
	const limit, body = 3, `{"type":"t"}`
	forwarded := func(list string) http.Header { return http.Header{"X-Forwarded-For": {list}} }
	eachApp(t, func(t *testing.T, a *app) {
		d, generous := a.endpoint(nil), a.endpoint(object{"ratePerMinute": 4 * limit})

		// Junk uses up its own allowance only, and a header that nobody vouches for makes no new address.
		requireLimited(t, limit, func(i int) client.Response {
			return d.signingWith(forgedSecret).send(body, forwarded(fmt.Sprint("198.51.100.", i)))
		})
		requireLimited(t, limit, func(i int) client.Response { return d.send(body, forwarded(fmt.Sprint("198.51.100.", i))) })
		requireLimited(t, 4*limit, func(int) client.Response { return generous.send(body, nil) })

		a.restart(func(c *server.Config) { c.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")} })
		for i := range 4 * limit {
			require.Equal(t, 202, d.send(body, forwarded(fmt.Sprint("198.51.100.", i))).Status)
		}
		// The proxy appends the address it saw. What comes before that is the caller's own text.
		requireLimited(t, limit, func(i int) client.Response { return d.send(body, forwarded(fmt.Sprintf("192.0.2.%d, 203.0.113.7", i))) })
	}, func(c *server.Config) { c.RatePerMinute = limit })
}

func TestAnEndpointSetsItsStatusDeadlineAndSize(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.starting(quickWorkflow, object{"successStatus": 200, "answerWithinMs": 0, "maxBodyBytes": 1 << 20}, nil)
		padded := func(size int) string {
			const head = `{"type":"t","id":"big","pad":"`
			return head + strings.Repeat("x", size-len(head)-2) + `"}`
		}
		requireRefused(t, d.send(padded(1<<20+1), nil), 413, models.CodeTooLarge)

		response := d.send(padded(1<<20), nil)
		require.Equal(t, 200, response.Status)
		require.JSONEq(t, `{"eventId":"big","pending":true}`, string(response.Body))
		a.awaitStatus(a.awaitOutcome(d.rows()[0].ID, models.Started).ID, models.StatusNoWorker)
		require.True(t, answerOf(t, d.send(padded(100), nil)).Duplicate)
	})
}

func TestActivityCountsAnswersAndNamesFewTypes(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.endpoint(nil)
		d.automate(object{"eventTypes": []string{"t"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})
		d.decide(numbered("1"), models.Started)
		d.post(numbered("1"))
		d.send("{", nil)
		for i := range 120 {
			d.post(object{"type": fmt.Sprint("other-", i), "id": "unrecorded-id"})
		}
		require.Equal(t, map[string]int64{"STARTED": 1, "duplicate": 1, "INVALID_EVENT": 1, "ignored": 120}, d.activity(models.ActivityAnswer))

		named, total := map[time.Time]int{}, int64(0)
		counts := call[client.List[models.ActivityCount]](a, http.MethodGet, d.path("/activity"), nil).Items
		for _, c := range counts {
			if c.Kind == models.ActivityIgnored {
				total += c.Count
			}
			if strings.HasPrefix(c.Label, "other-") {
				named[c.Hour]++
				require.NotEmpty(t, c.Detail, "the filter that ruled it out")
			}
		}
		require.EqualValues(t, 120, total)
		for _, types := range named {
			require.LessOrEqual(t, types, 50)
		}
		require.NotContains(t, asJSON(t, counts), "unrecorded-id")
	})
}
