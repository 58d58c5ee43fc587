package presets_test

import (
	"encoding/json"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/presets"
	"sluice/models"
	"sluice/signature"
)

func find(t *testing.T, name string) presets.Preset {
	t.Helper()
	p, ok := presets.Find(name)
	require.True(t, ok, name)
	return p
}

func header(values map[string]string) http.Header {
	h := http.Header{}
	for name, value := range values {
		h.Set(name, value)
	}
	return h
}

func TestEveryPresetIsComplete(t *testing.T) {
	t.Parallel()
	for _, p := range presets.All() {
		require.Equal(t, p, find(t, p.Name), "two presets are named %s", p.Name)
		require.Equal(t, p.Name, p.Endpoint.Preset)
		require.NotEmpty(t, p.Title, p.Name)
		require.NotEmpty(t, p.Setup, p.Name)
		require.NotEmpty(t, p.Notes, p.Name)
		require.Contains(t, []presets.Checked{presets.RunAgainstSender, presets.PublishedVector, presets.DocsOnly}, p.Checked, p.Name)
	}
	_, ok := presets.Find("GitHub")
	require.False(t, ok)
}

func TestAPresetKeepsTheDefaultsItDoesNotSet(t *testing.T) {
	t.Parallel()
	want := models.DefaultEndpoint()
	want.Preset = "autoswe"
	want.TypePointer, want.IDPointer, want.SubjectPointer = models.Pointers{"/type"}, models.Pointers{"/id"}, models.Pointers{"/subject"}
	require.Equal(t, want, find(t, "autoswe").Endpoint)
	require.Zero(t, find(t, "sentry").Endpoint.AnswerWithinMs, "a preset's zero beats the default")
}

func TestACallerCannotChangeAPresetForOthers(t *testing.T) {
	t.Parallel()
	before, err := json.Marshal(presets.All())
	require.NoError(t, err)

	for _, p := range append(presets.All(), find(t, "alertmanager")) {
		p.Setup[0], p.Endpoint.TypePointer[0], p.Sample.Headers["Content-Type"] = "changed", "changed", "changed"
		if p.Endpoint.RatePerMinute != nil {
			*p.Endpoint.RatePerMinute = 1
		}
	}
	after, err := json.Marshal(presets.All())
	require.NoError(t, err)
	require.JSONEq(t, string(before), string(after))
}

func TestNoSenderLosesOrdinaryTraffic(t *testing.T) {
	t.Parallel()
	timeouts := map[string]time.Duration{
		"sentry": time.Second, "slack": 3 * time.Second, "harbor": 3 * time.Second,
		"gitea": 5 * time.Second, "linear": 5 * time.Second, "pagerduty": 5 * time.Second, "shopify": 5 * time.Second,
		"github": 10 * time.Second, "bitbucket": 10 * time.Second, "circleci": 10 * time.Second,
	}
	for name, timeout := range timeouts {
		// A failed start is answered up to a second late. With 0, no start is waited for.
		if wait := time.Duration(find(t, name).Endpoint.AnswerWithinMs) * time.Millisecond; wait > 0 {
			require.Less(t, wait+time.Second, timeout, name)
		}
	}
	for _, p := range presets.All() {
		if p.Name == "autoswe" || p.Name == "cloudevents" || p.Name == "hmac-sha256" {
			continue // These describe a format, not a sender.
		}
		require.True(t, p.Endpoint.WhileRunning.Waits(), p.Name)
		require.NotNil(t, p.Endpoint.RatePerMinute, p.Name)
	}
}

func TestPresetsThatClaimAVectorVerifyOne(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../signature/testdata/vectors.json")
	require.NoError(t, err)
	var vectors []struct {
		Sender, Secret, Body string
		Headers              map[string]string
		Now                  int64
	}
	require.NoError(t, json.Unmarshal(data, &vectors))

	presetsOf := map[string][]string{"svix": {"standard-webhooks"}, "github": {"github", "hmac-sha256"}}
	verified := map[string]bool{}
	for _, vec := range vectors {
		names, ok := presetsOf[vec.Sender]
		if !ok {
			names = []string{vec.Sender}
		}
		for _, name := range names {
			v, err := signature.New(find(t, name).Endpoint.Config)
			require.NoError(t, err)
			require.NoError(t, v.Verify(header(vec.Headers), []byte(vec.Body), time.Unix(vec.Now, 0), vec.Secret), name)
			verified[name] = true
		}
	}
	for _, p := range presets.All() {
		require.Equal(t, p.Checked == presets.PublishedVector, verified[p.Name], p.Name)
	}
}
