package web_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

// startChromium starts a browser that can find no host by name.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.Flag("lang", "en-US"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// A tab fails its test if a script throws or breaks the content policy.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(browser context.Context, t *testing.T, url string) tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser)
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1180, 760))
	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range messages {
			if err == nil && m.IsException() {
				t.Errorf("the page threw: %s", m)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		watching.Wait()
	})
	p.do(chromedp.Navigate(url))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p tab, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// until waits for a JavaScript expression to be true.
func (p tab) until(condition string) {
	p.t.Helper()
	const wait = `new Promise((resolve) => {
		const end = Date.now() + %d;
		(function look() { if (%s) resolve(true); else if (Date.now() > end) resolve(false); else setTimeout(look, 20); })();
	})`
	if !evaluate[bool](p, fmt.Sprintf(wait, 20*time.Second/time.Millisecond, condition)) {
		p.t.Fatalf("never true: %s\nThe page shows:\n%s", condition, evaluate[string](p, "document.body.innerText"))
	}
}

func (p tab) see(text string) {
	p.t.Helper()
	p.until("document.body.innerText.includes(" + strconv.Quote(text) + ")")
}

// press clicks the button or link with a label. It finds and clicks in one step, since a redraw may replace the element.
func (p tab) press(label string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll("button, a")].filter((e) => e.checkVisibility() && e.innerText.split("\n")[0] === ` +
		strconv.Quote(label) + `).slice(0, 1).map((e) => e.click()).length`)
}

func (p tab) typeIn(selector, text string) {
	p.t.Helper()
	p.until("document.querySelector(" + strconv.Quote(selector) + ")")
	p.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (p tab) visit(page string) {
	p.t.Helper()
	evaluate[bool](p, `new Promise((resolve) => {
		addEventListener("hashchange", () => resolve(true), {once: true});
		location.hash = `+strconv.Quote("#/"+page)+`;
	})`)
}
