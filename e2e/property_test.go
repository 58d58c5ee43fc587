package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/models"
)

// Each case here costs real workflows, so there are few, drawn from fixed seeds and not shrunk.

var (
	someValue   = rapid.SampledFrom([]any{"a", "ab", "3", 3, 4.5, true, nil, []any{"a", 3}, object{}, strings.Repeat("a", 4001)})
	somePointer = rapid.SampledFrom([]string{"/x", "/y"})
	someLeaf    = rapid.Custom(func(t *rapid.T) object {
		return with(object{"pointer": somePointer.Draw(t, "pointer")}, rapid.SampledFrom([]object{
			{"op": "eq", "value": 3},
			{"op": "ne", "value": "a"},
			{"op": "in", "value": []any{"3", true, "a"}},
			{"op": "glob", "value": "a*"},
			{"op": "regex", "value": "^a+$"},
			{"op": "exists"},
			{"op": "exists", "value": false},
			{"op": "gte", "value": 3},
			{"op": "some", "where": []object{{"pointer": "", "op": "eq", "value": 3}}},
		}).Draw(t, "test"))
	})
	someCondition = rapid.OneOf(someLeaf, rapid.Map(rapid.SliceOfN(someLeaf, 2, 3), func(leaves []object) object { return object{"anyOf": leaves} }))
	someFilters   = rapid.Custom(func(t *rapid.T) object {
		return object{
			"eventTypes": rapid.SampledFrom([][]string{{"*"}, {"a.*"}, {"*", "!*.b"}}).Draw(t, "types"),
			"match":      rapid.SliceOfN(someCondition, 1, 2).Draw(t, "match"),
		}
	})
	someEvent = rapid.Custom(func(t *rapid.T) object {
		return object{"type": rapid.SampledFrom([]string{"a.a", "a.b", "b"}).Draw(t, "type"), "x": someValue.Draw(t, "x"), "y": someValue.Draw(t, "y")}
	})
)

func TestTesterReceiverAndDecideAgainAgree(t *testing.T) {
	eachApp(t, func(t *testing.T, a *app) {
		// One open run holds the only scope, so every selected event is suppressed and can be decided again.
		d := a.starting(quickWorkflow, nil, nil)
		id := d.decide(pushEvent(0), models.Started).AutomationID
		filter := func(f object) {
			a.patch(a.team("/automations/"+id), object{"filters": with(object{"endpointId": d.ID, "eventTypes": []string{"*"}}, f)})
		}
		// This holds for every event, and has the whole of what any generated filter reads recorded.
		recordAll := []object{}
		for _, pointer := range []string{"/x", "/y"} {
			recordAll = append(recordAll, object{"anyOf": []object{
				{"pointer": pointer, "op": "exists"},
				{"pointer": pointer, "op": "exists", "value": false},
				{"pointer": pointer, "op": "eq", "value": "a"},
				{"pointer": pointer, "op": "some", "where": []object{{"pointer": "", "op": "eq", "value": 3}}},
			}})
		}

		fired := map[bool]int{}
		for seed := 1; seed <= 40; seed++ {
			filters, event := someFilters.Example(seed), with(someEvent.Example(1000+seed), object{"scope": "acme/shop"})
			what := fmt.Sprintf("seed %d: %s on %.200s", seed, asJSON(t, filters), asJSON(t, event))
			filter(object{"match": recordAll})
			earlier := d.decide(with(event, object{"id": fmt.Sprint("earlier-", seed)}), models.SuppressedInFlight)

			filter(filters)
			event["id"] = strconv.Itoa(seed)
			trial := call[manage.TrialResult](a, http.MethodPost, a.team("/automations/test"), object{"automationId": id, "sample": asJSON(t, event)})
			require.Equal(t, trial.WouldFire, !d.post(event).Ignored, what)
			_, err := client.Call[models.Decision](t.Context(), a.admin, http.MethodPost, a.decisionPath(earlier, "/retry"), nil)
			if fired[trial.WouldFire]++; trial.WouldFire {
				require.NoError(t, err, what)
				require.Equal(t, *trial.Facts, a.decisions("eventId=" + strconv.Itoa(seed))[0].Facts, what)
			} else {
				require.ErrorContains(t, err, *trial.Mismatch, what)
			}
		}
		require.Len(t, fired, 2, "the cases include both verdicts")
	})
}

