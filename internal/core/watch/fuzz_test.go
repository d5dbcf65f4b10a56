package watch

import (
	"runtime"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzTripwires(f *testing.F) {
	f.Add("fee > 2.5%", "Fees", "The fee rose from 2% to over 3.1%, not 4%. It is now $5.")
	f.Add("cost per lead ≤ $1,200", "Cost per lead", "It will fall by half to about 900 dollars in May.")
	f.Add("no longer laying off", "Re: layoffs", "We are not laying staff off. 価格が上がる。")
	f.Add("10.1000/xyz123", "Retraction", "https://doi.org/10.1000/xyz123 has been retracted.")
	f.Fuzz(func(t *testing.T, arg, title, body string) {
		clean := func(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\x00", "") }
		arg, it := clean(arg), item.Item{Title: clean(title), Text: clean(body)}
		queries := []Query{{Key: "wording", Text: arg}}
		for _, kind := range []tripwire.Name{tripwire.Mentions, tripwire.Number, tripwire.Retraction, tripwire.Event, tripwire.Changed, tripwire.Lacks} {
			wire := tripwire.Tripwire{Kind: kind, Arg: arg}
			if err := wire.Check(); err != nil {
				fuzztest.Clear(t, err)
			} else {
				queries = append(queries, Query{Key: string(kind), Tripwires: []tripwire.Tripwire{wire}})
			}
		}
		for _, found := range NewIndex(queries).Match(Read(it)) {
			fuzztest.Storable(t, found.Quote)
			quoted := found.Quote != "" && (strings.Contains(it.Title, found.Quote) || strings.Contains(it.Text, found.Quote))
			if fuzztest.Finite(t, found.Score); !quoted || found.Score <= 0 || found.Score > 1 {
				t.Fatalf("%+v has a quote from elsewhere, or no score", found)
			}
		}
	})
}

func TestALongTitleIsNotReadAgainForEachWord(t *testing.T) {
	it := item.Item{Title: "Card " + strings.Repeat("fee 1 ", 2000), Text: "The card fee is 3%."}
	x := NewIndex([]Query{{Key: "fee", Tripwires: []tripwire.Tripwire{{Kind: tripwire.Number, Arg: "card fee > 2%"}}}})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	found := x.Match(Read(it))
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; len(found) != 1 || used > 200 {
		t.Errorf("found %v with %d MiB", found, used)
	}
}
