package watch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func setsOff(it item.Item, wire tripwire.Tripwire, cues ...string) bool {
	index := NewIndex([]Query{{Key: "k", Cues: cues, Tripwires: []tripwire.Tripwire{wire}}})
	return slices.ContainsFunc(index.Match(Read(it)), func(f Finding) bool { return f.Tripped })
}

// The cases are invented and model-labelled. Each must come out right, unless it is marked
// as known to go wrong. Do not read the held-out set's misses, or rules will be fitted to them.
func TestTripwireRates(t *testing.T) {
	files, _ := filepath.Glob("testdata/tripwires-*.jsonl")
	if len(files) == 0 {
		t.Fatal("no labelled cases")
	}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "tripwires-"), ".jsonl")
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			cases, tripped := map[bool]int{}, map[bool]int{}
			for line := range strings.Lines(strings.TrimSpace(string(data))) {
				var c struct {
					Kind       tripwire.Name
					Arg, Text  string
					Trips      bool
					KnownWrong bool `json:"known_wrong"`
				}
				if err := json.Unmarshal([]byte(line), &c); err != nil {
					t.Fatal(err)
				}
				got := setsOff(item.Item{Text: c.Text}, tripwire.Tripwire{Kind: c.Kind, Arg: c.Arg})
				cases[c.Trips]++
				if got {
					tripped[c.Trips]++
				}
				if got != c.Trips && !c.KnownWrong {
					t.Errorf("%s: tripped = %t on %q", c.Arg, got, c.Text)
				}
			}
			caught, mistaken := 100*float64(tripped[true])/float64(cases[true]), 100*float64(tripped[false])/float64(cases[false])
			t.Logf("caught %d of %d (%.1f%%), false %d of %d (%.1f%%)", tripped[true], cases[true], caught, tripped[false], cases[false], mistaken)
			if cases[true] == 0 || cases[false] == 0 || caught < 90 || mistaken > 10 {
				t.Error("want at least 90% caught and at most 10% false")
			}
		})
	}
}

func TestWhatRulesRead(t *testing.T) {
	const trips, nearly, quiet = "trips", "nearly", "quiet"
	for _, c := range []struct{ rule, text, want string }{
		{"costs > 500", "Costs are $900.", trips},
		{"loss > 500", "The loss was $900.", trips},
		{"sales < 500", "Sales fell to €400.", trips},
		{"expenses > 500", "We had $900 in expenses.", trips},
		{"errors > 5", "Errors are at 7%.", trips},
		{"tickets > 100", "We have 150 tickets.", trips},
		{"tickets > 100", "Tickets cost $150.", nearly},
		{"seats > 50", "Seats are $60 each.", nearly},
		{"stock < $25", "3 Hot Stocks", quiet},
		{"stock < $25", "The stock closed at 22.", trips},
		{"rent > 200000", "The rent is Rs. 2,45,000 a year.", trips},
		{"balance < 0", "Closing balance\t($340.00)", trips},
		{"fee > $20", "The fee ($30) is due.", trips},
		{"fee > 2.5%", "Is the fee 3%?", quiet},
		{"fee > 2.5%", "is the fee 3%", quiet},
		{"fee > 2.5%", "I heard that your fee is 2.9%, is that right?", quiet},
		{"fee > 2.5%", "The fee is now 2.9%, can you approve it?", trips},
		{"fee > 2.5%", "Suppose the fee is 3%.", quiet},
		{"fee > 2.5%", "If we switched, the fee would be 3%.", quiet},
		{"fee > 2.5%", "If you stay, the fee will be 3%.", trips},
		{"fee > 2.5%", "The fee fell from 3% to 2%.", quiet},
		{"fee > 2.5%", "We are updating our fees. You will pay 3.4%", nearly},
		{"fee > 2.5%", "die Gebühr steigt auf 2,9 %", nearly},
		{"fee > 2.5%", "die Gebühr sinkt auf 2,1 %", quiet},
		{"fee > 2.5%", "Our team grew to 40% of the office.", quiet},
		{"rgdal archived", "Packages rgdal and maptools have been deprecated and archived", trips},
		{"rgdal archived", "rgdal, rgeos and maptools were archived.", trips},
		{"rgdal archived", "| rgdal | 1.6-7 | archived |", trips},
		{"rgdal archived", "rgdal\tArchived", trips},
		{"rgdal archived", "rgdal: archived", trips},
		{"rgdal archived", "| rgdal | not archived |", quiet},
		{"rgdal archived", "I use rgdal and maptools was archived.", nearly},
		{"rgdal archived", "Has rgdal been archived?", quiet},
		{"rgdal archived", "If rgdal is archived we will move.", quiet},
		{"price increase", "Lower the price and increase your sales.", nearly},
	} {
		rule := tripwire.Tripwire{Kind: tripwire.Mentions, Arg: c.rule}
		if strings.ContainsAny(c.rule, "<>") {
			rule.Kind = tripwire.Number
		}
		it, got := item.Item{Text: c.text}, quiet
		if setsOff(it, rule) {
			got = trips
		} else if len(NewIndex([]Query{{Key: "k", Tripwires: []tripwire.Tripwire{rule}}}).NearMisses(Read(it))) > 0 {
			got = nearly
		}
		if got != c.want {
			t.Errorf("%s on %q: %s, want %s", c.rule, c.text, got, c.want)
		}
	}
}

