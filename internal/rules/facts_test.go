package rules_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/rules"
	"sluice/models"
)

func TestFactsHoldOnlyWhatWasAskedFor(t *testing.T) {
	conditions := []string{cond("/o", "exists", "true"), cond("/none", "ne", "1"), some("/l", cond("/n", "gt", "1"))}
	selection := selectOne(t,
		`"filters":{"match":[`+strings.Join(conditions, ",")+`],"fields":{"msg":"/msg","id":"/id","o":"/o","none":"/none"}}`,
		`{"type":"t","id":8202522731445525543,"subject":"disk full","msg":"x\u0000y","o":{"k":"canary"},"l":[{"n":1.50,"k":"canary"},2]}`)
	facts, err := json.Marshal(selection.Facts)
	require.NoError(t, err)
	require.Equal(t, `{"type":"t","id":"8202522731445525543","subject":"disk full","scope":"t",`+ //nolint:testifylint // JSONEq would round the id.
		`"values":{"/l/~*/n":[1.50,null],"/none":null,"/o":{}},"fields":{"id":8202522731445525543,"msg":"x`+"\uFFFD"+`y"},"truncated":false,"time":null}`, string(facts))
}

func TestTextIsCutBetweenCharacters(t *testing.T) {
	for count, truncated := range map[int]bool{4000: false, 4001: true} {
		facts := selectOne(t, `"filters":{"fields":{"m":"/m"}}`, `{"type":"t","m":"`+strings.Repeat("😀", count)+`"}`).Facts
		require.Equal(t, strings.Repeat("😀", 4000), facts.Fields["m"].Text)
		require.Equal(t, truncated, facts.Truncated)
	}
}

func TestTheLongestValuesAreShortenedFirst(t *testing.T) {
	facts := selectOne(t, `"filters":{"fields":{"a":"/long","b":"/long","c":"/long","d":"/long","e":"/number","short":"/short"}}`,
		fmt.Sprintf(`{"type":"t","id":"i","long":%q,"number":%s,"short":%q}`,
			strings.Repeat("x", 9000), strings.Repeat("7", 3500), strings.Repeat("y", 996))).Facts
	require.Len(t, facts.Fields["short"].Text, 996)
	require.Len(t, facts.Fields["a"].Text, 3000)
	require.Equal(t, models.Value{Kind: models.Text, Text: strings.Repeat("7", 3000)}, facts.Fields["e"], "a cut number is no longer that number")
}

func TestOwnScope(t *testing.T) {
	selection := selectOne(t, `"scopePointer":["/env","/app"]`, `{"type":"t","env":"prod","app":"web"}`)
	require.Equal(t, "prod web", selection.Facts.Scope)
	require.Regexp(t, `^auto-1#sha256:`, selection.ScopeKey)
	require.Equal(t, "auto-1#t", selectOne(t, `"scopePointer":"/env"`, `{"type":"t"}`).ScopeKey)
	require.Equal(t, "t", selectOne(t, "", `{"type":"t"}`).ScopeKey)
}

var sampleKeys = []string{"a", "b", "c", "d", "e"}

// drawDocument favours values near the limits, where cutting can change a verdict.
func drawDocument(t *rapid.T) map[string]any {
	scalar := rapid.Custom(func(t *rapid.T) any {
		padding := strings.Repeat("é", rapid.SampledFrom([]int{0, 0, 70, 2500, 3999, 4000}).Draw(t, "padding"))
		return rapid.SampledFrom([]any{padding + "z", padding + "z", "😀\n", 1, 25, true, nil}).Draw(t, "scalar")
	})
	document := map[string]any{"type": "t", "id": "i", "subject": scalar.Draw(t, "subject")}
	for _, key := range sampleKeys {
		document[key] = scalar.Draw(t, key)
	}
	document["list"] = slices.Repeat(rapid.SliceOfN(scalar, 1, 2).Draw(t, "list"), rapid.SampledFrom([]int{0, 1, 3, 110}).Draw(t, "repeats"))
	return document
}

