package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// browser is a headless Chromium on an app's dashboard. The test fails on any console error or policy violation.
type browser struct {
	a   *app
	ctx context.Context
}

func chromiumPath(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const problem = "Chromium is not installed (apt install chromium), so the dashboard is not tested in a browser"
	require.NotEqual(t, "true", os.Getenv("CI"), problem)
	fmt.Fprintln(os.Stderr, "SKIPPED", t.Name()+":", problem)
	t.Skip(problem)
	return ""
}

// signIn opens a browser as the admin. chromedp's defaults turn background networking off, and the sandbox for root only.
func signIn(a *app) *browser {
	t := a.t
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromiumPath(t)), chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1280, 900))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	// It would log each event that is newer than its copy of the protocol.
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))

	var mu sync.Mutex
	var complaints []string
	chromedp.ListenTarget(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		if complaint := complaintIn(event); complaint != "" {
			complaints = append(complaints, complaint)
		}
	})
	t.Cleanup(func() {
		closeTab()
		release()
		mu.Lock()
		defer mu.Unlock()
		require.Empty(t, complaints)
	})
	require.NoError(t, chromedp.Run(ctx))

	b := &browser{a, ctx}
	b.open("/")
	b.fill("email", adminEmail)
	b.fill("password", adminPassword)
	b.press("Sign in")
	b.await("nav", "API tokens")
	return b
}

func complaintIn(event any) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		return e.ExceptionDetails.Error()
	case *runtime.EventConsoleAPICalled:
		return "console." + e.Type.String()
	case *log.EventEntryAdded:
		if e.Entry.Level == log.LevelError || e.Entry.Level == log.LevelWarning {
			return e.Entry.Text + " " + e.Entry.URL
		}
	}
	return ""
}

func (b *browser) run(actions ...chromedp.Action) error {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, actions...)
}

func (b *browser) open(path string) {
	b.a.t.Helper()
	require.NoError(b.a.t, b.run(chromedp.Navigate(b.a.url+path)))
}

// until calls a function in the loaded page until it returns text. A page that is being replaced answers with an error.
func (b *browser) until(function string, args ...string) (result string) {
	b.a.t.Helper()
	list, err := json.Marshal(args)
	require.NoError(b.a.t, err)
	script := fmt.Sprintf(`document.readyState === "complete" && !document.querySelector("[aria-busy]") && (%s)(...%s) || ""`, function, list)
	defer func() {
		if result == "" {
			var page string
			_ = b.run(chromedp.Evaluate("document.body.innerText", &page))
			b.a.t.Log("the page says:\n" + page)
		}
	}()
	eventually(b.a.t, strings.Join(args, " / "), func() bool { return b.run(chromedp.Evaluate(script, &result)) == nil && result != "" })
	return result
}

// await returns the text of the first element that matches the selector and holds the words.
func (b *browser) await(selector, words string) string {
	b.a.t.Helper()
	return b.until(`(selector, words) => [...document.querySelectorAll(selector)].find((e) => e.innerText.includes(words))?.innerText.trim()`, selector, words)
}

// press clicks the visible link or button that is labelled so, in the dialog while that is open.
func (b *browser) press(label string) {
	b.a.t.Helper()
	b.until(`(label) => {
		const within = document.querySelector("dialog[open]") ?? document.querySelector("main");
		const target = [...within.querySelectorAll("a, button")].find((e) => e.checkVisibility() && e.innerText?.split("\n").includes(label));
		return target && (target.focus(), target.click(), "pressed");
	}`, label)
}

// fill sets a control, and tells the page as typing would.
func (b *browser) fill(name, value string) {
	b.a.t.Helper()
	b.until(`(name, value) => {
		const control = document.getElementById("f-" + name);
		return control && (control.value = value, control.dispatchEvent(new Event("change", {bubbles: true})), "filled");
	}`, name, value)
}
