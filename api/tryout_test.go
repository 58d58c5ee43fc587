package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/backtest"
	"sluice/internal/manage"
	"sluice/internal/store"
	"sluice/models"
)

func (tm team) tryOut(request object) reply {
	return tm.member.post(tm.path+"/automations/test", request)
}

func (tm team) replay(request object) manage.BacktestResult {
	return decode[manage.BacktestResult](tm.member.post(tm.path+"/automations/backtest", request).ok())
}

func TestTheTesterSaysWhatWouldHappen(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		draft := tm.automationBody(object{"targetConnectionId": tm.connection, "filters": tm.filters(object{
			"eventTypes": []string{"*"}, "fields": object{"count": "/n"}, "match": []object{{"pointer": "/n", "op": "ne", "value": 0}},
		})})
		try := func(sample string) reply { return tm.tryOut(object{"automation": draft, "sample": sample}).ok() }

		fired := try(`{"type":"deploy","n":8202522731445525543}`).has(`{"wouldFire": true, "mismatch": null, "shadowedBy": null}`)
		require.Contains(t, string(decode[manage.TrialResult](fired).Payload), `"count":8202522731445525543`)
		require.Contains(t, string(decode[manage.TrialResult](fired).Payload), `"repo":"`+tm.connection+`"`)

		for sample, says := range map[string]string{
			`{"type":"deploy","n":0.0}`: "/n is 0.0",
			`{"type":"deploy","n":"7"}`: "refuses the payload: count",
			`{"n":1}`:                   "no type",
			`{`:                         "not JSON",
		} {
			require.Contains(t, try(sample).has(`{"wouldFire": false, "payload": null}`).text("mismatch"), says)
		}

		const alert = `{"type":"alert.fired"}`
		require.Subset(t, decode[object](try("not JSON")), object{"wouldFire": false, "facts": nil, "payload": nil})
		try(alert).has(`{"wouldFire": false, "mismatch": null, "shadowedBy": "` + tm.automation + `"}`)
		tm.lead.create(tm.path+"/automations", draft)
		tm.tryOut(object{"automationId": tm.automation, "sample": alert}).ok().has(`{"wouldFire": true}`)
		tm.lead.patch(tm.automationPath(), object{"enabled": false}).ok()
		tm.tryOut(object{"automationId": tm.automation, "sample": alert}).ok().has(`{"wouldFire": true}`)

		edit := object{"filters": tm.filters(object{"eventTypes": []string{"other"}})}
		edited := tm.tryOut(object{"automationId": tm.automation, "automation": edit, "sample": alert}).ok()
		require.Contains(t, edited.text("mismatch"), "eventTypes")
	})
}

func TestTheTesterSplitsAndReadsHeaders(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm := w.newTeam()
		tm.lead.patch(tm.endpointPath(), object{
			"splitPointer": "/items", "typePointer": []string{"header:X-Kind", "/items/0/state"}, "idPointer": nil, "scopePointer": "/items/0/host",
		}).ok()
		tm.lead.patch(tm.automationPath(), object{"filters": tm.filters(object{"eventTypes": []string{"alert.firing"}})}).ok()
		for items, want := range map[string]string{
			`{"state":"over"},{"state":"firing"},{"state":"firing"}`: `{"wouldFire": true, "item": 1}`,
			`{"state":"over"},{"state":"over"}`:                      `{"wouldFire": false, "item": 0}`,
			``:                                                       `{"wouldFire": false}`,
		} {
			tm.tryOut(object{"automationId": tm.automation, "headers": object{"x-kind": "alert"}, "sample": `{"items":[` + items + `]}`}).ok().has(want)
		}
	})
}

func TestTryoutsRefuseBadRequests(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm, theirs := w.newTeam(), w.newTeam()
		tm.tryOut(object{"sample": "{}"}).invalid("automation")
		tm.tryOut(object{"automationId": tm.automation}).invalid("sample")
		tm.tryOut(object{"automationId": theirs.automation, "sample": "{}"}).is(http.StatusNotFound)
		tm.tryOut(object{"automation": tm.automationBody(object{"filters": theirs.filters(nil)}), "sample": "{}"}).invalid("filters.endpointId")
		tm.tryOut(object{"automation": tm.automationBody(object{"cooldownMinutes": -1}), "sample": "{}"}).invalid("cooldownMinutes")

		path := tm.path + "/automations/backtest"
		tm.member.post(path, object{"automationId": tm.automation, "since": "yesterday"}).invalid("since")
		tm.member.post(path, object{"automationId": theirs.automation}).is(http.StatusNotFound)
		tm.member.post(path, object{"automation": tm.automationBody(object{"filters": theirs.filters(nil)})}).invalid("filters.endpointId")
	})
}

