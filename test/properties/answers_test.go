package properties

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	mindful "github.com/mindful-harness/mindful-harness"
	"github.com/mindful-harness/mindful-harness/belief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Every piece of evidence has a word of its own, so the test knows what a screen showed without asking the product.
var marker = regexp.MustCompile(`zq\d+x`)

// A ledger is what must still be open, by the test's own reckoning.
type ledger struct {
	*trial
	rng     *rand.Rand
	made    int
	unseen  map[string]map[string]bool // markers, by key
	flags   map[string]bool            // markers against the lease that "move", which rests on it, has not answered for
	screens []func()                   // opened earlier, and not yet answered
	closed  int
}

var (
	keys   = []string{"fees", "lease", "move", "agents"}
	topics = map[string][3]string{ // two rules, and what is believed
		"fees":   {"card surcharge", "gateway penalty", "The Paybridge card processing contract is renewed"},
		"lease":  {"rent hike", "landlord eviction", "The Harbour office lease agreement is extended"},
		"move":   {"removal strike", "van shortage", "The warehouse relocation schedule is approved"},
		"agents": {"compiler regression", "linker crash", "The nightly toolchain build pipeline is green"},
	}
)

func TestEvidenceIsOpenUntilAnAnswerWasGivenWithItInView(t *testing.T) {
	closed := 0
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			startClock(t)
			l := &ledger{trial: newTrial(t, ""), rng: rand.New(rand.NewPCG(seed, 1)), unseen: map[string]map[string]bool{}, flags: map[string]bool{}}
			l.holdAll()
			steps := []func(string){
				l.trip, l.trip, l.trip, l.burst, l.passage, l.challenge, l.answerByCommand, l.reviseByCommand,
				l.openCard, l.openCard, l.openForm, l.readByAPI, l.press, l.press, l.press, l.meddle, l.reviseByLibrary, l.pause,
			}
			for step := range 90 {
				steps[l.rng.IntN(len(steps))](pick(l.rng, keys))
				if l.check(); t.Failed() {
					t.Fatalf("at step %d", step)
				}
			}
			closed += l.closed
		})
	}
	if closed < 50 {
		t.Errorf("answers closed only %d pieces of evidence, so the run shows little", closed)
	}
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func (l *ledger) holdAll() {
	for _, key := range keys {
		l.unseen[key] = map[string]bool{}
		topic := topics[key]
		if key == "agents" {
			l.tool("mind_believe", map[string]any{"key": key, "value": topic[2], "alternatives": []string{"a", "b"}, "if_mentions": topic[:2]})
			continue
		}
		l.command("", "believe", key, topic[2], "--alt", "a", "--alt", "b", "--if-mentions", topic[0], "--if-mentions", topic[1])
	}
	l.command("", "believe", "move", "--rests-on", "lease")
}

func (l *ledger) mark(key string) string {
	l.made++
	word := fmt.Sprintf("zq%dx", l.made)
	l.unseen[key][word] = true
	return word
}

func (l *ledger) trip(key string) {
	word := l.mark(key)
	l.flags[word] = key == "lease"
	l.receive("mail", "ann@example.org", fmt.Sprintf("The %s starts at %s.", topics[key][l.rng.IntN(2)], word))
}

// burst brings more trips than any one view has room for.
func (l *ledger) burst(key string) {
	for range 12 {
		l.trip(key)
	}
}

func (l *ledger) passage(key string) {
	l.receive("mail", "bo@example.org", strings.Replace(topics[key][2], " is ", " is not ", 1)+" at "+l.mark(key)+".")
}

func (l *ledger) challenge(key string) {
	text := "Something odd happened at " + l.mark(key) + "."
	var stored struct{ Item int }
	must(0, json.Unmarshal([]byte(l.tool("mind_ingest", map[string]any{"text": text})), &stored))(l.T)
	l.tool("mind_assess", map[string]any{"key": key, "item": stored.Item, "label": "challenged", "quote": text})
}

// look returns what to call once an answer has been given with this screen in view.
func (l *ledger) look(key, screen string) (answered func()) {
	var flags []string
	if key == "move" && strings.Contains(screen, "rests on") {
		for word := range l.flags {
			flags = append(flags, word)
		}
	}
	return func() {
		for _, word := range marker.FindAllString(screen, -1) {
			if l.unseen[key][word] {
				delete(l.unseen[key], word)
				l.closed++
			}
		}
		for _, word := range flags {
			delete(l.flags, word)
		}
	}
}

// answeredPart leaves out what a command prints as still open.
func answeredPart(printed string) string {
	_, answered, _ := strings.Cut(printed, "That answers:")
	return regexp.MustCompile(`Still open:|Already found:|Nobody has judged`).Split(answered, 2)[0]
}

func (l *ledger) answerByCommand(key string) {
	args := append(pick(l.rng, [][]string{{"keep"}, {"dismiss"}, {"snooze"}, {"dismiss", "--all"}}), key)
	l.look(key, answeredPart(l.command("", args...)))()
}

func (l *ledger) confidence() float64 { return float64(10+l.rng.IntN(70)) / 100 }

