package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/server"
	"sluice/models"
	"sluice/signature"
)

func TestHTTPStepRetriesUnderOneIdempotencyKey(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		target := newCallee(t, func(w http.ResponseWriter, c calleeCall) {
			switch c.n {
			case 1:
				w.Header().Set("Retry-After", "2")
				w.WriteHeader(http.StatusTooManyRequests)
			case 2:
				panic(http.ErrAbortHandler)
			}
		})
		d := a.launchTemplate(target.steps(`[{"name":"first","http":{"url":"SERVER"}},{"name":"second","http":{"url":"SERVER","method":"GET"}}]`), nil, nil)
		a.awaitStatus(d.ID, models.StatusCompleted)

		var seen []string
		calls := target.calls()
		for _, c := range calls {
			require.NotEmpty(t, c.Header.Get(models.DeliveryHeader))
			seen = append(seen, c.Method+" "+c.Header.Get("Idempotency-Key"))
		}
		first := "POST " + d.WorkflowID + ".first"
		require.Equal(t, []string{first, first, first, "GET " + d.WorkflowID + ".second"}, seen)
		// The usual first wait is a second at most, and a slow machine only makes this truer.
		require.Greater(t, calls[1].at.Sub(calls[0].at), 1500*time.Millisecond)
	})
}

func TestHTTPStepFailsTheRun(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const token = "canary-in-the-url"
		a.putTeamSecret("TOKEN", token)
		for says, tc := range map[string]struct {
			limits string
			answer func(http.ResponseWriter, calleeCall)
			calls  int
		}{
			"answered 404 Not Found": {calls: 1, answer: func(w http.ResponseWriter, c calleeCall) { http.Error(w, c.RequestURI, http.StatusNotFound) }},
			"redirects are not followed": {calls: 1, answer: func(w http.ResponseWriter, c calleeCall) {
				http.Redirect(w, c.Request, c.RequestURI+"/elsewhere", http.StatusTemporaryRedirect)
			}},
			"answered 503": {limits: `,"maxAttempts":2`, calls: 2, answer: func(w http.ResponseWriter, _ calleeCall) { w.WriteHeader(http.StatusServiceUnavailable) }},
			"no answer within 1s": {limits: `,"maxAttempts":1,"timeoutSeconds":1`, calls: 1, answer: func(_ http.ResponseWriter, c calleeCall) {
				<-c.Context().Done()
			}},
			"was not HTTP": {limits: `,"maxAttempts":1`, calls: 1, answer: func(w http.ResponseWriter, c calleeCall) {
				if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
					_, _ = io.WriteString(conn, c.RequestURI+"\r\n\r\n")
					_ = conn.Close()
				}
			}},
		} {
			target := newCallee(t, tc.answer)
			d := a.launchTemplate(target.steps(`[{"name":"call","http":{"url":"SERVER/${secrets.TOKEN}"`+tc.limits+`}},{"name":"never","http":{"url":"SERVER"}}]`), nil, nil)
			require.Contains(t, a.whyRunFailed(d), says)
			require.Len(t, target.calls(), tc.calls, says)
			a.requireUnrecorded(d, token)
		}
	})
}

func TestHTTPStepSignsItsCall(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const key = "a-signing-key-of-the-team"
		target := newCallee(t, nil)
		template := target.steps(`[{"name":"call","http":{"url":"SERVER","signWith":"KEY","json":{"id":"${event.id}"}}}]`)
		require.Contains(t, a.whyRunFailed(a.launchTemplate(template, nil, nil)), "the team has no secret named KEY")

		a.putTeamSecret("KEY", key)
		a.awaitStatus(a.launchTemplate(template, nil, nil).ID, models.StatusCompleted)
		require.Len(t, target.calls(), 1)
		got := target.calls()[0]
		verifier, err := signature.New(signature.Config{Scheme: signature.AutoSweV1})
		require.NoError(t, err)
		require.NoError(t, verifier.Verify(got.Header, []byte(got.body), got.at, key))
		require.JSONEq(t, `{"id":"a-1"}`, got.body)
	})
}

func TestHTTPStepReachesLoopbackOnlyWhenAllowed(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		target := newCallee(t, nil)
		template := target.steps(`[{"name":"call","http":{"url":"SERVER"}}]`)
		const refused = "127.0.0.1 is not a public address"
		require.Contains(t, a.whyRunFailed(a.launchTemplate(template, nil, nil)), refused)

		a.patch(a.team(""), object{"egressAllow": []string{"127.0.0.0/8"}})
		a.awaitStatus(a.launchTemplate(template, nil, nil).ID, models.StatusCompleted)

		a.teamID = a.newTeam("Other", a.orgID)
		require.Contains(t, a.whyRunFailed(a.launchTemplate(template, nil, nil)), refused)
		require.Len(t, target.calls(), 1)
	}, func(cfg *server.Config) { cfg.EgressAllow = nil })
}