func TestTheTesterAgreesWithTheReceiver(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.lead.patch(tm.endpointPath(), object{"ratePerMinute": 0}).ok()
		values := rapid.SampledFrom([]string{`1`, `1.0`, `2`, `"1"`, `"a\u0000"`, `null`, `[1]`, `{}`})
		conditions := rapid.SliceOfN(rapid.SampledFrom([]object{
			{"pointer": "/a", "op": "eq", "value": 1},
			{"pointer": "/b", "op": "ne", "value": "1"},
			{"pointer": "/a", "op": "exists"},
			{"anyOf": []object{
				{"pointer": "/a", "op": "glob", "value": "a?"},
				{"pointer": "/b", "op": "some", "where": []object{{"pointer": "", "op": "lt", "value": 2}}},
			}},
		}), 0, 2)
		rapid.Check(t, func(t *rapid.T) {
			tm.lead.patch(tm.automationPath(), object{"filters": tm.filters(object{"match": conditions.Draw(t, "match")})}).ok()
			id := w.unique("event")
			body := fmt.Sprintf(`{"type":"alert.fired","id":%q,"a":%s,"b":%s}`, id, values.Draw(t, "a"), values.Draw(t, "b"))
			tried := decode[manage.TrialResult](tm.tryOut(object{"automationId": tm.automation, "sample": body}).ok())
			w.do(w.signed("/webhooks/events/"+tm.endpoint, endpointSecret, body, time.Now())).is(http.StatusAccepted)

			recorded, err := w.store.LiveDecision(t.Context(), models.Ticket(tm.endpoint, id))
			if !tried.WouldFire {
				require.ErrorIs(t, err, store.ErrNotFound)
				return
			}
			require.NoError(t, err)
			require.Equal(t, *tried.Facts, recorded.Facts)
		})
	})
}

func TestBacktestReplaysTheLedger(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.run(models.StatusCompleted)
		second := tm.run(models.StatusCompleted)
		before := tm.member.get(tm.path + "/decisions").body

		unchanged := tm.replay(object{"automationId": tm.automation})
		require.Equal(t, map[models.Outcome]int{models.Started: 2}, unchanged.Outcomes)
		require.Empty(t, unchanged.Changes)

		// From the second decision on, the first run is history and still counts.
		since := tm.member.get(tm.path + "/decisions/" + second).text("createdAt")
		slower := tm.replay(object{"automation": tm.automationBody(object{"cooldownMinutes": 5}), "since": since})
		require.Equal(t, &tm.automation, slower.Replaces, "it has the same name")
		require.Equal(t, 1, slower.Decisions)
		require.Len(t, slower.Changes, 1)
		require.Equal(t, second, slower.Changes[0].DecisionID)
		require.Equal(t, models.SuppressedCooldown, slower.Changes[0].Would)

		added := tm.replay(object{"automation": tm.automationBody(object{"name": "another"}), "asNew": true})
		require.Nil(t, added.Replaces)
		require.Equal(t, map[models.Outcome]int{backtest.Shadowed: 2}, added.Outcomes)

		unseen := object{"filters": tm.filters(object{"match": []object{{"pointer": "/never", "op": "exists"}}})}
		require.Equal(t, map[models.Outcome]int{backtest.Unknown: 2}, tm.replay(object{"automationId": tm.automation, "automation": unseen}).Outcomes)

		require.Equal(t, before, tm.member.get(tm.path+"/decisions").body)
	})
}

func TestABacktestsDraftReplacesTheAutomationMostLikeIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		onDeploys := tm.filters(object{"eventTypes": []string{"deploy"}})
		deploys := tm.lead.create(tm.path+"/automations", tm.automationBody(object{"name": "deploys", "filters": onDeploys})).id()
		replaced := func(draft object) string { return *tm.replay(object{"automation": tm.automationBody(draft)}).Replaces }

		require.Equal(t, deploys, replaced(object{"name": "deploys"}))
		require.Equal(t, deploys, replaced(object{"name": "draft", "filters": onDeploys}))
		require.Equal(t, tm.automation, replaced(object{"name": "draft", "filters": tm.filters(object{"eventTypes": []string{"other"}})}))
	})
}

func TestBacktestReadsEveryPage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		rows := make([]models.Decision, 2*store.MaxLimit+1)
		now := models.Now()
		for i := range rows {
			id := w.unique("event")
			rows[i] = models.Decision{
				Row: models.NewRow(now), TeamID: tm.id, EndpointID: tm.endpoint, AutomationID: tm.automation, Action: models.ActionStart,
				EventID: id, TicketID: id, SubjectKey: id, ScopeKey: id, DueAt: &now, Facts: models.Facts{Type: "alert.fired"},
			}
		}
		_, err := w.store.InsertPending(t.Context(), rows)
		require.NoError(t, err)
		require.Equal(t, len(rows), tm.replay(object{"automationId": tm.automation}).Outcomes[models.Started])
	})
}
