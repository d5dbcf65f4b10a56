package browsertest

import (
	"fmt"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// control is a script for the first visible control whose label or words start with name.
func control(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("a[href], button, summary, input:not([type=hidden]), textarea, select")]
		.filter(e => e.checkVisibility())
		.find(e => [e.ariaLabel, e.labels?.[0]?.innerText, e.innerText].some(s => s?.trim().toLowerCase().startsWith(%s.toLowerCase())))`, literal(name))
}

// Click clicks a control with the mouse.
func (b *Tab) Click(name string) {
	b.t.Helper()
	b.Until(control(name))
	at := run(b, chromedp.Evaluate[[2]float64](`(e => {
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+control(name)+`)`))
	run(b, chromedp.MouseClickXY(at[0], at[1]))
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
	b.Until(control(name))
	return b.Eval(control(name) + ".value")
}