func drawRule(t *rapid.T) *rules.Rule {
	leaf := func(pointer string) string {
		test := rapid.SampledFrom([][2]string{{"glob", `"*z"`}, {"glob", `"*é"`}, {"ne", "1"}, {"gt", "2"}, {"exists", "true"}}).Draw(t, "test")
		return cond(pointer, test[0], test[1])
	}
	pointer := func() string { return "/" + rapid.SampledFrom(sampleKeys).Draw(t, "key") }
	var conditions, fields []string
	for range rapid.IntRange(0, 3).Draw(t, "conditions") {
		conditions = append(conditions, rapid.SampledFrom([]string{
			leaf(pointer()), some("/list", leaf("")), anyOf(leaf(pointer()), some("/list", leaf(""), leaf(""))),
		}).Draw(t, "condition"))
	}
	for i := range rapid.IntRange(0, 20).Draw(t, "fields") {
		fields = append(fields, fmt.Sprintf(`"f%d":%q`, i, pointer()))
	}
	return ruleOf(t, `"filters":{"match":[`+strings.Join(conditions, ",")+`],"fields":{`+strings.Join(fields, ",")+`}}`)
}

func jsonOf(t require.TestingT, value any) string {
	raw, err := json.Marshal(value)
	require.NoError(t, err)
	return string(raw)
}

func TestSelectAgreesWithJudgeOnStoredFacts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, body := drawRule(t), jsonOf(t, drawDocument(t))
		extracted, _ := rule.Extract(eventOf(t, body))
		var stored models.Facts
		require.NoError(t, json.Unmarshal([]byte(jsonOf(t, extracted)), &stored))

		// Another rule reads the event first, and must leave it as it was.
		ev := eventOf(t, body)
		drawRule(t).Extract(ev)
		selection, mismatch := rules.Select([]*rules.Rule{rule}, ev), rule.Judge(stored)
		require.Equal(t, mismatch == nil, selection.Rule != nil)
		if mismatch == nil {
			require.Equal(t, extracted, selection.Facts)
		} else {
			require.False(t, mismatch.Unknown)
			require.Equal(t, mismatch.Filter(), selection.Mismatch.Filter())
		}
	})
}

func TestFactsStayWithinTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		facts, _ := drawRule(t).Extract(eventOf(t, jsonOf(t, drawDocument(t))))
		texts := []string{facts.Type, facts.ID, facts.Subject, facts.Scope, facts.Time}
		for _, value := range slices.AppendSeq(slices.Collect(maps.Values(facts.Values)), maps.Values(facts.Fields)) {
			for _, v := range append([]models.Value{value}, value.Items...) {
				if v.Kind != models.Bool {
					texts = append(texts, v.Text)
				}
			}
		}
		for _, text := range texts {
			require.True(t, utf8.ValidString(text))
			require.LessOrEqual(t, utf8.RuneCountInString(text), models.MaxValueChars)
		}
		require.LessOrEqual(t, utf8.RuneCountInString(strings.Join(texts, "")), models.MaxFactsChars)
	})
}

// respell writes a value with other spacing, key order and escapes.
func respell(t *rapid.T, value any) string {
	space := rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t"}).Draw(t, "space")
	var parts []string
	switch v := value.(type) {
	case map[string]any:
		for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(v))).Draw(t, "order") {
			parts = append(parts, respell(t, key)+":"+respell(t, v[key]))
		}
		return space + "{" + strings.Join(parts, ",") + "}" + space
	case string:
		if rapid.Bool().Draw(t, "escaped") {
			for _, unit := range utf16.Encode([]rune(v)) {
				parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
			}
			return space + `"` + strings.Join(parts, "") + `"`
		}
	}
	return jsonOf(t, value) + space
}

func TestSpellingDoesNotChangeFacts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, document := drawRule(t), drawDocument(t)
		plain := eventOf(t, jsonOf(t, document))
		other := eventOf(t, rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")+respell(t, document))
		want, _ := rule.Extract(plain)
		got, _ := rule.Extract(other)
		require.Equal(t, want, got)
		require.Equal(t, plain.Subject.Key, other.Subject.Key)
	})
}