func TestMappedValueReachesAServerAsTheSameText(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const text = "a \"quote\", ${secrets.KEY}\r\nX-Evil: ../é?&admin=1#"
		a.putTeamSecret("KEY", "not-for-senders")
		target := newCallee(t, nil)
		d := a.launchTemplate(target.steps(`[{"name":"call","http":{
			"url": "SERVER/notes/${inputs.msg}?q=${inputs.msg}",
			"headers": {"X-Note": "${inputs.msg}", "X-Key": "${secrets.KEY}"},
			"json": {"whole": "${inputs.msg}", "inside": "<${inputs.msg}>", "page": "${run.url}", "n": "${inputs.n}"}}}]`),
			nil, object{"msg": text, "n": json.Number("12345678901234567890.10")})
		a.awaitStatus(d.ID, models.StatusCompleted)

		got := target.calls()[0]
		require.Equal(t, "/notes/"+text, got.URL.Path)
		require.Equal(t, 2, strings.Count(got.URL.EscapedPath(), "/"))
		require.EqualValues(t, map[string][]string{"q": {text}}, got.URL.Query())
		require.Equal(t, strings.Replace(text, "\r\n", "%0D%0A", 1), got.Header.Get("X-Note"))
		var body struct {
			Whole, Inside, Page string
			N                   json.RawMessage
		}
		require.NoError(t, json.Unmarshal([]byte(got.body), &body))
		require.Equal(t, []string{text, "<" + text + ">", a.url + models.DecisionPath(a.teamID, d.ID), "12345678901234567890.10"},
			[]string{body.Whole, body.Inside, body.Page, string(body.N)})
	})
}

func TestOnlyWhatLaterStepsNameIsKept(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const token, unnamed = "canary-token", "canary-unnamed"
		a.putTeamSecret("TOKEN", token)
		target := newCallee(t, func(w http.ResponseWriter, _ calleeCall) {
			// The second call is not sent the token, and gets it back all the same.
			fmt.Fprintf(w, `{"issue":{"id":9007199254740993,"tags":["a"]},"echo":"Bearer %s","other":%q}`, token, unnamed)
		})
		d := a.launchTemplate(target.steps(`[
			{"name":"open","http":{"url":"SERVER","headers":{"Authorization":"Bearer ${secrets.TOKEN}"}}},
			{"name":"look","http":{"url":"SERVER"}},
			{"name":"pause","wait":{"seconds":1}},
			{"name":"note","http":{"url":"SERVER/issues/${steps.open/issue/id}","json":["${steps.open/issue/tags}","${steps.open/echo}","${steps.look/echo}"]}}]`), nil, nil)
		a.awaitStatus(d.ID, models.StatusCompleted)

		got := target.calls()[2]
		require.Equal(t, "/issues/9007199254740993", got.URL.Path)
		require.JSONEq(t, `[["a"],"Bearer [redacted]","Bearer [redacted]"]`, got.body)
		a.requireUnrecorded(d, token, unnamed)
	})
}

func TestRepositoryCredentialInSteps(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		const credential = "canary-repository-credential"
		target := newCallee(t, nil)
		guest := a.newTeam("Guest", a.orgID)
		onRepository := object{"targetConnectionId": a.create(a.team("/connections"), object{
			"name": "app", "url": "https://git.example.com/app", "defaultBranch": "main",
			"apiUrl": target.URL + "/api", "credential": credential, "sharedWithTeamIds": []string{guest},
		})}
		towards := func(url string) object {
			return target.steps(`[{"name":"call","http":{"url":"` + url + `","headers":{"Authorization":"${repository.credential}"}}}]`)
		}
		proper := towards("${repository.apiUrl}/${repository.name}")

		owned := a.awaitStatus(a.launchTemplate(proper, onRepository, nil).ID, models.StatusCompleted)
		require.Contains(t, a.whyRunFailed(a.launchTemplate(towards("SERVER/api-other"), onRepository, nil)), "only sent to the repository's apiUrl")
		require.Contains(t, a.whyRunFailed(a.launchTemplate(proper, nil, nil)), "names no repository")

		a.teamID = guest
		require.Contains(t, a.whyRunFailed(a.launchTemplate(proper, onRepository, nil)), "only for global templates")
		a.awaitStatus(a.launchTemplate(with(proper, object{"teamId": nil}), onRepository, nil).ID, models.StatusCompleted)

		require.Len(t, target.calls(), 2)
		for _, got := range target.calls() {
			require.Equal(t, "/api/app "+credential, got.URL.Path+" "+got.Header.Get("Authorization"))
		}
		a.requireUnrecorded(owned, credential)
	})
}

func TestUnsafeTemplateIsRefusedAtSave(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		template := stepsKind(`[{"name":"call","http":{"url":"https://${event.subject}/"}}]`)
		refusal := a.refusal(http.MethodPost, "/templates", with(template, object{"name": "Unsafe", "teamId": a.teamID}))
		require.Contains(t, refusal.Fields["steps[0].http.url"], "scheme, host or port")
	})
}
