package web_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"sverka/web"
)

// browser is a headless Chromium that is driven by the keyboard alone. Any script error or breach of the CSP fails the test.
type browser struct {
	t    *testing.T
	ctx  context.Context
	base string
	axe  string
}

func openBrowser(t *testing.T, s *sample) *browser {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("SVERKA_TEST_CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or set SVERKA_TEST_CHROMIUM")
	axe, err := os.ReadFile(os.Getenv("SVERKA_TEST_AXE"))
	require.NoError(t, err, "set SVERKA_TEST_AXE to the path of axe.min.js, as make test does")

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1360, 900), chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)

	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			isRefusedForm := strings.Contains(message.Text, "status of 409")
			if message.Type == chromedp.ConsoleError && !isRefusedForm || message.IsException() {
				t.Errorf("%s: %s", message.URL, message)
			}
		}
	})
	t.Cleanup(func() { stop(); listening.Wait() })

	b := &browser{t: t, ctx: ctx, base: s.URL + web.Root, axe: string(axe)}
	b.do(chromedp.EmulateViewport(1360, 900))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, script)
	return result
}

// until waits for a condition to hold on a loaded page. A page that is being replaced cannot answer, so errors mean "not yet".
func (b *browser) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && !!(`+condition+`)`)); holds {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\n%s", condition, evaluate[string](b, `location.href + "\n" + document.body.innerText`))
		}
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

func (b *browser) sees(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
}

// tabTo presses Tab until the focus is on a control that matches the selector and shows the text.
func (b *browser) tabTo(selector, text string) {
	b.t.Helper()
	reached := fmt.Sprintf(`document.activeElement.matches(%q) && document.activeElement.textContent.includes(%q)`, selector, text)
	for presses := 0; !evaluate[bool](b, reached); presses++ {
		require.Less(b.t, presses, 200, "Tab never reaches %s %q", selector, text)
		b.do(chromedp.KeyEvent(kb.Tab))
	}
}

func (b *browser) press(selector, text, keys string) {
	b.t.Helper()
	b.tabTo(selector, text)
	b.do(chromedp.KeyEvent(keys))
}

func (b *browser) fill(name, text string) {
	b.t.Helper()
	b.press(fmt.Sprintf("[name=%s]", name), "", text)
}

// follow presses Enter on a link or a button, and waits for the next page.
func (b *browser) follow(selector, text string) {
	b.t.Helper()
	b.tabTo(selector, text)
	b.leave(chromedp.KeyEvent(kb.Enter))
}

func (b *browser) back() { b.leave(chromedp.Evaluate[chromedp.Void](`history.back()`)) }

func (b *browser) leave(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	evaluate[bool](b, `window.left = true; addEventListener("pageshow", () => window.left = false); true`)
	b.do(step)
	b.until(`!window.left`)
}

func (b *browser) signIn(name string) {
	b.t.Helper()
	b.fill("name", name)
	b.fill("password", password)
	b.follow("button", "Sign in")
}

func (b *browser) choose(preference string) {
	b.t.Helper()
	b.press(".visitor summary", "", kb.Enter)
	b.follow("button[value="+preference+"]", "")
}

// check fails on a serious or critical finding of axe-core, and on a page that is wider than its window.
// Naming rules runs only those. With SVERKA_TEST_SCREENSHOTS set to a folder, it saves a picture there.
func (b *browser) check(name string, rules ...string) {
	b.t.Helper()
	if folder := os.Getenv("SVERKA_TEST_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
	options := object{"resultTypes": []string{"violations"}, "preload": false}
	if len(rules) > 0 {
		options["runOnly"] = rules
	}
	encoded, err := json.Marshal(options)
	require.NoError(b.t, err)
	evaluate[chromedp.Void](b, b.axe) // on its own, so that the browser compiles it once
	findings := evaluate[[]string](b, `axe.run(`+string(encoded)+`).then(result => result.violations
			.filter(v => v.impact == "serious" || v.impact == "critical")
			.map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`)
	for _, finding := range findings {
		b.t.Errorf("%s: %s", name, finding)
	}
	if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
		b.t.Errorf("%s is wider than the window", name)
	}
}
