package event_test

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/event"
	"sluice/models"
)

func TestPointers(t *testing.T) {
	ev := readOne(t, reader(t, ""), nil, `{"type":"t","a/b":1,"m~n":2,"~1":3,"":{"":4},"01":5,"list":["x",{"k":null}],"text":"abc"}`)
	for text, want := range map[string]string{
		"": "{}", "/a~1b": "1", "/m~0n": "2", "/~01": "3", "//": "4", "/01": "5", "/list": "[]", "/list/0": `"x"`, "/list/1": "{}",
		"/list/1/k": "null", "/list/2": "null", "/list/-": "null", "/list/00": "null", "/list/+0": "null", "/list/-0": "null",
		"/list/length": "null", "/list/9223372036854775807": "null", "/text/0": "null", "/constructor": "null",
	} {
		got, err := json.Marshal(ev.Value(pointer(t, text)))
		require.NoError(t, err)
		require.Equal(t, want, string(got), text)
	}
}

var arrayIndex = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)

// naiveLookup follows a pointer through a document that the standard library decoded.
func naiveLookup(t require.TestingT, body, pointer string) models.Value {
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	var at any
	require.NoError(t, decoder.Decode(&at))
	for _, token := range strings.Split(pointer, "/")[1:] {
		object, _ := at.(map[string]any)
		list, _ := at.([]any)
		at = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(token)]
		if i, err := strconv.Atoi(token); err == nil && arrayIndex.MatchString(token) && i < len(list) {
			at = list[i]
		}
	}
	switch v := at.(type) {
	case string:
		return models.Value{Kind: models.Text, Text: strings.ReplaceAll(v, "\x00", "\uFFFD")}
	case json.Number:
		return models.Value{Kind: models.Number, Text: v.String()}
	case bool:
		return models.Value{Kind: models.Bool, Text: strconv.FormatBool(v)}
	case []any:
		return models.Value{Kind: models.List}
	case map[string]any:
		return models.Value{Kind: models.Object}
	default:
		return models.Value{}
	}
}

func drawJSON(t *rapid.T, depth int) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "piece") }
	space := func() string { return pick("", " ", "\r\n\t") }
	shape := pick("{}", "{}", "[]", "scalar")
	if depth == 0 || shape == "scalar" {
		return pick(`null`, `true`, `-0`, `1.0e+3`, `""`, `"\\"`, `"\\\"]}"`, `"a,\u0000:"`, `"\ud800\n"`, "\"\xff😀\"")
	}
	parts := make([]string, rapid.IntRange(0, 5).Draw(t, "length"))
	for i := range parts {
		if shape == "{}" {
			parts[i] = space() + pick(`"a"`, `"\u0061"`, `"0"`, `""`, `"\/"`, `"\""`) + space() + ":"
		}
		parts[i] += space() + drawJSON(t, depth-1) + space()
	}
	return shape[:1] + strings.Join(parts, ",") + space() + shape[1:]
}

func TestLookupAgreesWithAFullDecode(t *testing.T) {
	r := reader(t, `"typePointer":null,"hook":{"flowName":"f"}`)
	tokens := rapid.SliceOfN(rapid.SampledFrom([]string{"/a", "/0", "/1", "/", "/~1", `/"`}), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		body := drawJSON(t, 3)
		batch, err := r.Read(nil, []byte(body), "f")
		require.NoError(t, err)
		for range 20 {
			text := strings.Join(tokens.Draw(t, "pointer"), "")
			require.Equal(t, naiveLookup(t, body, text), batch.Items[0].Event.Value(pointer(t, text)), text)
		}
	})
}

func FuzzPointer(f *testing.F) {
	f.Add(`{"a":[1,{"b/c":"x\u0000\ud800"}],"a~":2}`, "/a/1/b~1c")
	f.Add(`[[],"\\",-1e9]`, "/2")
	r := reader(f, `"typePointer":null,"hook":{"flowName":"f"}`)
	f.Fuzz(func(t *testing.T, body, text string) {
		p, pointerErr := event.ParsePointer(text)
		batch, err := r.Read(nil, []byte(body), "f")
		// The full decode would repair a damaged key into one that such a pointer names.
		if pointerErr != nil || err != nil || strings.Contains(text, "\uFFFD") {
			return
		}
		require.Equal(t, naiveLookup(t, strings.TrimPrefix(body, "\uFEFF"), text), batch.Items[0].Event.Value(p))
	})
}

func FuzzBody(f *testing.F) {
	f.Add(`{"type":"t","items":[{"id":"\ud800\udc00\udc00"},[],{"id":1}]}`)
	f.Add(`payload=%7B%22type%22%3A1%2C%22items%22%3A%5B0%5D%7D`)
	r := reader(f, `"splitPointer":"/items","idPointer":["/items/0/id","/type"],"subjectPointer":"/items/0","handshake":"slack"`)
	key := regexp.MustCompile(`^[A-Za-z0-9._:@+=/-]{1,200}$`)
	f.Fuzz(func(t *testing.T, body string) {
		batch, err := r.Read(headers("Content-Type", form), []byte(body), "")
		if err != nil {
			require.NotEqual(t, models.CodeInternal, models.CodeOf(err))
		}
		for _, item := range batch.Items {
			if item.Err != nil {
				continue
			}
			for _, name := range []event.Name{item.Event.ID, item.Event.Subject, item.Event.Scope} {
				require.Regexp(t, key, name.Key)
				require.True(t, utf8.ValidString(name.Text))
				require.NotContains(t, name.Text, "\x00")
			}
		}
	})
}
