package rules_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
	"sluice/internal/rules"
	"sluice/models"
)

// plainReader reads /type, /id and /subject.
func plainReader(t require.TestingT) *event.Reader {
	spec := models.DefaultEndpoint()
	spec.TypePointer, spec.IDPointer, spec.SubjectPointer = models.Pointers{"/type"}, models.Pointers{"/id"}, models.Pointers{"/subject"}
	reader, err := event.NewReader(spec)
	require.NoError(t, err)
	return reader
}

func eventOf(t require.TestingT, body string) *event.Event {
	batch, err := plainReader(t).Read(nil, []byte(body), "")
	require.NoError(t, err)
	return batch.Items[0].Event
}

// automationOf lays JSON settings over an automation that selects everything.
func automationOf(t require.TestingT, settings string) models.Automation {
	a := models.Automation{Row: models.Row{ID: "auto-1"}, TeamID: "team-1", AutomationSpec: models.DefaultAutomation()}
	a.Name, a.Filters = "Deploys", models.Filters{EndpointID: "endpoint-1", EventTypes: []string{"*"}}
	require.NoError(t, json.Unmarshal([]byte("{"+settings+"}"), &a))
	return a
}

func ruleOf(t require.TestingT, settings string) *rules.Rule {
	rule, err := rules.Compile(automationOf(t, settings), plainReader(t))
	require.NoError(t, err)
	return rule
}

func matching(conditions ...string) string {
	return `"filters":{"match":[` + strings.Join(conditions, ",") + `]}`
}

func cond(pointer, op, value string) string {
	return fmt.Sprintf(`{"pointer":%q,"op":%q,"value":%s}`, pointer, op, value)
}

func some(pointer string, where ...string) string {
	return fmt.Sprintf(`{"pointer":%q,"op":"some","where":[%s]}`, pointer, strings.Join(where, ","))
}

func anyOf(conditions ...string) string { return `{"anyOf":[` + strings.Join(conditions, ",") + `]}` }

func selectOne(t require.TestingT, settings, body string) rules.Selection {
	return rules.Select([]*rules.Rule{ruleOf(t, settings)}, eventOf(t, body))
}

func problemsOf(t *testing.T, err error) map[string]string {
	t.Helper()
	var invalid *models.Error
	require.ErrorAs(t, err, &invalid)
	return invalid.Fields
}

func TestEventTypes(t *testing.T) {
	const patterns = `"filters":{"eventTypes":["alert.*","!alert.test*","alert.test?"]}`
	for eventType, want := range map[string]bool{
		"alert.fired": true, "alert.a/b.c": true, "alert.": true, "alert.testé": true,
		"alert.test": false, "alert.test12": false, "Alert.fired": false, "deploy": false,
	} {
		require.Equal(t, want, selectOne(t, patterns, `{"type":"`+eventType+`"}`).Rule != nil, eventType)
	}
}