func TestEverySentenceThatTripsIsFoundOnce(t *testing.T) {
	index := NewIndex([]Query{{Key: "k", Tripwires: []tripwire.Tripwire{{Kind: tripwire.Number, Arg: "fee > 2.5%"}}}})
	found := index.Match(Read(item.Item{Text: "The fee is 3%. The fee is 2%. The fee is 7%. The fee is 3%."}))
	if len(found) != 2 || found[0].Quote != "The fee is 3%." || found[1].Quote != "The fee is 7%." {
		t.Errorf("found %+v", found)
	}
}

func TestTripwireCuesAndTitles(t *testing.T) {
	fee := tripwire.Tripwire{Kind: tripwire.Number, Arg: "card fee > 2.5%"}
	if !setsOff(item.Item{Text: "We are leaving."}, tripwire.Tripwire{Kind: tripwire.Mentions, Arg: "cancel"}, "leave") {
		t.Error("a cue did not stand for the phrase")
	}
	if !setsOff(item.Item{Text: "Our commission is 3%."}, fee, "commission") {
		t.Error("a cue did not stand for the subject")
	}
	if !setsOff(item.Item{Title: "Card pricing", Text: "The fee is 3%."}, fee) {
		t.Error("the title did not complete the subject")
	}
	if setsOff(item.Item{Title: "Card pricing", Text: "The wire fee is 3%."}, fee) {
		t.Error("another fee tripped")
	}
}

func TestRetraction(t *testing.T) {
	for _, c := range []struct {
		title, text string
		want        bool
	}{
		{"", "The article doi:10.1234/abc.5 has been retracted.", true},
		{"", "Retraction Note to: Sleep and recall, https://doi.org/10.1234/ABC.5", true},
		{"Retraction: Sleep and recall", "Original article: 10.1234/abc.5.", true},
		{"", "The editors have retracted this article.\n\nDOI: 10.1234/abc.5", true},
		{"", "As shown in 10.1234/abc.5, sleep helps.", false},
		{"", "The paper (10.1234/abc.5) has not been retracted.", false},
		{"", "The article 10.1234/abc.55 has been retracted.", false},
		{"", "10.1234/xyz was retracted, but 10.1234/abc.5 is sound.", false},
		{"Retraction", "We retract 10.1234/xyz.\n\nReferences\n\n1. 10.1234/abc.5", false},
	} {
		if got := setsOff(item.Item{Title: c.title, Text: c.text}, tripwire.Tripwire{Kind: tripwire.Retraction, Arg: "10.1234/abc.5"}); got != c.want {
			t.Errorf("%q: tripped = %t", c.text, got)
		}
	}
}

func TestDOI(t *testing.T) {
	for cite, want := range map[string]string{
		"10.1000/XYZ":                          "10.1000/xyz",
		"doi: 10.1000/xyz.":                    "10.1000/xyz",
		"https://dx.doi.org/10.1000%2Fxyz?a=b": "10.1000/xyz",
		"A study (doi:10.1016/S01(97)11-0).":   "10.1016/s01(97)11-0",
		"https://example.org/10.1000/xyz":      "",
		"10.5/20":                              "",
	} {
		if got, ok := text.DOI(cite); got != want || ok != (want != "") {
			t.Errorf("DOI(%q) = %q, %t", cite, got, ok)
		}
	}
}

