package event_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
	"sluice/models"
)

const (
	form       = "application/x-www-form-urlencoded"
	structured = "application/cloudevents+json"
	cloudEvent = `{"specversion":"1.0","id":"1","source":"//m","type":"t"}`
)

// endpoint lays JSON settings over an endpoint that reads /type, /id and /subject.
func endpoint(t testing.TB, settings string) models.EndpointSpec {
	t.Helper()
	spec := models.DefaultEndpoint()
	spec.TypePointer, spec.IDPointer, spec.SubjectPointer = models.Pointers{"/type"}, models.Pointers{"/id"}, models.Pointers{"/subject"}
	require.NoError(t, json.Unmarshal([]byte("{"+settings+"}"), &spec))
	return spec
}

func reader(t testing.TB, settings string) *event.Reader {
	t.Helper()
	r, err := event.NewReader(endpoint(t, settings))
	require.NoError(t, err)
	return r
}

func readOne(t require.TestingT, r *event.Reader, h http.Header, body string) *event.Event {
	batch, err := r.Read(h, []byte(body), "")
	require.NoError(t, err)
	require.Len(t, batch.Items, 1)
	return batch.Items[0].Event
}

func headers(pairs ...string) http.Header {
	h := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		h.Add(pairs[i], pairs[i+1])
	}
	return h
}

func pointer(t require.TestingT, text string) event.Pointer {
	p, err := event.ParsePointer(text)
	require.NoError(t, err)
	return p
}

