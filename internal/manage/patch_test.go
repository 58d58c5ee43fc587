package manage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/models"
)

// The use cases are tested through HTTP, in package api. These tests are for what they all share.

func anyTeam() *rapid.Generator[models.TeamSpec] {
	text := rapid.StringN(1, 20, -1).Filter(func(s string) bool { return !strings.ContainsRune(s, 0) })
	return rapid.Custom(func(t *rapid.T) models.TeamSpec {
		return models.TeamSpec{
			Name: text.Draw(t, "name"), OrganizationID: text.Draw(t, "organization"), Active: rapid.Bool().Draw(t, "active"),
			TaskQueues: rapid.SliceOfN(text, 0, 3).Draw(t, "queues"), TemporalNamespace: rapid.OneOf(text, rapid.Just("")).Draw(t, "namespace"),
		}
	})
}

func TestAPatchSetsTheFieldsSentAndKeepsTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := anyTeam().Draw(t, "base")
		want, err := fieldsOf(base)
		require.NoError(t, err)
		other, err := fieldsOf(anyTeam().Draw(t, "other"))
		require.NoError(t, err)

		sent := fields{}
		for _, key := range []string{"name", "organizationId", "active", "taskQueues", "temporalNamespace"} {
			if rapid.Bool().Draw(t, "send "+key) {
				sent[key], want[key] = other[key], other[key]
			}
		}
		merged, err := Patch[models.TeamSpec](sent.ordered(nil)).onto(base)
		require.NoError(t, err)
		got, err := fieldsOf(merged)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func FuzzAPatchIsTakenOrRefusedByName(f *testing.F) {
	for _, seed := range []string{
		`{"name": "a", "filters": {"endpointId": "e", "eventTypes": ["*"], "match": [{"pointer": "", "op": "in", "value": [1, null, {}]}]}}`,
		`{"": 1, ".": null, "[": []}`, `{"scopePointer": [null]}`, `{"inputs": {"\u0000": 1}}`, `"\u0000"`, `[[`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := Patch[models.AutomationSpec](data).onto(models.DefaultAutomation())
		if err != nil {
			var refusal *models.Error
			require.ErrorAs(t, err, &refusal)
			require.Equal(t, models.CodeInvalidRequest, refusal.Code)
			require.NotEmpty(t, refusal.Fields)
		}
	})
}
