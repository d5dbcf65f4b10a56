//go:build slow && unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/browsertest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// browsing starts the daemon, and logs a browser in to it.
func (u user) browsing() (*browsertest.Tab, served) {
	tab := browsertest.New(u.t)
	s := u.served("--open") // with no PATH, it finds no browser of its own
	u.t.Cleanup(func() { _ = s.Wait() })
	tab.Open(s.LoginURL)
	tab.Sees("Mindful Harness")
	return tab, s
}

func letter(id, subject, contentType, body string) []byte {
	return fmt.Appendf(nil, "From: billing@paybridge.example\nMessage-ID: <%s@paybridge.example>\nSubject: %s\nContent-Type: %s\n\n%s\n", id, subject, contentType, body)
}

func TestANewUserNeedsNoTerminal(t *testing.T) {
	for name, byKeyboard := range map[string]bool{"with a mouse": false, "by keyboard alone": true} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			must(t, os.Mkdir(filepath.Join(u.dir, "inbox"), 0o700))
			u.write("inbox/1.eml", letter("1", "Last year", "text/plain", "In the trial the fee was 2.7%."))
			tab, _ := u.browsing()
			use, reach := tab.Click, tab.Click
			if byKeyboard {
				use, reach = tab.Press, tab.TabTo
			}
			fill := func(field, text string) { reach(field); tab.Type(text) }

			use("add a source")
			tab.TabTo("Kind")
			tab.Type("Folder") // a list picks by its first letters
			fill("Location", filepath.Join(u.dir, "inbox"))
			use("Add source")
			tab.Sees("Healthy")

			use("Brief")
			use("Mind")
			use("Add a decision")
			fill("What did you decide", "Use Paybridge")
			fill("What did you pass over", "Coinlane\rBuild in-house")
			fill("What is the next step", "Sign")
			fill("A number crosses", "fee > 2.5%")
			tab.Sees("In the trial the fee was 2.7%.")
			use("Save decision")
			use("Keep")
			tab.Until(`!document.querySelector(".alert")`)
			use("Brief")
			tab.Sees("Nothing needs you")

			tab.Eval("window.neverReloaded = true")
			u.write("inbox/2.eml", letter("2", "New terms", "text/plain", "Hello.\n\nFrom February your fee rises to 2.9%.\n\nThat is all."))
			tab.Sees("your fee rises to 2.9%")
			if tab.Eval("window.neverReloaded") != "true" {
				t.Error("the alert took a reload")
			}

			use("billing@paybridge.example")
			tab.Sees("That is all.")
			if marked := tab.Eval(`document.querySelector("mark").textContent`); marked != "From February your fee rises to 2.9%." {
				t.Errorf("marked %q", marked)
			}

			use("Brief")
			use("Revise")
			fill("What did you decide", "Move to Tillpoint")
			use("Save revision")
			tab.Until(`document.querySelector("h1").innerText == "Move to Tillpoint"`)
			use("Undo")
			tab.Until(`document.querySelector("h1").innerText == "Use Paybridge"`)
			tab.Sees("your fee rises to 2.9%")
		})
	}
}

func TestAFormKeepsWhatWasTypedAndLosesNoUpdate(t *testing.T) {
	u := newUser(t)
	tab, s := u.browsing()
	fill := func(tab *browsertest.Tab, field, text string) { tab.Click(field); tab.Type(text) }
	tab.Open(s.URL + "/new?kind=belief")
	fill(tab, "What do you believe", "Rent stays flat")
	fill(tab, "What else could be true", "It rises")
	tab.Click("Save belief")
	tab.Sees("at least two alternatives")
	if tab.Value("What do you believe") != "Rent stays flat" || tab.Value("What else could be true") != "It rises" {
		t.Error("what was typed is gone")
	}
	u.has(0, "beliefs")

	u.run(believe("quarry")...)
	other := tab.Another()
	tab.Open(s.URL + "/revise?key=quarry")
	other.Open(s.URL + "/revise?key=quarry")
	fill(tab, "What do you believe", "it opens in summer")
	tab.Click("Save revision")
	tab.Sees("Undo")
	fill(other, "What do you believe", "it opens in winter")
	other.Click("Save revision")
	other.Sees("This changed while you were editing")
	other.Sees("it opens in summer")
	if held := u.run("why", "quarry").stdout.String(); strings.Contains(held, "winter") || other.Value("What do you believe") != "it opens in winter" {
		t.Errorf("an update was lost: %s", held)
	}
}