func TestConditions(t *testing.T) {
	tiny, huge := "1e-99999999999999999999", "1e99999999999999999999"
	for _, c := range []struct {
		condition    string
		holds, fails []string
	}{
		{cond("/v", "eq", `3`), []string{`3`, `3.0`, `30e-1`, `0.3E+1`}, []string{`"3"`, `3.0000000000000000001`, `null`, `[3]`}},
		{cond("/v", "eq", `0`), []string{`-0`, `0.00`, `0e99999999999`}, []string{tiny, `false`}},
		{cond("/v", "eq", `8202522731445525542`), []string{`8202522731445525542`}, []string{`8202522731445525543`}},
		{cond("/v", "eq", `"true"`), []string{`"tru\u0065"`}, []string{`true`, `"True"`}},
		{cond("/v", "eq", `false`), []string{`false`}, []string{`"false"`, `0`, `null`}},
		{cond("/v", "eq", `""`), []string{`""`}, []string{`null`, `{}`}},
		{cond("/v", "ne", `"a"`), []string{`"b"`, `null`, `{}`}, []string{`"a"`}},
		{cond("/v", "in", `["a",2,true]`), []string{`"a"`, `2.0`, `true`}, []string{`"2"`, `["a"]`, `null`}},
		{cond("/v", "glob", `"*"`), []string{`""`, `"a\nb"`}, []string{`1`, `null`}},
		{cond("/v", "glob", `"*a*a*a*a*b"`), []string{`"aaaab"`}, []string{`"` + strings.Repeat("a", 4000) + `"`}},
		{cond("/v", "regex", `"v\\d+$"`), []string{`"tag-v12"`}, []string{`"v12-rc"`, `12`}},
		{cond("/v", "exists", `null`), []string{`""`, `0`, `false`, `{}`, `[]`}, []string{`null`}},
		{cond("/v/x", "exists", `false`), []string{`1`, `{"x":null}`}, []string{`{"x":[]}`}},
		{cond("/v", "gt", `10`), []string{`10.01`, `11`, huge}, []string{`10`, `9`, `"11"`, tiny, "-" + huge, `null`}},
		{cond("/v", "gte", `1e1000`), []string{`10e999`, huge}, []string{`9.9e999`}},
		{cond("/v", "lt", `1e-1000`), []string{tiny, `0`, `-5`}, []string{`1e-1000`, `null`}},
		{cond("/v", "lte", `-1.5`), []string{`-1.50`, `-2`}, []string{`-1`}},
		{anyOf(cond("/v", "eq", `1`), cond("/v", "glob", `"a*"`)), []string{`1`, `"ab"`}, []string{`2`}},
		{some("/v", cond("", "eq", `"bug"`)), []string{`["x","bug"]`}, []string{`"bug"`, `[]`, `{"0":"bug"}`}},
		{some("/v", cond("/a", "eq", `1`), cond("/b", "exists", `false`)), []string{`[{"a":1,"b":1},{"a":1}]`}, []string{`[{"a":1,"b":1},{}]`}},
		{some("/v", anyOf(cond("", "eq", `1`), cond("", "eq", `2`))), []string{`[0,2]`}, []string{`[0,3]`}},
		{some("/v", cond("", "eq", `1`)), []string{"[" + strings.Repeat("0,", 199) + "1]"}, []string{"[" + strings.Repeat("0,", 200) + "1]"}},
		{cond("/v", "glob", `"*end"`), []string{`"` + strings.Repeat("x", 3997) + `end and more"`}, []string{`"` + strings.Repeat("x", 3998) + `end"`}},
	} {
		t.Run(c.condition, func(t *testing.T) {
			for _, value := range c.holds {
				require.Nil(t, selectOne(t, matching(c.condition), `{"type":"t","v":`+value+`}`).Mismatch, value)
			}
			for _, value := range c.fails {
				require.Nil(t, selectOne(t, matching(c.condition), `{"type":"t","v":`+value+`}`).Rule, value)
			}
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	leaf := cond("/a", "eq", "1")
	for settings, field := range map[string]string{
		`"filters":{"eventTypes":[]}`:        "filters.eventTypes",
		`"filters":{"eventTypes":["!a"]}`:    "filters.eventTypes",
		`"filters":{"eventTypes":["a","!"]}`: "filters.eventTypes[1]",
		`"filters":{"fields":{"x":"x"}}`:     "filters.fields.x",
		`"filters":{"fields":{"":"/x"}}`:     "filters.fields",
		`"scopePointer":"header:X-Unsigned"`: "scopePointer",
		`"action":"explode"`:                 "action",
		`"action":"signal"`:                  "signalName",

		`"action":"signal","signalName":"` + models.VerdictSignal + `"`: "signalName",
		matching(leaf, anyOf(strings.Repeat(leaf+",", 19)+leaf)):        "filters.match",

		matching(`{"op":"exists"}`):                         "filters.match[0].pointer",
		matching(cond("header:X-Unsigned", "eq", "1")):      "filters.match[0].pointer",
		matching(leaf, cond("/a", "like", "1")):             "filters.match[1].op",
		matching(cond("/a", "eq", "null")):                  "filters.match[0].value",
		matching(cond("/a", "ne", "{}")):                    "filters.match[0].value",
		matching(cond("/a", "in", "[]")):                    "filters.match[0].value",
		matching(cond("/a", "in", "[[1]]")):                 "filters.match[0].value",
		matching(cond("/a", "gt", `"1"`)):                   "filters.match[0].value",
		matching(cond("/a", "gt", `1e1001`)):                "filters.match[0].value",
		matching(cond("/a", "glob", `1`)):                   "filters.match[0].value",
		matching(cond("/a", "regex", `"(?=a)"`)):            "filters.match[0].value",
		matching(cond("/a", "regex", `"a{999}b{999}c{9}"`)): "filters.match[0].value",
		matching(cond("/a", "exists", `"yes"`)):             "filters.match[0].value",
		matching(anyOf()):                                   "filters.match[0].anyOf",
		matching(anyOf(anyOf(leaf))):                        "filters.match[0].anyOf[0].anyOf",
		matching(`{"op":"eq","anyOf":[` + leaf + `]}`):      "filters.match[0].anyOf",
		matching(some("/a")):                                "filters.match[0].where",
		matching(some("/a", some("/b", leaf))):              "filters.match[0].where[0].op",
	} {
		_, err := rules.Compile(automationOf(t, settings), plainReader(t))
		require.Contains(t, problemsOf(t, err), field, settings)
	}
}

func TestTheFirstRuleThatSelectsWins(t *testing.T) {
	otherType := ruleOf(t, `"name":"Other","filters":{"eventTypes":["other"]}`)
	onMain := ruleOf(t, matching(cond("/ref", "eq", `"main"`)))
	anything := ruleOf(t, "")

	require.Same(t, onMain, rules.Select([]*rules.Rule{otherType, onMain, anything}, eventOf(t, `{"type":"t","ref":"main"}`)).Rule)
	ev := eventOf(t, `{"type":"t","ref":"canary\n\u001b[2J"}`)
	require.Same(t, anything, rules.Select([]*rules.Rule{otherType, onMain, anything}, ev).Rule)
	require.Zero(t, rules.Select(nil, ev))

	mismatch := rules.Select([]*rules.Rule{otherType, onMain}, ev).Mismatch
	require.Equal(t, `Deploys: /ref eq "main"`, mismatch.Filter())
	require.Equal(t, `match[0], /ref eq "main", does not hold: /ref is "canary\n\x1b[2J"`, mismatch.String())

	mismatch = rules.Select([]*rules.Rule{otherType}, ev).Mismatch
	require.Equal(t, "Other: eventTypes", mismatch.Filter())
	require.Equal(t, `the type "t" is not selected by eventTypes (other)`, mismatch.String())
}

func TestMismatchSaysWhatItSaw(t *testing.T) {
	for condition, want := range map[string]string{
		cond("/none", "eq", "1"):                              "/none is missing",
		cond("/l", "eq", "1"):                                 "/l is a list",
		some("/l", cond("/n", "gt", "5")):                     `/l/~*/n is [1, "9", null]`,
		some("/none", cond("/n", "gt", "5")):                  "no list",
		anyOf(cond("/l/0", "eq", "1"), cond("/n", "lt", "1")): "/l/0 is an object; /n is 2",
	} {
		require.Contains(t, selectOne(t, matching(condition), `{"type":"t","n":2,"l":[{"n":1},{"n":"9"},{}]}`).Mismatch.String(), want)
	}
}

func TestUnrecordedValuesAreUnknown(t *testing.T) {
	yes, no, unrecorded := cond("/a", "eq", "1"), cond("/a", "eq", "2"), cond("/never", "exists", "false")
	facts := selectOne(t, matching(yes, some("/l", yes)), `{"type":"t","a":1,"l":[{"a":1}]}`).Facts
	for conditions, want := range map[string]string{
		unrecorded:                  "unknown",
		unrecorded + "," + no:       "fails",
		anyOf(unrecorded, yes):      "holds",
		anyOf(unrecorded, no):       "unknown",
		some("/l", unrecorded, yes): "unknown",
		some("/l", unrecorded, no):  "fails",
		some("/never", yes):         "unknown",
	} {
		got := "holds"
		if mismatch := ruleOf(t, matching(conditions)).Judge(facts); mismatch != nil && mismatch.Unknown {
			got = "unknown"
			require.Contains(t, mismatch.String(), "never recorded")
		} else if mismatch != nil {
			got = "fails"
		}
		require.Equal(t, want, got, conditions)
	}
}

// The body is read afresh each time, so the two figures are those of a whole ignored event.
func BenchmarkSelect(b *testing.B) {
	body := []byte(`{"type":"push","id":"p-1","subject":"s","repo":"none","note":"` + strings.Repeat("x", 950) + `"}`)
	for _, count := range []int{1, 100} {
		b.Run(fmt.Sprint(count, "rules"), func(b *testing.B) {
			reader, all := plainReader(b), make([]*rules.Rule, count)
			for i := range all {
				all[i] = ruleOf(b, matching(cond("/repo", "eq", fmt.Sprintf(`"repo-%d"`, i))))
			}
			b.ReportAllocs()
			for b.Loop() {
				batch, _ := reader.Read(nil, body, "")
				rules.Select(all, batch.Items[0].Event).Mismatch.Filter()
			}
		})
	}
}