func sum(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

func zipped(t *testing.T, body string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(body))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func nested(levels int) string {
	return `{"type":"t","x":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
}

func TestReadAccepts(t *testing.T) {
	const cloud = `"format":"cloudevents"`
	for _, c := range []struct {
		name, settings string
		headers        http.Header
		body, wantType string
	}{
		{"any content type", "", headers("Content-Type", "text/plain"), `{"type":"t"}`, "t"},
		{"a byte order mark", "", nil, "\uFEFF\r\n{\"type\":\"t\"}\r\n", "t"},
		{"a list at the top", `"typePointer":"/0/type"`, nil, `[{"type":"t"}]`, "t"},
		{"text at the top", `"typePointer":""`, nil, `"t"`, "t"},
		{"a form", "", headers("Content-Type", form+"; charset=utf-8"), `a=%zz&payload=%7B%22type%22%3A%22t+u%22%7D`, "t u"},
		{"JSON labelled as a form", "", headers("Content-Type", form), `{"type":"t"}`, "t"},
		{"JSON that quotes a form", "", headers("Content-Type", form), `{"type":"t","x":"&payload=%7B%22type%22%3A%22forged%22%7D&"}`, "t"},
		{"gzip", "", headers("Content-Encoding", "GZIP"), zipped(t, "\uFEFF"+`{"type":"t"}`), "t"},
		{"gzip up to the limit", `"maxBodyBytes":12`, headers("Content-Encoding", "gzip"), zipped(t, `{"type":"t"}`), "t"},
		{"a repeated key", "", nil, `{"type":"first","t\u0079pe":"last"}`, "last"},
		{"a number as the type", "", nil, `{"type":1.50}`, "1.50"},
		{"false as the type", "", nil, `{"type":false}`, "false"},
		{"the longest type", "", nil, `{"type":"` + strings.Repeat("é", 256) + `"}`, strings.Repeat("é", 256)},
		{"the deepest nesting", "", nil, nested(200), "t"},
		{"brackets in text", "", nil, `{"type":"t","x":"` + strings.Repeat("[", 300) + `"}`, "t"},
		{"a type in parts", `"typePointer":["/a","/none","/b"]`, nil, `{"a":"x","b":2}`, "x.2"},
		{"a type from a header", `"typePointer":["header:x-event","/action"],"scopePointer":"/r"`, headers("X-Event", "push"), `{}`, "push"},
		{"a CloudEvent", cloud, headers("Content-Type", "Application/CloudEvents+JSON; charset=utf-8"), cloudEvent, "t"},
		{"no handshake on this endpoint", "", nil, `{"type":"url_verification"}`, "url_verification"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.wantType, readOne(t, reader(t, c.settings), c.headers, c.body).Type)
		})
	}
}

func TestReadRefuses(t *testing.T) {
	const cloud, split = `"format":"cloudevents"`, `"splitPointer":"/items","idPointer":null`
	asCloud := headers("Content-Type", structured)
	for _, c := range []struct {
		name, settings string
		headers        http.Header
		body           string
		code           models.Code
		says           string
	}{
		{"nothing", "", nil, " ", models.CodeInvalidEvent, "empty"},
		{"broken JSON", "", nil, `{"type":canary}`, models.CodeInvalidEvent, "byte 8"},
		{"two values", "", nil, `{} {}`, models.CodeInvalidEvent, "more follows"},
		{"too deep", "", nil, nested(201), models.CodeInvalidEvent, "200 levels"},
		{"far too deep", "", nil, strings.Repeat("[", 100_000), models.CodeInvalidEvent, "200 levels"},
		{"a form with no payload", "", headers("Content-Type", form), `a=canary`, models.CodeInvalidEvent, "not JSON"},
		{"a form not labelled so", "", nil, `payload=%7B%7D`, models.CodeInvalidEvent, "not JSON"},
		{"another encoding", "", headers("Content-Encoding", "canary"), `{}`, models.CodeUnsupportedEvent, "gzip"},
		{"broken gzip", "", headers("Content-Encoding", "gzip"), zipped(t, `{"type":"t"}`)[:20], models.CodeInvalidEvent, "gzip"},
		{"a gzip bomb", "", headers("Content-Encoding", "gzip"), zipped(t, strings.Repeat(" ", 1<<20)), models.CodeTooLarge, "131072"},
		{"no type", "", nil, `{"id":"canary"}`, models.CodeTypeMissing, "/type"},
		{"an empty type", "", nil, `{"type":""}`, models.CodeTypeMissing, "/type"},
		{"an object as the type", "", nil, `{"type":{}}`, models.CodeTypeMissing, "/type"},
		{"a long type", "", nil, `{"type":"` + strings.Repeat("x", 257) + `"}`, models.CodeTypeMissing, "256"},
		{"a CloudEvent as plain JSON", cloud, headers("Content-Type", "application/json"), cloudEvent, models.CodeUnsupportedEvent, structured},
		{"a CloudEvents batch", cloud, headers("Content-Type", "application/cloudevents-batch+json"), "[]", models.CodeUnsupportedEvent, structured},
		{"a ce- header", cloud, headers("Content-Type", structured, "ce-id", "2"), cloudEvent, models.CodeUnsupportedEvent, "binary"},
		{"a CloudEvent that is a list", cloud, asCloud, "[]", models.CodeInvalidEvent, "object"},
		{"a CloudEvent with no source", cloud, asCloud, strings.Replace(cloudEvent, "source", "s", 1), models.CodeInvalidEvent, "source"},
		{"an old CloudEvent", cloud, asCloud, strings.Replace(cloudEvent, "1.0", "0.3", 1), models.CodeInvalidEvent, "1.x"},
		{"no array to split", split, nil, `{"items":{}}`, models.CodeInvalidEvent, "/items"},
		{"too many items", split, nil, `{"items":[` + strings.Repeat("0,", event.MaxItems) + `0]}`, models.CodeTooLarge, "5000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := reader(t, c.settings).Read(c.headers, []byte(c.body), "")
			require.ErrorContains(t, err, c.says)
			require.Equal(t, c.code, models.CodeOf(err))
			require.NotContains(t, err.Error(), "canary")
		})
	}
}

func TestMissingFieldsFallBack(t *testing.T) {
	r := reader(t, `"scopePointer":"/scope","timePointer":"/time"`)
	for _, missing := range []string{`""`, "null", "{}", `["x"]`} {
		body := fmt.Sprintf(`{"type":"a b","id":%[1]s,"subject":%[1]s,"scope":%[1]s,"time":%[1]s}`, missing)
		ev := readOne(t, r, nil, body)
		require.Equal(t, event.Name{Key: sum(body), Text: sum(body)}, ev.ID)
		require.Equal(t, ev.ID, ev.Subject)
		require.Equal(t, event.Name{Key: sum("a b"), Text: "a b"}, ev.Scope)
		require.Empty(t, ev.Time)
	}
}

func TestDefaultType(t *testing.T) {
	r := reader(t, `"hook":{"flowName":"flow"}`)
	for body, want := range map[string]string{`{}`: "flow", `{"type":"t"}`: "t"} {
		called, err := r.Read(nil, []byte(body), "flow")
		require.NoError(t, err)
		pasted, err := r.ReadSample(nil, []byte(body))
		require.NoError(t, err)
		require.Equal(t, want, called.Items[0].Event.Type)
		require.Equal(t, want, pasted.Items[0].Event.Type)
	}
}

func TestReadSample(t *testing.T) {
	r := reader(t, `"format":"cloudevents","maxBodyBytes":100`)
	batch, err := r.ReadSample(nil, []byte(cloudEvent))
	require.NoError(t, err)
	require.Equal(t, "1", batch.Items[0].Event.ID.Key)

	_, err = r.ReadSample(nil, []byte(cloudEvent+strings.Repeat(" ", 100)))
	require.Equal(t, models.CodeTooLarge, models.CodeOf(err))
}

func TestSlackHandshake(t *testing.T) {
	r := reader(t, `"handshake":"slack","typePointer":"/event/type"`)
	batch, err := r.Read(nil, []byte(`{"type":"url_verification","challenge":"c-1"}`), "")
	require.NoError(t, err)
	require.Equal(t, event.Batch{Handshake: true, Challenge: "c-1"}, batch)

	require.Equal(t, "message", readOne(t, r, nil, `{"type":"event_callback","event":{"type":"message"}}`).Type)
}

func TestSplit(t *testing.T) {
	const body = `{"status":"firing","alerts":[{"status":"resolved","id":"a"},7,{"status":"firing"},{"status":"firing"}]}`
	r := reader(t, `"splitPointer":"/alerts","typePointer":"/alerts/0/status","idPointer":"/alerts/0/id"`)
	batch, err := r.Read(nil, []byte(body), "")
	require.NoError(t, err)
	require.True(t, batch.Split)
	require.Len(t, batch.Items, 4)

	first := batch.Items[0].Event
	require.Equal(t, "resolved", first.Type)
	require.Equal(t, "a", first.ID.Key)
	require.Equal(t, "firing", first.Value(pointer(t, "/status")).Text, "the parent is there for every item")
	require.Zero(t, first.Value(pointer(t, "/alerts/1")), "the other items are not")
	require.Len(t, first.Value(pointer(t, "/alerts").Each(pointer(t, "/id"))).Items, 1)

	require.Equal(t, models.CodeTypeMissing, batch.Items[1].Err.Code)
	require.Equal(t, sum(sum(body)+" 2"), batch.Items[2].Event.ID.Key)
	require.Equal(t, sum(sum(body)+" 3"), batch.Items[3].Event.ID.Key)

	batch, err = r.Read(nil, []byte(`{"alerts":[ ]}`), "")
	require.NoError(t, err)
	require.Empty(t, batch.Items)
}

func TestEachReadsTheFirstElements(t *testing.T) {
	ev := readOne(t, reader(t, ""), nil, `{"type":"t","few":[{"n":1},{},{"n":[2]}],"many":[`+strings.Repeat("0,", 300)+`0]}`)
	few, err := json.Marshal(ev.Value(pointer(t, "/few").Each(pointer(t, "/n"))))
	require.NoError(t, err)
	require.JSONEq(t, `[1,null,[]]`, string(few))
	require.Len(t, ev.Value(pointer(t, "/many").Each(pointer(t, ""))).Items, event.MaxElements)
	require.Zero(t, ev.Value(pointer(t, "/type").Each(pointer(t, ""))))
}
