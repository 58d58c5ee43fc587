package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/models"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func digestKey(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

func withHeader(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

func TestAwkwardBodiesReachTheirRuns(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		allow := object{"whileRunning": "allow"}
		plain := a.starting(quickWorkflow, allow, nil)
		list := a.starting(quickWorkflow, with(allow, object{"typePointer": "/0/type", "idPointer": nil}), nil)
		cloud := a.starting(quickWorkflow, with(allow, object{"preset": "cloudevents"}), nil)
		longID, lookalike := strings.Repeat("i", 201), digestKey("x")

		for _, c := range []struct {
			name string
			door door
			body string
			edit func(*http.Request)
			// key is the answer's eventId, and text the id that people and the run see when that differs.
			key, text, msg string
		}{
			{name: "an id above 2^53", door: plain, body: `{"type":"t","id":8202522731445525542}`, key: "8202522731445525542"},
			{name: "its neighbour", door: plain, body: `{"type":"t","id":8202522731445525543}`, key: "8202522731445525543"},
			{name: "NUL", door: plain, body: `{"type":"t","id":"nul","msg":"x\u0000y"}`, key: "nul", msg: "x\uFFFDy"},
			{name: "NUL in a key", door: plain, body: `{"type":"t\u0000","id":"a\u0000"}`, key: digestKey("a\x00"), text: "a\uFFFD"},
			{name: "invalid UTF-8", door: plain, body: "{\"type\":\"t\",\"id\":\"bytes\",\"msg\":\"x\xffy\"}", key: "bytes", msg: "x\uFFFDy"},
			{
				name: "4,001 emoji", door: plain, body: `{"type":"t","id":"emoji","msg":"` + strings.Repeat("😀", 4001) + `"}`,
				key: "emoji", msg: strings.Repeat("😀", 4000),
			},
			{name: "text/plain", door: plain, body: `{"type":"t","id":"text"}`, edit: withHeader("Content-Type", "text/plain"), key: "text"},
			{name: "a BOM", door: plain, body: "\uFEFF" + `{"type":"t","id":"bom"}`, key: "bom"},
			{name: "chunked", door: plain, body: `{"type":"t","id":"chunks"}`, edit: func(r *http.Request) { r.ContentLength = -1 }, key: "chunks"},
			{name: "gzip", door: plain, body: gzipped(t, `{"type":"t","id":"gzip"}`), edit: withHeader("Content-Encoding", "gzip"), key: "gzip"},
			{
				name: "a form", door: plain, body: "payload=" + url.QueryEscape(`{"type":"t","id":"form"}`),
				edit: withHeader("Content-Type", "application/x-www-form-urlencoded"), key: "form",
			},
			{
				name: "JSON that curl calls a form", door: plain, body: `{"type":"t","id":"curl"}`,
				edit: withHeader("Content-Type", "application/x-www-form-urlencoded"), key: "curl",
			},
			{name: "a trailing slash", door: plain.at(plain.URL + "/"), body: `{"type":"t","id":"slash"}`, key: "slash"},
			{name: "a repeated key", door: plain, body: `{"type":"t","id":"first","id":"last"}`, key: "last"},
			{name: "a long id", door: plain, body: `{"type":"t","id":"` + longID + `"}`, key: digestKey(longID), text: longID},
			{name: "an id like a digest", door: plain, body: `{"type":"t","id":"` + lookalike + `"}`, key: digestKey(lookalike), text: lookalike},
			{name: "an empty id", door: plain, body: `{"type":"t","id":""}`, key: digestKey(`{"type":"t","id":""}`)},
			{name: "a list", door: list, body: `[{"type":"t"}]`, key: digestKey(`[{"type":"t"}]`)},
			{
				name: "a media type's parameter", door: cloud, body: `{"specversion":"1.0","id":"ce","source":"//s","type":"t"}`,
				edit: withHeader("Content-Type", cloudEventType+"; charset=utf-8"), key: "ce",
			},
		} {
			if c.edit == nil {
				c.edit = func(*http.Request) {}
			}
			if c.text == "" {
				c.text = c.key
			}
			require.JSONEq(t, asJSON(t, object{"eventId": c.key, "outcome": "STARTED"}), string(c.door.tampered(c.body, c.edit).Body), c.name)
			rows := c.door.rows()
			d := rows[len(rows)-1]
			var input struct {
				Msg   string
				Event struct{ ID string }
			}
			require.NoError(t, json.Unmarshal([]byte(a.runInput(d)), &input), c.name)
			require.Equal(t, []string{c.text, c.text, c.msg}, []string{d.Facts.ID, input.Event.ID, input.Msg}, c.name)
		}
	})
}

