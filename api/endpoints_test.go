package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"sluice/internal/manage"
	"sluice/internal/presets"
	"sluice/models"
)

func TestANewEndpointStartsFromItsPresetOrTheDefaults(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		for _, c := range []struct {
			sent object
			want string
		}{
			{object{}, `{"preset": "", "enabled": true, "scheme": "autoswe-v1", "typePointer": "/type", "idPointer": "/id", "subjectPointer": "/subject",
				"scopePointer": null, "successStatus": 202, "maxBodyBytes": 131072, "ratePerMinute": null, "answerWithinMs": 4000, "whileRunning": "suppress"}`},
			{object{"idPointer": nil}, `{"typePointer": "/type", "idPointer": null}`},
			{object{"typePointer": "/kind"}, `{"typePointer": "/kind", "idPointer": null, "subjectPointer": null}`},
			{object{"format": "cloudevents"}, `{"preset": "", "idPointer": "/id", "scopePointer": "/source", "timePointer": "/time"}`},
			{
				object{"preset": "hmac-sha256", "idPointer": []string{"/a", "/b"}},
				`{"preset": "hmac-sha256", "signatureHeader": "X-Hub-Signature-256", "typePointer": "/action", "idPointer": ["/a", "/b"]}`,
			},
		} {
			made := tm.lead.create(tm.path+"/event-endpoints", with(c.sent, object{"name": "e"})).has(c.want)
			tm.member.get(tm.path + "/event-endpoints/" + made.id()).has(c.want)
			require.Equal(t, "https://sluice.example.com/api/v1/webhooks/events/"+made.id(), made.text("url"))
		}

		first := tm.member.get("/presets?limit=3")
		require.Equal(t, []string{"autoswe", "cloudevents", "hmac-sha256"}, first.column("name"))
		tm.lead.create(tm.path+"/event-endpoints", decode[manage.List[presets.Preset]](first).Items[0].Endpoint).has(`{"name": "autoswe"}`)
		require.Len(t, tm.member.get("/presets?cursor="+first.text("nextCursor")).column("name"), len(presets.All())-3)
		for _, preset := range presets.All() {
			id := tm.lead.create(tm.path+"/event-endpoints", object{"name": "e", "preset": preset.Name}).id()
			got := decode[manage.Endpoint](tm.lead.patch(tm.path+"/event-endpoints/"+id, object{"name": preset.Name}).ok())
			if preset.Endpoint.Name = preset.Name; preset.Endpoint.Hook != nil {
				preset.Endpoint.Hook.HookID = got.Hook.HookID
			}
			require.Equal(t, preset.Endpoint, got.EndpointSpec)
		}

		tm.lead.patch(tm.endpointPath(), object{"preset": "hmac-sha256", "idPointer": "/n"}).ok().
			has(`{"name": "alerts", "scheme": "hmac-sha256", "typePointer": "/action", "idPointer": "/n"}`)
		tm.lead.patch(tm.endpointPath(), object{"preset": "hmac-sha256"}).ok().has(`{"idPointer": "/n"}`)
	})
}

func TestAnEndpointIsCheckedAtSave(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		for _, c := range []struct {
			sent           object
			field, problem string
		}{
			{object{"preset": "none"}, "preset", "presets"},
			{object{"scheme": "hmac-sha256"}, "signatureHeader", "required"},
			{object{"scheme": "shared-secret-header"}, "signatureHeader", "required"},
			{object{"typePointer": "type"}, "typePointer", "/"},
			{object{"typePointer": nil}, "typePointer", "required"},
			{object{"idPointer": "header:X-Id"}, "idPointer", ""},
			{object{"typePointer": "header:X-Event"}, "scopePointer", "required"},
			{object{"typePointer": "/type", "splitPointer": "/items", "idPointer": "/id"}, "idPointer", "item"},
			{object{"successStatus": 204}, "successStatus", "one of"},
			{object{"maxBodyBytes": models.MaxBodyBytes + 1}, "maxBodyBytes", "<="},
			{object{"hook": object{"flowName": "f"}, "maxBodyBytes": models.MaxHookBodyBytes + 1}, "maxBodyBytes", "hook"},
			{object{"hook": object{"flowName": "a\nb"}}, "hook.flowName", "control"},
			{object{"hook": object{}}, "hook.flowName", "required"},
			{object{"secret": ""}, "secret", "16 to 512"},
			{object{"secret": strings.Repeat("x", 513)}, "secret", "16 to 512"},
			{object{"secret": endpointSecret + "\n"}, "secret", "white space"},
			{object{"id": "7"}, "id", "UUID"},
		} {
			got := tm.lead.post(tm.path+"/event-endpoints", with(c.sent, object{"name": "e"}))
			require.Contains(t, got.invalid(c.field), c.problem)
			require.NotContains(t, got.body, endpointSecret)
		}
		require.Len(t, tm.lead.get(tm.path+"/event-endpoints").column("id"), 1)

		require.Contains(t, tm.lead.patch(tm.endpointPath(), object{"secret": endpointSecret}).invalid("secret"), "rotating")
		tm.lead.post(tm.endpointPath()+"/secret/rotate", object{"secret": "this is not base64!"}).ok()
		require.Contains(t, tm.lead.patch(tm.endpointPath(), object{"scheme": "standard-webhooks"}).invalid("scheme"), "rotate")

		tm.lead.patch(tm.endpointPath(), object{"scheme": "shared-secret-header", "signatureHeader": "X-Token"}).ok()
		tm.lead.patch(tm.automationPath(), object{"scopePointer": "header:X-Project"}).ok()
		require.Contains(t, tm.lead.patch(tm.endpointPath(), object{"scheme": "autoswe-v1"}).invalid("scheme"), "on alert")
	})
}

