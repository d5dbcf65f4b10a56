package watch

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

var (
	cheapest = Query{Key: "paybridge", Text: "Paybridge stays the cheapest processor"}
	revenue  = Query{Key: "q1-revenue", Text: "up 12%"}
	designer = Query{Key: "hire", Text: "We can hire a designer by March"}
	remote   = Query{Key: "remote", Text: "Remote staff are as productive as office staff"}
)

func relatedQuote(q Query, it item.Item) string {
	if found := NewIndex([]Query{q}).Match(Read(it)); len(found) > 0 {
		return found[0].Quote
	}
	return ""
}

func TestMatchQuotesThePassageThatBearsOnAQuery(t *testing.T) {
	for _, c := range []struct {
		name  string
		query Query
		quote string
	}{
		{"a name", cheapest, "Paybridge is raising its fees."},
		{"other words", cheapest, "Coinlane is now the cheapest card processor."},
		{"the key names the subject", revenue, "Q1 revenue came in flat."},
		{"another amount", revenue, "First-quarter revenue grew by 4%."},
		{"inflections", designer, "Hiring designers has become very slow."},
		{"wrapped", designer, "We will not manage to hire a\ndesigner before the summer."},
		{"a cue", Query{Key: "k", Text: "Larkspur renews", Cues: []string{"contract end"}}, "The contract ends soon."},
		{"accents", Query{Key: "k", Text: "Ines joins the cafe"}, "Inês has left the café."},
		{"Chinese", Query{Key: "k", Text: "手续费不会上涨"}, "下个月手续费将会上涨。"},
	} {
		it := item.Item{Text: "Hello all,\n\nThe kitchen is closed. " + c.quote + "\n\nLunch is at noon."}
		if got := relatedQuote(c.query, it); got != c.quote {
			t.Errorf("%s: got %q, want %q", c.name, got, c.quote)
		}
	}
}

