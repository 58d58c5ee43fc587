package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/receive"
	"sluice/models"
)

func TestASignedEventStartsOneRun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		alerts := a.endpoint(nil)
		automation := alerts.automate(object{"fields": object{"msg": "/msg"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})
		event := object{"type": "alert.fired", "id": "a-1", "subject": "db-1", "msg": "disk full"}

		d := alerts.decide(event, models.Started)
		require.Equal(t, "evt-"+automation[:8]+d.TicketID[3:], d.WorkflowID)
		require.Contains(t, a.runInput(d), `"msg":"disk full"`)
		require.Contains(t, a.awaitStatus(d.ID, models.StatusCompleted).TemporalURL, d.WorkflowID)
		require.NoError(t, a.temporal.GetWorkflow(t.Context(), d.TicketID, "").Get(t.Context(), nil), "the decision workflow")

		require.Equal(t, receive.Answer{EventID: "a-1", Duplicate: true}, alerts.post(event))
		repeat := alerts.decide(with(event, object{"id": "a-2"}), models.SuppressedSameSubject)
		require.Equal(t, &d.ID, repeat.BlockedBy)
	})
}