func TestComparison(t *testing.T) {
	for trigger, want := range map[string]string{
		"burn over 90k":                    "burn > 90k",
		"if churn exceeds 5%":              "churn > 5%",
		"runway drops below 9 months":      "runway < 9 months",
		"When the card fee is above 2.5%.": "card fee > 2.5%",
		"burn goes over $90k a month":      "burn > $90k a month",
		"p95 latency >= 300ms":             "p95 latency >= 300ms",
		"headcount is at least 50":         "headcount >= 50",
		"churn is not above 5%":            "",
		"churn over 5% for two quarters":   "",
		"churn over 5% and Ana leaves":     "",
		"we lose more than 3 customers":    "",
		"fee rises by more than 1%":        "",
		"more than 3 outages":              "",
		"launch slips past 3 March":        "",
		"a rival ships first":              "",
	} {
		if got, ok := tripwire.FromTrigger(trigger); got.Arg != want || ok != (want != "") {
			t.Errorf("Comparison(%q) = %q, %t", trigger, got.Arg, ok)
		}
	}
}

func TestTripwireString(t *testing.T) {
	for want, wire := range map[string]tripwire.Tripwire{
		`fee > 2.5%`: {Kind: tripwire.Number, Arg: "fee > 2.5%"},
		`mentions "cancel" from larkspur.example`: {Kind: tripwire.Mentions, Arg: "cancel", From: "larkspur.example"},
		`retraction of 10.1000/xyz`:               {Kind: tripwire.Retraction, Arg: "10.1000/xyz"},
		`mail from Ana by 30 Dec 2026`:            {Kind: tripwire.Expect, Arg: "Ana", By: time.Date(2026, 12, 30, 0, 0, 0, 0, time.UTC)},
		`go.mod changes`:                          {Kind: tripwire.Changed, Arg: "go.mod"},
		`go.mod lacks "go 1.22"`:                  {Kind: tripwire.Lacks, Arg: "go.mod:go 1.22"},
	} {
		if got, err := wire.String(), wire.Check(); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestTripwireCheck(t *testing.T) {
	for _, c := range []struct {
		kind       tripwire.Name
		arg, cause string
	}{
		{tripwire.Mentions, " ?! ", "no word"},
		{tripwire.Number, "fee is high", "no comparison sign"},
		{tripwire.Number, "fee = 3", "not understood"},
		{tripwire.Number, "> 3", "belongs to"},
		{tripwire.Number, "fee > high", "no number"},
		{tripwire.Number, "fee > 2 or < 1", "more than one"},
		{tripwire.Retraction, "the paper", "not a DOI"},
		{tripwire.Expect, "", "nobody"},
		{tripwire.Expect, "Ana", "no date"},
		{tripwire.Changed, "docs/[", "not a file pattern"},
		{tripwire.Lacks, "go.mod", "both a file and a text"},
		{"smells", "x", "no kind"},
	} {
		err := tripwire.Tripwire{Kind: c.kind, Arg: c.arg}.Check()
		if fault.CodeOf(err) != fault.CodeInvalid || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s %q: got %v, want %q", c.kind, c.arg, err, c.cause)
		}
	}
}

func TestTripwiresQuoteAnyTextVerbatim(t *testing.T) {
	pieces := strings.Split("fee|card|cancel|not|no|to|from|of|is|was|it|a|half|and|or|rose|over|at|by|the|3|2,9|90k|000|2026|May|USD|"+
		"one|hundred|point|per|cent|minus|%|$|€|-|.|,|:|(|)|/|>|\n|費用|㎏|½|\xff", "|")
	phrase := rapid.Custom(func(t *rapid.T) string {
		s := ""
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14).Draw(t, "pieces") {
			s += piece + rapid.SampledFrom([]string{" ", " ", ""}).Draw(t, "gap")
		}
		return s
	})
	for seed := range 3000 {
		body, arg := phrase.Example(seed), phrase.Example(-seed)
		wires := []tripwire.Tripwire{{Kind: tripwire.Number, Arg: "fee > 2"}, {Kind: tripwire.Number, Arg: "card fee != 2%"}, {Kind: tripwire.Number, Arg: arg},
			{Kind: tripwire.Mentions, Arg: "cancel"}, {Kind: tripwire.Mentions, Arg: arg}}
		if wire, ok := tripwire.FromTrigger(arg); ok {
			wires = append(wires, wire)
		}
		for _, f := range NewIndex([]Query{{Text: body, Tripwires: wires}}).Match(Read(item.Item{Text: body})) {
			if !strings.Contains(body, f.Quote) {
				t.Fatalf("%q is not in %q", f.Quote, body)
			}
		}
	}
}
