package rules_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestRecallAgreesWithExtractOrAdmitsIgnorance(t *testing.T) {
	const (
		body    = `{"type":"t","env":"prod eu","app":"web","n":1}`
		reads   = `"filters":{"match":[{"pointer":"/env","op":"exists"},{"pointer":"/none","op":"exists","value":false}],"fields":{"app":"/app"}}`
		ownOnly = `"scopePointer":"/n"`
	)
	for _, c := range []struct {
		recorder, draft string
		scopeKnown      bool
		unrecorded      []string
	}{
		{reads, `"filters":{"fields":{"where":"/env","what":"/app","none":"/none"}}`, true, nil},
		{reads, `"filters":{"fields":{"app":"/n"}}`, true, []string{"app"}},
		{reads, `"scopePointer":["/env","/app"]`, true, nil},
		{reads, `"scopePointer":"/none"`, true, nil},
		{reads, ownOnly, false, nil},
		{ownOnly, ownOnly, true, nil},
		{ownOnly, "", false, nil},
	} {
		recorded, draft := selectOne(t, c.recorder, body), ruleOf(t, c.draft)
		recalled := draft.Recall(models.Decision{Facts: recorded.Facts, ScopeKey: recorded.ScopeKey}, &recorded.Rule.AutomationSpec)
		facts, scopeKey := draft.Extract(eventOf(t, body))
		if !c.scopeKnown {
			scopeKey = ""
		}
		for _, input := range c.unrecorded {
			delete(facts.Fields, input)
		}
		require.Equal(t, scopeKey, recalled.ScopeKey, c.draft)
		require.Equal(t, facts.Fields, recalled.Facts.Fields, c.draft)
		require.Equal(t, c.unrecorded, recalled.Unrecorded, c.draft)
	}
}