func TestUnreadableBodiesAreRefused(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		plain, cloud := a.starting(quickWorkflow, nil, nil), a.starting(quickWorkflow, object{"preset": "cloudevents"}, nil)
		const event = `{"specversion":"1.0","id":"1","source":"//s","type":"t"}`
		zipped, structured := http.Header{"Content-Encoding": {"gzip"}}, http.Header{"Content-Type": {cloudEventType}}
		for name, c := range map[string]struct {
			door   door
			body   string
			header http.Header
			status int
			code   models.Code
		}{
			"empty":            {plain, "", nil, 400, models.CodeInvalidEvent},
			"two documents":    {plain, `{"type":"t"}{}`, nil, 400, models.CodeInvalidEvent},
			"201 levels":       {plain, `{"type":"t","a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}", nil, 400, models.CodeInvalidEvent},
			"not gzip":         {plain, `{"type":"t"}`, zipped, 400, models.CodeInvalidEvent},
			"inflates too far": {plain, gzipped(t, `{"type":"t"}`+strings.Repeat(" ", 1<<20)), zipped, 413, models.CodeTooLarge},
			"no type":          {plain, `{"id":"1"}`, nil, 422, models.CodeTypeMissing},
			"an object type":   {plain, `{"type":{}}`, nil, 422, models.CodeTypeMissing},
			"a long type":      {plain, `{"type":"` + strings.Repeat("t", 257) + `"}`, nil, 422, models.CodeTypeMissing},
			"plain JSON":       {cloud, event, nil, 415, models.CodeUnsupportedEvent},
			"a ce- header":     {cloud, event, http.Header{"Content-Type": {cloudEventType}, "Ce-Id": {"2"}}, 415, models.CodeUnsupportedEvent},
			"a batch":          {cloud, "[" + event + "]", http.Header{"Content-Type": {"application/cloudevents-batch+json"}}, 415, models.CodeUnsupportedEvent},
			"no source":        {cloud, `{"specversion":"1.0","id":"1","type":"t"}`, structured, 400, models.CodeInvalidEvent},
			"version 0.3":      {cloud, strings.Replace(event, "1.0", "0.3", 1), structured, 400, models.CodeInvalidEvent},
		} {
			requireRefused(t, c.door.send(c.body, c.header), c.status, c.code, name)
		}
		chunked := plain.tampered(strings.Repeat(" ", models.DefaultMaxBodyBytes+1), func(r *http.Request) { r.ContentLength = -1 })
		requireRefused(t, chunked, 413, models.CodeTooLarge)
		require.Empty(t, a.decisions(""))
	})
}

func TestASplitBodyIsAnsweredItemByItem(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		d := a.endpoint(object{"splitPointer": "/items", "typePointer": "/items/0/type", "idPointer": "/items/0/id", "whileRunning": "allow"})
		d.automate(object{"eventTypes": []string{"t"}, "fields": object{"msg": "/shared"}}, object{"templateId": a.workflowTemplate(quickWorkflow)})

		answer := d.post(object{"shared": "from the envelope", "items": []any{
			numbered("1"), object{"id": "untyped"}, numbered("1"), object{"type": "other", "id": "2"}, 7, numbered("3"),
		}})
		var labels []string
		for _, item := range answer.Events {
			labels = append(labels, item.Label())
		}
		require.Equal(t, []string{"STARTED", "EVENT_TYPE_MISSING", "duplicate", "ignored", "EVENT_TYPE_MISSING", "STARTED"}, labels)
		require.Contains(t, a.runInput(d.rows()[1]), `"msg":"from the envelope"`)

		batch := func(n int) string { return `{"items":[` + strings.Repeat(`{"type":"x"},`, n-1) + `{"type":"x"}]}` }
		require.Len(t, answerOf(t, d.send(batch(5000), nil)).Events, 5000)
		requireRefused(t, d.send(batch(5001), nil), 413, models.CodeTooLarge)
		requireRefused(t, d.send(`{"items":{}}`, nil), 400, models.CodeInvalidEvent)
		require.JSONEq(t, `{"events":[]}`, string(d.send(`{"items":[]}`, nil).Body))

		again := asJSON(t, object{"items": []any{numbered("1"), numbered("4")}})
		a.patch(a.team(""), object{"temporalNamespace": "absent"})
		requireRefused(t, d.send(again, nil), 503, models.CodeStartFailed)
		a.patch(a.team(""), object{"temporalNamespace": nil})
		require.JSONEq(t, `{"events":[{"eventId":"1","duplicate":true},{"eventId":"4","outcome":"STARTED"}]}`, string(d.send(again, nil).Body))
		a.requireRuns(3)
	})
}

func TestHeadersAndHandshakes(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		github := a.starting(quickWorkflow, object{"preset": "github"}, nil)
		const opened = `{"action":"opened","repository":{"full_name":"acme/shop"}}`
		require.Equal(t, models.Started, answerOf(t, github.send(opened, http.Header{"X-Github-Event": {"issues"}})).Outcome)
		facts := github.rows()[0].Facts
		require.Equal(t, []string{"issues.opened", "acme/shop"}, []string{facts.Type, facts.Scope})
		edited := http.Header{"X-Github-Event": {"pull_request"}, "X-Github-Delivery": {"another"}}
		require.True(t, answerOf(t, github.send(opened, edited)).Duplicate, "a replay with edited headers")
		require.Contains(t, a.refusal(http.MethodPatch, github.path(""), object{"idPointer": "header:X-GitHub-Delivery"}).Fields, "idPointer")

		gitlab := a.starting(quickWorkflow, object{"preset": "gitlab"}, nil)
		pushed := gitlab.send(`{}`, http.Header{"X-Gitlab-Event": {"Push Hook"}, "Idempotency-Key": {"key-1"}})
		require.JSONEq(t, `{"eventId":"key-1","outcome":"STARTED"}`, string(pushed.Body))

		slack := a.starting(quickWorkflow, object{"preset": "slack"}, nil)
		const handshake = `{"type":"url_verification","challenge":"echo me"}`
		requireRefused(t, slack.signingWith(forgedSecret).send(handshake, nil), 401, models.CodeSignatureInvalid)
		response := slack.send(handshake, nil)
		require.Equal(t, 200, response.Status)
		require.JSONEq(t, `{"challenge":"echo me"}`, string(response.Body))
		require.Empty(t, slack.rows())
	})
}
