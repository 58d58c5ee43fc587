package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/server"
	"sluice/models"
)

func TestTheHookDoorFeedsTheSamePipeline(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.starting(quickWorkflow, object{
			"preset": "objectstack", "hook": object{"flowName": "order placed"}, "maxBodyBytes": 100, "whileRunning": "allow",
		}, nil)
		short := d.at(d.HookURL)
		scoped := d.at(strings.Replace(d.HookURL, "/automation", "/environments/"+a.teamID+"/automation", 1))

		for _, c := range []struct {
			door         door
			body, answer string
		}{
			{short, `{"id":"1"}`, `{"accepted":true,"eventId":"1","outcome":"STARTED"}`},
			{scoped, `{"id":"1"}`, `{"accepted":true,"eventId":"1","duplicate":true}`},
			{d, `{"id":"1","type":"t"}`, `{"eventId":"1","duplicate":true}`},
			{scoped, `{"id":"2","type":"own"}`, `{"accepted":true,"eventId":"2","outcome":"STARTED"}`},
		} {
			response := c.door.send(c.body, http.Header{"Authorization": {"Bearer not a token"}})
			require.Equal(t, 202, response.Status)
			require.JSONEq(t, c.answer, string(response.Body))
		}
		rows := d.rows()
		require.Equal(t, []string{"order placed", "own"}, []string{rows[0].Facts.Type, rows[1].Facts.Type})
		requireRefused(t, d.send(`{"id":"3"}`, nil), 422, models.CodeTypeMissing, "the receiver has no flow name")

		// The endpoint's own limit shows only to someone who can sign.
		large := strings.Repeat(" ", 101)
		requireRefused(t, short.send(large, nil), 413, models.CodeTooLarge)
		requireRefused(t, short.signingWith(forgedSecret).send(large, nil), 401, models.CodeHookRefused)
		require.Contains(t, a.refusal(http.MethodPatch, d.path(""), object{"maxBodyBytes": models.MaxHookBodyBytes + 1}).Fields, "maxBodyBytes")

		a.restart(func(c *server.Config) { c.Roles.Receiver = false })
		for _, door := range []door{short, scoped, d} {
			response := door.send(`{"id":"4"}`, nil)
			requireRefused(t, response, 501, models.CodeNotImplemented)
			require.Contains(t, string(response.Body), "receiver")
			requireRefused(t, door.tampered("", func(r *http.Request) { r.Method = http.MethodGet }), 401, models.CodeUnauthenticated)
		}
	})
}
