package brief

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

var monday = time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC)

// briefOf composes the brief of some beliefs, of which the first few have tripped on a quote.
func briefOf(beliefs, tripped int, quote string, sources ...mind.Source) Brief {
	var entries []mind.Entry
	var evidence []mind.Evidence
	for i := range beliefs {
		key := fmt.Sprint("k", i)
		e := mind.Entry{Key: key, Kind: mind.Belief, Status: mind.Open, Origin: mind.Origin{Kind: mind.Human}, Born: mind.Mark{Seq: 1, At: monday}, ReviewedAt: monday}
		e.Value, e.Alternatives, e.Confidence = "Fees stay low at "+key, []string{"they rise", "they fall"}, 0.6
		if entries = append(entries, e); i < tripped {
			evidence = append(evidence, mind.Evidence{Key: key, Seq: int64(10 + i), Item: 1, Label: mind.Tripped, Rule: "fee > 2%", Quote: quote, FoundAt: monday})
		}
	}
	intervals := mind.Intervals{mind.Belief: 14 * 24 * time.Hour}
	return Compose(Input{State: mind.NewState(monday, entries, evidence, intervals).At(monday, sources)})
}

func TestThreeThingsFitAndTheRestAreCounted(t *testing.T) {
	b := briefOf(6, 5, "The fee is 3%.")
	text := b.Text(display.Style{})
	if len(b.Needs) != 3 || len(b.Waiting) != 2 || b.Watching != 6 || !strings.Contains(text, "5 things need you") || strings.Count(text, "The fee is 3%.") != 3 {
		t.Errorf("%+v reads:\n%s", b, text)
	}
}

func TestAllClearIsSaidOnlyOfWhatWasRead(t *testing.T) {
	for name, c := range map[string]struct {
		source mind.Source
		clear  bool
	}{
		"just read":   {mind.Source{LastRead: monday}, true},
		"paused":      {mind.Source{LastRead: monday, Paused: true}, false},
		"long unread": {mind.Source{LastRead: monday.AddDate(0, 0, -9)}, false},
		"broken":      {mind.Source{LastRead: monday, BrokenSince: monday, Cause: "it is away"}, false},
	} {
		c.source.Name = "inbox"
		text := briefOf(1, 0, "", c.source).Text(display.Style{})
		if strings.Contains(text, "nothing needs you") != c.clear || strings.Contains(text, "inbox") == c.clear {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestAShortTerminalKeepsQuotesAndCommands(t *testing.T) {
	b := briefOf(3, 3, "The fee is 3%.")
	whole, short := b.Text(display.Style{Width: 80}), b.Text(display.Style{Width: 80, Height: 12})
	if len(short) >= len(whole) || strings.Count(short, "The fee is 3%.") != 3 || strings.Count(short, "mindful-harness review") != 3 {
		t.Errorf("it reads:\n%s", short)
	}
}

func TestAQuoteStaysTextAndNoBriefIsEvidence(t *testing.T) {
	b := briefOf(1, 1, "<script>x</script> [a](http://a.example) \x1b[2J")
	for markup, out := range map[string]string{"<script>": b.HTML(), "[a](": b.Markdown(), "\x1b[2J": b.Text(display.Style{})} {
		if strings.Contains(out, markup) || !strings.Contains(out, item.Signoff) {
			t.Errorf("%q is live, or the sign-off is missing, in:\n%s", markup, out)
		}
	}
}
