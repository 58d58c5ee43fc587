package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/models"
)

func TestNeitherBodyNorSecretIsKept(t *testing.T) {
	const canary, first, second = "canary-in-an-unmapped-field", "first-secret-of-the-endpoint", "second-secret-of-the-endpoint"
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		d := a.endpoint(object{"scheme": "shared-secret-header", "signatureHeader": "X-Token", "secret": first})
		d.automate(object{"eventTypes": []string{"t"}, "fields": object{"msg": "/msg"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})
		call[manage.Endpoint](a, http.MethodPost, d.path("/secret/rotate"), object{"secret": second})

		var seen strings.Builder
		send := func(from door, fields string, want string) {
			response := from.send(`{"unmapped":"`+canary+`",`+fields, http.Header{"X-Other": {canary}})
			require.Contains(t, string(response.Body), want)
			fmt.Fprintln(&seen, response.Header, string(response.Body))
		}
		send(d, `"type":"t","id":"1","msg":"mapped-and-so-kept"}`, "STARTED")
		send(d, `"type":"t","id":"1"}`, "duplicate")
		send(d.signingWith(second), `"type":"t","id":"2","subject":"1"}`, "SUPPRESSED_SAME_SUBJECT")
		send(d, `"type":"t","id":"3","scope":"3","msg":5}`, "FAILED_TO_START")
		send(d, `"type":"t","id":"4","scope":"4","msg":{"inside":"`+canary+`"}}`, "STARTED")
		send(d, `"type":"other"}`, "ignored")
		send(d, `"type":["`+canary+`"]}`, "EVENT_TYPE_MISSING")
		send(d, canary, "INVALID_EVENT")
		send(d.signingWith(first+"x"), `"type":"t"}`, "SIGNATURE_INVALID")
		a.patch(a.team(""), object{"temporalNamespace": "absent"})
		send(d, `"type":"t","id":"5","scope":"5"}`, "AUTOMATION_START_FAILED")

		for _, row := range a.awaitIdle() {
			err := a.temporal.GetWorkflow(t.Context(), row.TicketID, "").Get(t.Context(), nil)
			require.Equal(t, row.Outcome == models.FailedToStart, err != nil, "only a failed start fails its decision workflow: %v", err)
			fmt.Fprintln(&seen, a.history(row.TicketID))
			if row.WorkflowID != "" {
				fmt.Fprintln(&seen, a.history(row.WorkflowID))
			}
		}
		require.NotEmpty(t, d.activity(models.ActivityIgnored))
		tables := dumpLedgerTables(t, a.db)
		for place, text := range map[string]string{"answers and histories": seen.String(), "tables": tables, "log": a.log.String()} {
			require.Equal(t, place != "log", strings.Contains(text, "mapped-and-so-kept"), "a mapped value in the %s", place)
			for _, private := range []string{canary, first, second} {
				require.False(t, strings.Contains(text, private), "%q is in the %s", private, place) //nolint:testifylint // NotContains would print the whole dump.
			}
		}
	})
}
