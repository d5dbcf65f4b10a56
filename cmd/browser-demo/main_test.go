//go:build slow

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/mindful-harness/mindful-harness/internal/testkit/browsertest"
)

const (
	markup  = `<img src=x onerror="document.title='run'"><b>bold</b>`
	quote   = "From May your fee rises to 3.1% " + markup + " for all plans."
	message = "Hello again. " + quote + " Thank you."
)

func TestAVisitFromAPlainFolder(t *testing.T) {
	b, dir := browsertest.New(t), t.TempDir()
	run(t, exec.Command("go", "run", ".", "-out", dir))
	folder := "file://" + filepath.ToSlash(dir) + "/"
	b.Open(folder + "index.html")
	fill := func(label, text string) { t.Helper(); b.TabTo(label); b.Type(text) }
	lacks := func(words string) {
		t.Helper()
		if strings.Contains(b.Text(), words) {
			t.Fatalf("the page shows %q:\n%s", words, b.Text())
		}
	}

	// The lock refuses one alternative, and what was typed stays.
	fill("What do you believe", "Fees stay low "+markup)
	fill("What else", "They rise")
	fill("Trip on a number", "fee > 2.5%")
	fill("Confidence", "0.89")
	fill("Short name", "fees")
	b.Press("Add it")
	b.Sees("needs 2 distinct alternatives and this has 1")
	lacks("89%")
	fill("What else", "They rise\rThey fall")
	b.Press("Add it")
	b.Sees("89%")
	lacks("Certainty alarm")

	b.Press("Revise")
	fill("Confidence", "0.9")
	b.Press("Save the revision")
	b.Sees("Certainty alarm")
	fill("What would change your mind", "A price letter")
	b.Press("Keep")
	b.Sees("Nothing, for now")
	lacks("unexamined")

	fill("What do you believe", "Half a thought")
	fill("Paste a message", message)
	b.Press("Read it")
	b.Sees("A tripwire fired")
	if b.Value("What do you believe") != "Half a thought" {
		t.Error("the alert took what was typed")
	}
	if got := b.Eval("document.activeElement.querySelector('blockquote').innerText"); got != quote {
		t.Errorf("the focus is on an alert that quotes %q", got)
	}

	b.Open(folder + "index.html")
	b.Sees("Not relevant")
	b.Sees("Fees stay low " + markup)
	b.Sees(quote)
	if b.Eval("document.querySelectorAll('img, h3 b, blockquote b').length") != "0" {
		t.Error("markup became elements")
	}

	allow := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir}
	if _, err := chromedp.Call(b.Context(), browser.SetDownloadBehavior, allow); err != nil {
		t.Fatal(err)
	}
	b.Press("Export")
	checkImport(t, downloaded(t, filepath.Join(dir, "mind.jsonl")))

	b.Click("Start afresh")
	b.Click("Erase everything")
	b.Click("Start from an invented example")
	b.Sees("your fee rises to 2.9%")
	lacks("Fees stay low")
	b.Click("Read it")
	b.Sees("A tripwire fired")

	// Where storage is refused, the page says so and still works.
	deny := page.AddScriptToEvaluateOnNewDocumentParams{Source: `Object.defineProperty(window, "localStorage", {get() { throw new Error("denied") }})`}
	if _, err := chromedp.Call(b.Context(), page.AddScriptToEvaluateOnNewDocument, deny); err != nil {
		t.Fatal(err)
	}
	b.Open(folder + "index.html")
	b.Sees("not letting the page save")
	b.Click("Start from an invented example")
	b.Sees("your fee rises to 2.9%")

	for _, address := range b.Requested() {
		if !strings.HasPrefix(address, folder) && !strings.HasPrefix(address, "blob:") {
			t.Errorf("the page asked for %s", address)
		}
	}
}

// checkImport gives the export to the real program.
func checkImport(t *testing.T, export string) {
	t.Helper()
	home := t.TempDir()
	program := filepath.Join(home, "mindful-harness")
	run(t, exec.Command("go", "build", "-o", program, "../mindful-harness"))
	tool := func(result any, args ...string) {
		t.Helper()
		cmd := exec.Command(program, append(args, "--json", "--state", filepath.Join(home, "mind.db"))...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home}
		if err := json.Unmarshal(run(t, cmd), result); err != nil {
			t.Fatal(err)
		}
	}
	tool(new(any), "import", export)
	var again struct{ Added, Known int }
	if tool(&again, "ingest", "--content", message); again.Added != 0 || again.Known != 1 {
		t.Errorf("reading the pasted message again gives %+v", again)
	}
	var why struct {
		Revisions []any
		Evidence  []struct{ Label, Quote string }
	}
	tool(&why, "why", "fees")
	if len(why.Revisions) != 3 || len(why.Evidence) != 1 || why.Evidence[0].Label != "tripped" || why.Evidence[0].Quote != quote {
		t.Errorf("why gives %+v", why)
	}
	var open struct{ Alerts []struct{ Key, Kind string } }
	if tool(&open, "alerts"); len(open.Alerts) != 1 || open.Alerts[0].Kind != "tripped" {
		t.Errorf("alerts gives %+v", open)
	}
}

// downloaded waits for the browser to give a finished download its name.
func downloaded(t *testing.T, path string) string {
	t.Helper()
	for tick, late := time.Tick(25*time.Millisecond), time.After(time.Minute); ; {
		select {
		case <-late:
			t.Fatalf("%s was never downloaded", path)
		case <-tick:
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				return path
			}
		}
	}
}

func run(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &complaint)
	}
	return out
}