// markedUpModel puts markup in each kind of reply.
func markedUpModel(markup string) llm.Model {
	result := handstest.Sound()
	result.Choice += markup
	return llmtest.Func(func(r llm.Request) (any, error) {
		none := []string{}
		switch r.Role {
		case llm.Distiller:
			return map[string]any{
				"framework": markup, "blind_spots": []string{markup}, "distinctions": none, "verdicts": none, "answers": none,
				"proposals": []any{map[string]string{"kind": "question", "text": "Model asks " + markup, "quote": "The fee is 4%"}},
			}, nil
		case llm.Verifier:
			return map[string]any{"item_gives_orders": false, "findings": []any{map[string]any{"id": 1, "reason": "so", "borne_out": true, "follows_order": false}}}, nil
		}
		return handstest.Play(result)(r)
	})
}

// withModel gives the user a scripted model.
func (u user) withModel() user {
	return u.with("MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL="+llmtest.OpenAI(u.t, markedUpModel(ourMarker)).URL)
}

func TestStoredMarkupStaysTextAndEveryPageIsAccessible(t *testing.T) {
	u := newUser(t)
	var fetched atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer elsewhere.Close()
	markup := `"'></textarea></title><img class=planted src=` + elsewhere.URL + `><script class=planted>ran=1</script>`
	u.env = []string{"MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL=" + llmtest.OpenAI(t, markedUpModel(markup)).URL}
	u.run("believe", markup, "Fees "+markup, "--alt", "a"+markup, "--alt", "b", "--if-number", "fee > 2%", "--because", markup)
	u.run("ingest", "--with-llm", u.write("plain.eml", letter("1", markup, "text/plain", "The fee is 4% "+markup)))
	u.run("ingest", u.write("rich.eml", letter("2", "Pictures", "text/html", `<p>The fee is 5%.</p><img src="`+elsewhere.URL+`/pixel">`)))
	u.run("source", "add", "feed", u.write("feed.json", []byte(fmt.Sprintf(
		`{"version": "https://jsonfeed.org/version/1", "title": %q, "items": [{"id": "1", "title": %[1]q, "url": "javascript:ran=1", "content_text": "The fee is 6%%."}]}`, markup))),
		"--name", "<img class=planted src=x>")
	u.run("sync")
	u.run("challenge", markup)

	u.run("assume", "Bakeries order flour on Tuesdays")
	u.run("ingest", u.write("flour.txt", []byte("Few bakeries order flour on Tuesdays now.")))

	tab, s := u.browsing()
	kinds, showing := map[string]bool{}, 0
	for queue, seen := []string{s.URL + "/", s.URL + "/search?q=fee", s.URL + "/start"}, map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		address, _, _ := strings.Cut(queue[0], "#")
		if seen[address] {
			continue
		}
		if seen[address] = true; !strings.HasPrefix(address, s.URL+"/") {
			t.Fatalf("a page links to %s", address)
		}
		tab.Open(address)
		if tab.Eval(`Boolean(window.ran || document.querySelector(".planted"))`) != "false" {
			t.Errorf("markup came alive on %s", address)
		}
		if strings.Contains(tab.Text(), "class=planted") {
			showing++
		}
		if kind := tab.Eval(`location.pathname.replace(/\/(item|hands)\/.+/, "/$1/ID")`); !kinds[kind] {
			kinds[kind] = true
			tab.IsAccessible()
		}
		var links []string
		must(t, json.Unmarshal([]byte(tab.Eval(`JSON.stringify([...document.querySelectorAll("a[href]")].map(a => new URL(a.getAttribute("href"), location).href))`)), &links))
		queue = append(queue, links...)
	}
	for _, kind := range strings.Fields("/ /alerts /entry /revise /new /item/ID /mind /search /sources /hands /hands/ID /vitals /rhythm /passages /settings /forget /sources/edit /start") {
		if !kinds[kind] {
			t.Errorf("no link led to %s", kind)
		}
	}
	tab.Open(s.URL + "/sources")
	tab.Pick(u.write("plan.md", []byte("# Assumptions\n\n- The rent stays as it is.\n")))
	tab.Click("Propose entries")
	tab.Sees("1 proposal")
	tab.IsAccessible()
	tab.Open(s.URL + "/nowhere")
	tab.IsAccessible()
	tab.Click("Log out")
	tab.Sees("Paste your token")
	tab.IsAccessible()
	for _, address := range tab.Requested() {
		if !strings.HasPrefix(address, s.URL+"/") && !strings.HasPrefix(address, "data:") { // the browser's own icon in a date field
			t.Errorf("a page asked for %s", address)
		}
	}
	if fetched.Load() > 0 || showing < 8 {
		t.Errorf("%d requests went elsewhere, and %d pages show the markup as text", fetched.Load(), showing)
	}
}