// interleaving drives one automation with random events, redeliveries, endings and retries.
type interleaving struct {
	door
	random *rand.Rand
	sent   []object
	// told holds the decisions whose runs have been told to finish.
	told map[string]bool
}

func (w *interleaving) step() {
	pick := func(keep func(models.Decision) bool) (models.Decision, bool) {
		rows := slices.DeleteFunc(w.rows(), func(d models.Decision) bool { return !keep(d) })
		if len(rows) == 0 {
			return models.Decision{}, false
		}
		return rows[w.random.IntN(len(rows))], true
	}
	switch n := w.random.IntN(10); {
	case n < 5 || len(w.sent) == 0:
		w.sent = append(w.sent, object{"type": "t", "id": len(w.sent), "subject": w.random.IntN(12), "scope": w.random.IntN(3)})
		w.post(w.sent[len(w.sent)-1])
	case n < 6:
		w.post(w.sent[w.random.IntN(len(w.sent))])
	case n < 8:
		w.endRuns(1)
	default:
		if d, ok := pick(func(d models.Decision) bool { return d.Outcome.Retryable() && d.RetriedAt == nil }); ok {
			w.a.retry(d)
		}
	}
}

// endRuns ends up to n open runs, and counts the rows that were not finished.
func (w *interleaving) endRuns(n int) (left int) {
	for _, d := range w.rows() {
		if unfinished(d) {
			left++
		}
		if n > 0 && d.Outcome == models.Started && d.InFlight() && !w.told[d.ID] {
			n--
			// A replacement may have ended it since the list was read.
			err := w.a.temporal.SignalWorkflow(w.a.t.Context(), d.WorkflowID, "", finishSignal, "")
			w.told[d.ID] = err == nil
		}
	}
	return left
}

func TestInterleavingsOverrunNoGuardAndLeaveNothingStuck(t *testing.T) {
	const steps, atOnce, perDay = 40, 2, 9
	eachApp(t, func(t *testing.T, a *app) {
		startTeamWorker(t, a.temporal)
		runs := 0
		for seed, mode := range []string{"suppress", "allow", "queue", "latest", "replace"} {
			// Nothing waits for an outcome, so each step races the decisions before it.
			d := a.starting(holdWorkflow, object{"answerWithinMs": 0}, object{"whileRunning": mode, "maxConcurrentRuns": atOnce, "maxRunsPerDay": perDay})
			w := &interleaving{door: d, told: map[string]bool{}, random: rand.New(rand.NewPCG(uint64(seed), 1))}
			for range steps {
				w.step()
			}
			for left := w.endRuns(0); left > 0; left = w.endRuns(0) {
				eventually(t, "another row to be finished under "+mode, func() bool { return w.endRuns(atOnce) < left })
			}

			live := slices.DeleteFunc(d.rows(), func(d models.Decision) bool { return d.RetriedAt != nil })
			require.Len(t, live, len(w.sent), "each event has one live decision")
			spans := a.spans(live)
			require.NotEmpty(t, spans, mode)
			require.LessOrEqual(t, len(spans), perDay, mode)
			require.LessOrEqual(t, mostAtOnce(spans), atOnce, mode)
			subjects, scopes := map[any]bool{}, map[any][]span{}
			for _, s := range spans {
				i, err := strconv.Atoi(s.event)
				require.NoError(t, err)
				subject, scope := w.sent[i]["subject"], w.sent[i]["scope"]
				require.False(t, subjects[subject], "%s: subject %v ran twice", mode, subject)
				subjects[subject], scopes[scope] = true, append(scopes[scope], s)
				require.True(t, mode == "allow" || mostAtOnce(scopes[scope]) == 1, "%s: scope %v overlaps", mode, scope)
			}
			runs += len(spans)
		}
		a.requireRuns(runs)
	})
}
