package event_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
)

func TestKeys(t *testing.T) {
	r := reader(t, "")
	long := strings.Repeat("x", 200)
	for id, want := range map[string]event.Name{
		`"Az09._:@+=/-"`:            {Key: "Az09._:@+=/-", Text: "Az09._:@+=/-"},
		`8202522731445525543`:       {Key: "8202522731445525543", Text: "8202522731445525543"},
		`true`:                      {Key: "true", Text: "true"},
		`"` + long + `"`:            {Key: long, Text: long},
		`"` + long + `y"`:           {Key: sum(long + "y"), Text: long + "y"},
		`"caf\u00e9"`:               {Key: sum("café"), Text: "café"},
		`"` + sum("x") + `"`:        {Key: sum(sum("x")), Text: sum("x")},
		`"x\u0000y"`:                {Key: sum("x\x00y"), Text: "x\uFFFDy"},
		"\"x\xffy\"":                {Key: sum("x\xffy"), Text: "x\uFFFDy"},
		"\"\\n\xff\\ud83d\\ude00\"": {Key: sum("\n\xff😀"), Text: "\n\uFFFD😀"},
	} {
		require.Equal(t, want, readOne(t, r, nil, `{"type":"t","id":`+id+`}`).ID, id)
	}
}

func TestValuesThatLookAlikeKeepDifferentKeys(t *testing.T) {
	r := reader(t, `"idPointer":["/a","/b"]`)
	seen := map[string]string{}
	for _, parts := range []string{
		`"a":"x y","b":"z"`, `"a":"x","b":"y z"`, `"a":"xy","b":"z"`, `"a":"x","b":"yz"`,
		`"a":"` + sum("x y") + `","b":"z"`,
		`"a":"\ud800","b":1`, `"a":"\ud801","b":1`, `"a":"\ufffd","b":1`, `"a":"\u0000","b":1`, `"a":"\\ud800","b":1`,
		"\"a\":\"\xfe\",\"b\":1", "\"a\":\"\xff\",\"b\":1",
		`"a":"` + strings.Repeat("x", 5000) + `1","b":1`, `"a":"` + strings.Repeat("x", 5000) + `2","b":1`,
	} {
		key := readOne(t, r, nil, `{"type":"t",`+parts+`}`).ID.Key
		require.NotContains(t, seen, key, parts)
		seen[key] = parts
	}
}

func TestNameInParts(t *testing.T) {
	r := reader(t, `"subjectPointer":["/a","/b"]`)
	require.Equal(t, event.Name{Key: sum("db-1 7"), Text: "db-1 7"}, readOne(t, r, nil, `{"type":"t","a":"db-1","b":7}`).Subject)
	require.Equal(t, "i", readOne(t, r, nil, `{"type":"t","id":"i","a":"db-1"}`).Subject.Key, "one missing part makes the whole missing")
}

func TestKeysOfFindsWhatPeopleSee(t *testing.T) {
	ev := readOne(t, reader(t, `"subjectPointer":["/a","/b"],"scopePointer":"/c"`), nil, `{"type":"t","a":"é","b":"x","c":"disk é full"}`)
	for _, name := range []event.Name{ev.ID, ev.Subject, ev.Scope, {Key: "plain", Text: "plain"}} {
		require.Contains(t, event.KeysOf(name.Text), name.Key)
		require.Contains(t, event.KeysOf(name.Key), name.Key)
	}
}
