// Package browsertest drives headless Chromium in tests, the way a person would:
// by the words on the page.
package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const patience = 60 * time.Second // for one step, on a busy machine

// A Tab is one page in a browser with an empty profile.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu        sync.Mutex
	requested []string
}

// New starts Chromium from PATH, or skips the test.
func New(t testing.TB) *Tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience), chromedp.WindowSize(1200, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	return open(ctx, t)
}

// Another opens a second tab in the same browser.
func (b *Tab) Another() *Tab { return open(b.ctx, b.t) }

func open(parent context.Context, t testing.TB) *Tab {
	b := &Tab{t: t}
	ctx, stop := chromedp.NewContext(parent, chromedp.WithListener(func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.requested = append(b.requested, sent.Request.URL)
		}
	}))
	t.Cleanup(stop)
	b.ctx = ctx
	if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	return b
}

// Context returns the tab's context, for calls of chromedp.
func (b *Tab) Context() context.Context { return b.ctx }

func run[T any](b *Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// Open loads an address.
func (b *Tab) Open(address string) { b.t.Helper(); run(b, chromedp.Navigate(address)) }

// Eval returns the value of a script as text.
func (b *Tab) Eval(script string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("String("+script+")"))
}

// Text returns the words that the page shows.
func (b *Tab) Text() string { b.t.Helper(); return b.Eval("document.body.innerText") }

// Until waits for a script to be true, across any page loads.
func (b *Tab) Until(script string) { b.t.Helper(); await[bool](b, script, "true") }

// await waits for a script to be true, and returns a value from that same moment:
// a second call could meet the next page.
func await[T any](b *Tab, script, value string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for tick := time.Tick(25 * time.Millisecond); ; <-tick {
		found, err := chromedp.Run(ctx, chromedp.Evaluate[[]T](`document.readyState == "complete" && (`+script+") ? ["+value+"] : []"))
		if err == nil && len(found) > 0 {
			return found[0]
		}
		if ctx.Err() != nil {
			b.t.Fatalf("waited for %s on a page that says:\n%s", script, b.Text())
		}
	}
}

// Sees waits for the page to show some words, in any letter case.
func (b *Tab) Sees(words string) {
	b.t.Helper()
	b.Until(fmt.Sprintf("document.body.innerText.toLowerCase().includes(%s.toLowerCase())", literal(words)))
}

// Requested returns every address that the tab has asked for.
func (b *Tab) Requested() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requested)
}

// Screenshot writes the whole page as a PNG, at a width, in light or dark.
func (b *Tab) Screenshot(path string, width int, dark bool) {
	b.t.Helper()
	b.emulate(width, dark)
	if err := os.WriteFile(path, run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.t.Fatal(err)
	}
}

func (b *Tab) emulate(width int, dark bool) {
	b.t.Helper()
	scheme := map[bool]string{false: "light", true: "dark"}[dark]
	run(b, chromedp.EmulateViewport(int64(width), 800))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	if err != nil {
		b.t.Fatal(err)
	}
}

// AxeVariable names the file axe.min.js, of npm's axe-core.
const AxeVariable = "MINDFUL_HARNESS_TEST_AXE"

// IsAccessible fails if axe finds anything serious, or the page scrolls sideways: on a phone in the dark, and on a desk in the light.
func (b *Tab) IsAccessible() {
	b.t.Helper()
	axe, err := os.ReadFile(os.Getenv(AxeVariable))
	if err != nil {
		b.t.Skip(AxeVariable + " does not name axe.min.js")
	}
	b.Eval("(() => {" + string(axe) + "\n})()")
	for _, width := range []int{360, 1200} {
		b.emulate(width, width == 360)
		b.Eval(`window.findings = undefined, document.querySelectorAll("details").forEach(d => d.open = true),
			axe.run({preload: false}).then(result => window.findings = result.violations
			.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.help + ": " + v.nodes[0].html.slice(0, 200) + v.nodes[0].failureSummary)
			.concat(document.documentElement.scrollWidth > innerWidth ? ["it scrolls sideways"] : []))`)
		b.Until("window.findings")
		if found := b.Eval(`findings.join("\n")`); found != "" {
			b.t.Errorf("%s, %d wide: %s", b.Eval("location.pathname"), width, found)
		}
	}
}

// Pick chooses files in the page's file field.
func (b *Tab) Pick(paths ...string) {
	b.t.Helper()
	run(b, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), paths))
}

func literal(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}

// control is a script for the first visible control whose label or words start with name.
func control(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("a[href], button, summary, input:not([type=hidden]), textarea, select")]
		.filter(e => e.checkVisibility())
		.find(e => [e.ariaLabel, e.labels?.[0]?.innerText, e.innerText].some(s => s?.trim().toLowerCase().startsWith(%s.toLowerCase())))`, literal(name))
}

// Click clicks a control with the mouse.
func (b *Tab) Click(name string) {
	b.t.Helper()
	run(b, chromedp.MouseClickXY(b.middleOf(name)))
}

// DoubleClick clicks a control, and then the same spot, once a script is true.
func (b *Tab) DoubleClick(name, between string) {
	b.t.Helper()
	x, y := b.middleOf(name)
	run(b, chromedp.MouseClickXY(x, y))
	b.Until(between)
	run(b, chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

func (b *Tab) middleOf(name string) (x, y float64) {
	b.t.Helper()
	at := await[[2]float64](b, control(name), `(e => {
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+control(name)+`)`)
	return at[0], at[1]
}

// TabTo presses Tab until a control has the focus, and fails if it never does.
func (b *Tab) TabTo(name string) {
	b.t.Helper()
	const mostStops = 200
	b.Until(control(name))
	for range mostStops {
		if b.Eval("document.activeElement === "+control(name)) == "true" {
			return
		}
		run(b, chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the keyboard cannot reach %q", name)
}

// Press reaches a control by keyboard alone, and presses Enter.
func (b *Tab) Press(name string) {
	b.t.Helper()
	b.TabTo(name)
	run(b, chromedp.KeyEvent(kb.Enter))
}

// Type types in place of what the focused field holds.
func (b *Tab) Type(text string) {
	b.t.Helper()
	b.Eval("document.activeElement.select?.()")
	run(b, chromedp.KeyEvent(text))
}

// Value returns what a field holds.
func (b *Tab) Value(name string) string {
	b.t.Helper()
	return await[string](b, control(name), control(name)+".value")
}
