package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/sdk/converter"

	"sluice/models"
)

func TestWorkflowsAreEasyToFindWhateverTheSenderWrites(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.starting(quickWorkflow, nil, nil)
		hostile := "`[x](https://example.com)\n# <b>" + strings.Repeat("<😀\u2028", 70)
		plain := d.decide(object{"type": "alert.fired", "id": "1", "subject": "db-1"}, models.Started)
		awkward := d.decide(object{"type": hostile, "id": "2", "subject": strings.Repeat(hostile, 10)}, models.Started)

		for query, want := range map[string]int{
			"SluiceTeam = '" + a.teamID + "'":                 4,
			"SluiceEndpoint = '" + d.ID + "'":                 4,
			"SluiceAutomation = '" + plain.AutomationID + "'": 4,
			"SluiceEventType = 'alert.fired'":                 2,
			"SluiceSubject = 'db-1'":                          2,
		} {
			eventually(t, query, func() bool { return a.countWorkflows(query) == want })
		}
		summary := func(workflowID string) (text string) {
			require.NoError(t, converter.GetDefaultDataConverter().FromPayload(a.history(workflowID)[0].GetUserMetadata().GetSummary(), &text))
			return text
		}
		require.Equal(t, "Decide `alert.fired` for `db-1`", summary(plain.TicketID))
		require.Equal(t, "`Template` on `alert.fired` for `db-1`", summary(plain.WorkflowID))
		require.Regexp(t, "^Decide `[^`\n]+` for `[^`\n]+`$", summary(awkward.TicketID))
		require.Regexp(t, "^`Template` on `[^`\n]+` for `[^`\n]+`$", summary(awkward.WorkflowID))
	})
}

func TestRunsStartWhereNoSearchAttributeFits(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		// A namespace on SQL visibility has ten keyword columns.
		full, taken := newNamespace(t), map[string]enums.IndexedValueType{}
		for i := range 10 {
			taken[fmt.Sprint("Taken", i)] = enums.INDEXED_VALUE_TYPE_KEYWORD
		}
		_, err := a.temporal.OperatorService().AddSearchAttributes(t.Context(),
			&operatorservice.AddSearchAttributesRequest{Namespace: full, SearchAttributes: taken})
		require.NoError(t, err)
		a.patch(a.team(""), object{"temporalNamespace": full})

		d := a.starting(quickWorkflow, nil, nil)
		d.decide(numbered("1"), models.Started)
		d.decide(numbered("2"), models.Started)
		require.Equal(t, 1, strings.Count(a.log.String(), "could not register search attributes"))
	})
}