func TestASecretIsShownOnceAndRotationKeepsOnePrevious(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		rotate := tm.endpointPath() + "/secret/rotate"
		tm.member.get(tm.endpointPath()).has(`{"secretLast4": "7391", "previousSecretUntil": null}`)

		second := tm.lead.post(rotate, nil).ok().text("secret")
		require.NotContains(t, tm.lead.get(tm.path+"/event-endpoints").body, second)
		tm.member.get(tm.endpointPath()).has(`{"secretLast4": "` + second[len(second)-4:] + `"}`)
		tm.send(second).is(http.StatusAccepted)
		tm.send(endpointSecret).is(http.StatusAccepted)

		const third = "a secret that the sender made"
		require.NotContains(t, decode[object](tm.lead.post(rotate, object{"secret": third}).ok()), "secret")
		tm.send(third).is(http.StatusAccepted)
		tm.send(second).is(http.StatusAccepted)
		tm.send(endpointSecret).fails(http.StatusUnauthorized, models.CodeSignatureInvalid)
		until := decode[manage.Endpoint](tm.member.get(tm.endpointPath())).PreviousUntil
		require.WithinRange(t, *until, w.started.Add(24*time.Hour), time.Now().Add(24*time.Hour))
	})
}

func TestAChangeHoldsFromTheNextCall(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		tm := w.newTeam()
		tm.send(endpointSecret).is(http.StatusAccepted)
		w.admin.put(tm.path+settingPath, object{}).invalid("value")
		w.admin.put(tm.path+settingPath, object{"value": nil}).ok().has(`{"value": null, "effective": false}`)
		tm.send(endpointSecret).fails(http.StatusConflict, models.CodeInboundDisabled)
		w.admin.put("/organizations/"+tm.org+settingPath, object{"value": true}).ok()
		tm.send(endpointSecret).is(http.StatusAccepted)
		tm.member.get(tm.path).has(`{"inboundEventsEnabled": null, "inboundEventsOn": true, "role": "MEMBER"}`)
		w.admin.put(tm.path+settingPath, object{"value": false}).ok()
		tm.send(endpointSecret).fails(http.StatusConflict, models.CodeInboundDisabled)
		w.admin.patch(tm.path, object{"active": false}).ok()
		tm.send(endpointSecret).fails(http.StatusConflict, models.CodeTeamInactive)
		tm.lead.patch(tm.endpointPath(), object{"enabled": false}).ok()
		tm.send(endpointSecret).fails(http.StatusConflict, models.CodeEndpointDisabled)

		tm.lead.delete(tm.endpointPath()).fails(http.StatusConflict, models.CodeEndpointInUse)
		tm.lead.delete(tm.automationPath()).is(http.StatusNoContent)
		tm.lead.delete(tm.endpointPath()).is(http.StatusNoContent)
		tm.send(endpointSecret).fails(http.StatusNotFound, models.CodeEndpointNotFound)
	})
}

func TestAnEndpointIDCanBeKeptButNotTaken(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, other := w.newTeam(), w.newTeam()
		id := uuid.NewString()
		require.Equal(t, id, tm.lead.create(tm.path+"/event-endpoints", object{"name": "e", "id": strings.ToUpper(id)}).id())

		again := object{"name": "e", "id": tm.endpoint}
		other.lead.post(other.path+"/event-endpoints", again).fails(http.StatusConflict, models.CodeConflict)
		tm.decided("kept", models.SuppressedCooldown)
		tm.lead.delete(tm.automationPath()).is(http.StatusNoContent)
		tm.lead.delete(tm.endpointPath()).is(http.StatusNoContent)
		other.lead.post(other.path+"/event-endpoints", again).is(http.StatusConflict)
		tm.lead.create(tm.path+"/event-endpoints", again)
	})
}

func TestAHookIsGeneratedKeptAndUnique(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm, other := w.newTeam(), w.newTeam()
		flow := object{"hook": object{"flowName": "deploy"}}
		hook := decode[manage.Endpoint](tm.lead.patch(tm.endpointPath(), flow).ok()).Hook
		require.NotEmpty(t, hook.HookID)
		require.Equal(t, hook, decode[manage.Endpoint](tm.lead.patch(tm.endpointPath(), flow).ok()).Hook)

		other.lead.patch(other.endpointPath(), flow).ok()
		other.lead.patch(other.endpointPath(), object{"hook": hook}).fails(http.StatusConflict, models.CodeConflict)
		require.Empty(t, tm.lead.patch(tm.endpointPath(), object{"hook": nil}).ok().text("hookUrl"))
		other.lead.patch(other.endpointPath(), object{"hook": hook}).ok()
	})
}

func TestActivitySaysWhyCallsWereRefusedOrIgnored(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		tm := w.newTeam()
		tm.send(endpointSecret)
		tm.send(endpointSecret)
		tm.send("not the endpoint's secret")

		until := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
		counts := map[string]int64{}
		for _, c := range decode[manage.List[models.ActivityCount]](tm.member.get(tm.endpointPath() + "/activity?until=" + until).ok()).Items {
			counts[string(c.Kind)+" "+c.Label] += c.Count
		}
		require.Equal(t, map[string]int64{"answer ignored": 2, "ignored noise": 2, "answer SIGNATURE_INVALID": 1, "refusal mismatch": 1}, counts)
		tm.member.get(tm.endpointPath() + "/activity?until=2020-01-01T00:00:00Z").ok().has(`{"items": []}`)
		tm.member.get(tm.endpointPath() + "/activity?since=2020-01-01T00:00:00Z").invalid("since")
	})
}