func TestMatchFindsNothingIn(t *testing.T) {
	for _, c := range []struct {
		name  string
		query Query
		text  string
	}{
		{"one shared word", cheapest, "My laptop has a slow processor."},
		{"the key's word alone", Query{Key: "upgrade", Text: "We can upgrade next week without problems"}, "I upgraded my seat."},
		{"everyday words", designer, "We can meet in March."},
		{"a number alone", revenue, "Attendance is up 12%."},
		{"an opening word that is no name", remote, "I have lost the remote again."},
		{"words far apart", designer, "We hire bicycles.\n\nIt rained.\n\nThe designer shop is shut."},
		{"a greeting", cheapest, "Dear Paybridge customer,\n\nHappy holidays."},
		{"a signature", cheapest, "Happy holidays.\n\nThe Paybridge team"},
		{"a postal address", cheapest, "Paybridge Ltd, 1 High Street, Leeds"},
		{"a link", cheapest, "You can find us at https://paybridge.example/cheapest/processor on most days."},
		{"code", cheapest, "client = Paybridge(api_key)"},
		{"a log", cheapest, "* checking for Paybridge in the path ... OK"},
		{"a quoted reply", cheapest, "Agreed.\n> Paybridge stays the cheapest processor."},
		{"anything, for a text of function words", Query{Key: "k", Text: "It is so"}, "It is so."},
	} {
		if got := relatedQuote(c.query, item.Item{Text: c.text}); got != "" {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestMatchPrefersASentenceToTheTitle(t *testing.T) {
	it := item.Item{Title: "Hiring a designer", Text: "Nobody has hired a designer yet."}
	if got := relatedQuote(designer, it); got != it.Text {
		t.Errorf("got %q", got)
	}
	if it.Text = "See you soon."; relatedQuote(designer, it) != it.Title {
		t.Error("a title alone should be quoted")
	}
}

func TestOnlyCloseWordingIsNotable(t *testing.T) {
	index := NewIndex([]Query{cheapest})
	for s, want := range map[string]bool{"Paybridge is no longer the cheapest processor.": true, "Paybridge has a new logo.": false} {
		found := index.Match(Read(item.Item{Text: s}))
		if len(found) != 1 || found[0].Tripped || found[0].Score >= 1 || (found[0].Score >= Notable) != want {
			t.Errorf("%q: got %+v", s, found)
		}
	}
}

func TestDiffers(t *testing.T) {
	for _, c := range []struct{ held, said, want string }{
		{"The fee is 1.9%", "The fee is 2.9%.", "number"},
		{"The fee is 1.9%", "The fee is 1.9 percent.", ""},
		{"The fee is 1.9%", "The fee is $30.", ""},
		{"Ines starts on 4 January", "Ines starts on 1 February.", "date"},
		{"Ines starts on 4 January", "Ines starts on January 4.", ""},
		{"Larkspur will renew", "Larkspur will not renew.", "negation"},
		{"Larkspur will not renew", "Larkspur will renew.", "negation"},
		{"Larkspur will not renew", "Larkspur won't renew.", ""},
	} {
		if got := english.NewClaim(c.held).Differs(c.said); got != c.want {
			t.Errorf("%q against %q: got %q, want %q", c.said, c.held, got, c.want)
		}
	}
}

func TestRank(t *testing.T) {
	q := Query{Key: "k", Text: "Glaciers and forests shrink"}
	found := []Finding{
		{Quote: "Forests shrink.", Score: 0.5},
		{Quote: "Glaciers shrink.", Score: 0.5},
		{Quote: "Glaciers never shrink.", Score: 0.5, Differs: "negation"},
	}
	for rare, want := range map[string][]int{"glacier": {2, 1, 0}, "forest": {0, 2, 1}} {
		got := Rank(q, found, func(term string) float64 {
			if term == rare {
				return 9
			}
			return 1
		})
		if !slices.Equal(got, want) {
			t.Errorf("with %s rare: got %v, want %v", rare, got, want)
		}
	}
}

func TestStory(t *testing.T) {
	const told = "The fee won't pass 2.9% in 2026."
	for retold, same := range map[string]bool{
		"the FEE won’t\n pass 2.9 % in 2026": true,
		"The fee won't pass 29% in 2026.":    false,
		"The fee won't pass -2.9% in 2026.":  false,
		"The fee will pass 2.9% in 2026.":    false,
	} {
		if (Story(retold) == Story(told)) != same {
			t.Errorf("%q: want same story = %v", retold, same)
		}
	}
}

// BenchmarkMatch holds claims and sentences of another list against 2 KB pieces of list mail.
func BenchmarkMatch(b *testing.B) {
	var items []*Reading
	var body strings.Builder
	for _, r := range readMail(b, "mail/r-package-*.mbox") {
		for _, s := range sentencesOf(r) {
			if body.WriteString(s + "\n\n"); body.Len() >= 2048 {
				items = append(items, Read(item.Item{Text: body.String()}))
				body.Reset()
			}
		}
	}
	claims := beliefsOf(slices.Concat(readLabelled(b, "claims/climate-fever/queries.jsonl"), readLabelled(b, "claims/scifact/queries.jsonl")))
	var neighbours []Query
	for _, r := range readMail(b, "mail/apache-*") {
		for _, s := range sentencesOf(r) {
			if n := len(english.Terms(s)); 4 <= n && n <= 10 && english.IsProse(s) {
				neighbours = append(neighbours, Query{Key: fmt.Sprint(len(neighbours)), Text: s})
			}
		}
	}
	for name, queries := range map[string][]Query{"other subjects": claims[:1000], "a near subject": neighbours[:1000]} {
		b.Run("1000 queries on "+name, func(b *testing.B) {
			index, found := NewIndex(queries), 0
			for i := 0; b.Loop(); i++ {
				found += len(index.Match(items[i%len(items)]))
			}
			b.ReportMetric(float64(found)/float64(b.N), "findings/op")
		})
	}
}
