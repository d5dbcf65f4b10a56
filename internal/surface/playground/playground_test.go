package playground

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

type memory struct {
	text string
	full bool
}

func (m *memory) Load() (string, bool) { return m.text, true }

func (m *memory) Save(text string) bool {
	if !m.full {
		m.text = text
	}
	return !m.full
}

// submit sends names and values in turn, and fails unless the page then says want.
func submit(t *testing.T, p *Page, want string, pairs ...string) Reply {
	t.Helper()
	form := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	reply, err := p.Handle(form, noon)
	if html := strings.Join(slices.Collect(maps.Values(reply.Parts)), ""); err != nil || !strings.Contains(html, want) {
		t.Fatalf("%v: want %q, got %v\n%s", form, want, err, html)
	}
	return reply
}

// covered returns what the first alert's form answers.
func covered(page Reply) string {
	return regexp.MustCompile(`name="covers" value="(\w+)"`).FindStringSubmatch(page.Parts["alerts"])[1]
}

func TestAMessageHasTheIdentityThatIngestGivesIt(t *testing.T) {
	for _, text := range []string{"One line.", "  Two\r\nlines, café. \n", "A password: hunter2hunter2 inside."} {
		n := &notebook{}
		if _, err := n.read(text, noon); err != nil {
			t.Fatal(err)
		}
		read, err := format.Note(strings.NewReader(text), format.Options{})
		if got, want := n.items[0], read.Items[0]; err != nil || got.Identity != want.Identity || got.Digest != want.Digest || got.Source != want.Source {
			t.Errorf("%q: got %+v, want %+v (%v)", text, got, want, err)
		}
	}
}

func TestEachKindIsHeldAndLocked(t *testing.T) {
	p := New(&memory{})
	for kind, lock := range map[string]string{
		"belief": "2 distinct alternatives", "knowledge": "2 distinct alternatives", "decision": "2 distinct rejected options",
		"opportunity": "what it enables", "idea": "connects 2 or more", "question": "", "interest": "", "curiosity": "",
	} {
		submit(t, p, "Add it", "do", "kind", "kind", kind)
		submit(t, p, "needs some text", "do", "hold", "value", " ")
		if lock != "" {
			submit(t, p, lock, "do", "hold", "value", "bare")
		}
		form := []string{"do", "hold"}
		for _, f := range fields(p.form) {
			form = append(form, f.Name, map[string]string{
				"value": "my " + kind, "alternatives": "a\r\n\r\nb", "connects": "a\nb", "next": "x", "enables": "x", "mentions": "x ray", "confidence": "72,5 %",
			}[f.Name])
		}
		submit(t, p, ">my "+kind+"</h3>", form...)
	}
}

func TestEitherOrderTripsAndOnlyNewEvidenceReopens(t *testing.T) {
	p := New(&memory{})
	submit(t, p, "nothing new", "do", "read", "message", "The fee is now 3%.")
	card := submit(t, p, "Not relevant", "do", "hold", "key", "k", "value", "Cheap", "alternatives", "a\nb", "number", "fee > 2%")
	submit(t, p, "Not relevant", "do", "keep", "key", "k") // from a form that did not show the trip
	submit(t, p, "Nothing, for now", "do", "keep", "key", "k", "covers", covered(card))
	submit(t, p, "read before", "do", "read", "message", "The fee is now 3%.")
	submit(t, p, "Nothing, for now", "do", "read", "message", "As we said. The fee is now 3%.")
	submit(t, p, "A tripwire fired", "do", "read", "message", "The fee is now 4%.")
	submit(t, p, "Save the revision", "do", "edit", "key", "k")
	submit(t, p, "Cheap, at 50%", "do", "hold", "value", "Dear", "alternatives", "a\nb", "number", "")
	submit(t, p, "Nothing, for now", "do", "read", "message", "The fee is now 5%.")
}

func TestCertaintyIsExaminedOnlyWithAReason(t *testing.T) {
	section := &memory{}
	p := New(section)
	card := submit(t, p, "Certainty alarm", "do", "hold", "key", "k", "value", "Sure", "alternatives", "a\nb", "confidence", "90%")
	submit(t, p, "The reason is blank", "do", "keep", "key", "k", "reason", " ", "covers", covered(card))
	if reply := submit(t, p, "Kept because", "do", "keep", "key", "k", "reason", "A recount"); strings.Contains(reply.Parts["mind"], "unexamined") {
		t.Error(reply.Parts["mind"])
	}
	submit(t, p, `value="Second thoughts"`, "do", "edit", "key", "k", "reason", "Second thoughts")
	submit(t, p, "60%", "do", "hold", "value", "Sure", "confidence", "0.6", "reason", "Second thoughts")
	if !strings.Contains(section.text, `"reason":"Second thoughts"`) {
		t.Error(section.text)
	}
}

func TestSecretsAreNeverStored(t *testing.T) {
	section, token := &memory{}, "ghp_"+strings.Repeat("a1B2", 9)
	submit(t, New(section), "Read.", "do", "read", "message", "Use "+token+" today.")
	submit(t, New(section), "[masked]", "do", "hold", "value", token+" works", "alternatives", "a\nb")
	if strings.Contains(section.text, token) {
		t.Error(section.text)
	}
}

func TestTwoTabsLoseNothing(t *testing.T) {
	section := &memory{}
	one, two := New(section), New(section)
	submit(t, one, "Paybridge", "do", "example")
	submit(t, two, "no longer empty", "do", "example")
	submit(t, one, "Save the revision", "do", "edit", "key", "renewal")
	submit(t, two, "Retired", "do", "retire", "key", "renewal")
	submit(t, one, "has changed since it was read", "do", "hold", "value", "Stale")
}

func TestAFullShelfIsAnnouncedAndTheExportIsWhole(t *testing.T) {
	p := New(&memory{full: true})
	submit(t, p, "not letting the page save", "do", "example")
	if reply := submit(t, p, "Paybridge", "do", "export"); !strings.Contains(reply.Download, "Paybridge") {
		t.Error(reply.Download)
	}
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	section := &memory{text: "{cut short"}
	p := New(section)
	submit(t, p, "cannot be read", "do", "read", "message", "Hello.")
	if reply := submit(t, p, "cannot be read", "do", "export"); reply.Download != "{cut short" {
		t.Error(reply.Download)
	}
	submit(t, p, "invented example", "do", "afresh")
}