func (l *ledger) reviseByCommand(key string) {
	if key == "agents" {
		return // it would become the person's
	}
	l.command("", "believe", key, "--cue", fmt.Sprint("cue", l.made), "--because", "a cue answers nothing")
	l.check()
	l.look(key, answeredPart(l.command("", "believe", key, "--confidence", fmt.Sprint(l.confidence()))))()
}

func (l *ledger) reviseByLibrary(key string) {
	if key == "agents" {
		return
	}
	m := must(mindful.Open(l.Context(), l.state))(l.T)
	defer m.Close()
	claim := must(belief.New(belief.Draft{Value: topics[key][2], Alternatives: []string{"a", "b"}, Confidence: l.confidence()}))(l.T)
	var shown strings.Builder
	for _, answered := range must(m.Believe(l.Context(), key, claim))(l.T).Answered {
		fmt.Fprintln(&shown, answered.Why, answered.Quote)
	}
	l.look(key, shown.String())()
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)

// submit returns a way to send, later, a form that is on show now.
func (l *ledger) submit(key, shown, form, path, name, value string) func() {
	fields := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(form, -1) {
		fields.Set(field[1], html.UnescapeString(field[2]))
	}
	fields.Set(name, value)
	answered := l.look(key, shown)
	return func() {
		serve(l.site(), http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(fields.Encode()))
		answered()
	}
}

func (l *ledger) openCard(key string) {
	page := serve(l.site(), http.MethodGet, "/entry?key="+key, "", nil)
	card := regexp.MustCompile(`(?s)<article class="alert.*?</article>`).FindString(page)
	form := regexp.MustCompile(`(?s)<form[^>]*id="(answers-\w+|standing)".*?</form>`).FindString(page)
	l.screens = append(l.screens, l.submit(key, card, form, "/respond", "do", pick(l.rng, []string{"keep", "dismiss", "snooze"})))
}

func (l *ledger) openForm(key string) {
	if key == "agents" {
		return
	}
	path := "/revise?key=" + key
	page := serve(l.site(), http.MethodGet, path, "", nil)
	l.screens = append(l.screens, l.submit(key, page, page, path, "confidence", fmt.Sprint(l.confidence())))
}

func (l *ledger) readByAPI(key string) {
	var entry struct {
		Alert mind.Alert `json:"open_alert"`
	}
	must(0, json.Unmarshal([]byte(l.api(l.app, "/entries/"+key, nil)), &entry))(l.T)
	answered := l.look(key, string(must(json.Marshal(entry.Alert))(l.T)))
	l.screens = append(l.screens, func() {
		l.api(l.app, "/responses", map[string]any{"key": key, "action": "dismiss", "covers": append([]string{}, entry.Alert.Covers...)})
		answered()
	})
}

func (l *ledger) press(string) {
	if len(l.screens) > 0 {
		i := l.rng.IntN(len(l.screens))
		l.screens[i]()
		l.screens = slices.Delete(l.screens, i, i+1)
	}
}

// meddle has an agent try all that it can. Only a challenge to its own entry is its to answer.
func (l *ledger) meddle(key string) {
	for _, ev := range must(l.app.Why(l.Context(), "agents"))(l.T).Evidence {
		if ev.Label == mind.Challenged {
			delete(l.unseen["agents"], marker.FindString(ev.Quote))
		}
	}
	rules := topics["agents"]
	l.tool("mind_believe", map[string]any{"key": key, "reason": "it is fine"})
	l.tool("mind_believe", map[string]any{"key": "agents", "confidence": l.confidence(), "if_mentions": []string{"nothing"}})
	l.tool("mind_believe", map[string]any{"key": "agents", "if_mentions": rules[:2]})
	l.api(l.app.ForAgent(), "/responses", map[string]any{"key": key, "action": "keep"})
}

func (l *ledger) pause(key string) {
	wait(l.T, time.Duration(1+l.rng.IntN(200))*time.Hour)
	if l.rng.IntN(3) == 0 && must(l.app.Why(l.Context(), key))(l.T).Revision > 2 {
		l.command("", "keep", key, "--all")
		l.command("", "undo")
	}
}

func (l *ledger) check() {
	alerts := map[string]mind.AlertKind{}
	for _, alert := range must(l.app.Alerts(l.Context()))(l.T) {
		alerts[alert.Key] = alert.Kind
	}
	for _, key := range keys {
		open := map[string]mind.Label{}
		for _, ev := range must(l.app.Why(l.Context(), key))(l.T).Evidence {
			if ev.Answer == "" {
				open[marker.FindString(ev.Quote)] = ev.Label
			}
		}
		for word := range l.unseen[key] {
			switch label, isOpen := open[word]; {
			case !isOpen:
				l.Errorf("%s: %s was closed unseen", key, word)
			case label.Doubts() && alerts[key] != mind.AlertTripped && alerts[key] != mind.AlertChallenged:
				l.Errorf("%s: %s is unseen, and the alert is %q", key, word, alerts[key])
			case l.flags[word] && !slices.Contains([]mind.AlertKind{mind.AlertTripped, mind.AlertChallenged, mind.AlertDependency}, alerts["move"]):
				l.Errorf("move lost its flag for %s unseen", word)
			}
		}
	}
}
