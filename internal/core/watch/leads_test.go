package watch

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func seeded(t *testing.T) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func phrases(words []string, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, most), func(w []string) string { return strings.Join(w, " ") })
}

// leadsIn numbers readings from 1, in runs of seven whose pages are joined.
func leadsIn(x *Index, readings []*Reading, after int64) ([]Lead, error) {
	runs := make([]PositionIndex, len(readings)/7+1)
	for i, r := range readings {
		runs[i/7].Add(int64(i+1), r.Layout())
	}
	occurs := func(term string) bool {
		return slices.ContainsFunc(readings, func(r *Reading) bool { return slices.Contains(r.Terms(), term) })
	}
	return x.Leads(library{occurs, func(number int) [][]byte {
		var joined []byte
		for i := range runs[1:] {
			joined = append(joined, runs[1+i].Pages()[number]...)
		}
		return [][]byte{runs[0].Pages()[number], joined}
	}}, after)
}

type library struct {
	occurs func(term string) bool
	page   func(number int) [][]byte
}

func (l library) Occurs(term string) (bool, error) { return l.occurs(term), nil }

// PositionsPage wipes what it has shown, as a database may.
func (l library) PositionsPage(number int, _ int64, show func([]byte)) error {
	for _, page := range l.page(number) {
		lent := slices.Clone(page)
		show(lent)
		clear(lent)
	}
	return nil
}

// twin returns two terms that a position index cannot tell apart.
func twin(t *testing.T) (a, b string) {
	t.Helper()
	seen := map[[2]uint16]string{}
	for i := range 100_000 {
		term := fmt.Sprintf("zq%dx", i)
		h := hashOf(term)
		if other, ok := seen[[2]uint16{uint16(h.page()), h.tag()}]; ok {
			return other, term
		}
		seen[[2]uint16{uint16(h.page()), h.tag()}] = term
	}
	t.Fatal("no two terms share a hash")
	return "", ""
}

func TestLeadsLoseNothingAndNeverUnderstate(t *testing.T) {
	seeded(t)
	a, b := twin(t)
	words := append(strings.Fields(`Paybridge paybridge fee fees. rises processor cheapest! Q1 revenue 12% 3% five percent
		the not good work designer. March 手续费 https://fee.example/rises x=y_z`), "\n\n", a, b)
	var matches, exact, passedOver int
	rapid.Check(t, func(t *rapid.T) {
		x := NewIndex([]Query{{
			Key: phrases(words, 2).Draw(t, "key"), Text: phrases(words, 9).Draw(t, "text"),
			Context: rapid.SliceOfN(phrases(words, 4), 0, 2).Draw(t, "context"), Cues: rapid.SliceOfN(phrases(words, 2), 0, 1).Draw(t, "cues"),
			Tripwires: rapid.SliceOfN(rapid.SampledFrom([]tripwire.Tripwire{{Kind: tripwire.Mentions, Arg: "fee rises"}, {Kind: tripwire.Number, Arg: "fee > 5%"}}), 0, 1).Draw(t, "rules"),
		}})
		readings := make([]*Reading, 40)
		for i := range readings {
			readings[i] = Read(item.Item{Title: phrases(words, 2).Draw(t, "title"), Author: phrases(words, 1).Draw(t, "author"), Text: phrases(words, 40).Draw(t, "body")})
		}
		leads, err := leadsIn(x, readings, 0)
		if err != nil || !x.Narrows() {
			t.Fatal(err)
		}
		after := rapid.Int64Range(0, 40).Draw(t, "after")
		want := slices.DeleteFunc(slices.Clone(leads), func(l Lead) bool { return l.Item <= after })
		if later, err := leadsIn(x, readings, after); err != nil || !slices.Equal(later, want) {
			t.Fatalf("the later leads are %v, %v; want %v", later, err, want)
		}
		most := map[int64]float64{}
		for _, l := range leads {
			most[l.Item] = l.Most
		}
		passedOver += len(readings) - len(leads)
		for i, r := range readings {
			for _, f := range x.Match(r) {
				bound := most[int64(i+1)]
				if matches++; f.Score > bound || f.Tripped && bound != Unbounded {
					t.Fatalf("item %d has %+v, but at most %v", i+1, f, bound)
				} else if f.Score == bound {
					exact++
				}
			}
		}
	})
	if exact == 0 || passedOver == 0 {
		t.Errorf("of %d matches %d were foreseen exactly, and %d items were passed over", matches, exact, passedOver)
	}
}

func TestWordsThatNeverMeetAreNoLead(t *testing.T) {
	x := NewIndex([]Query{{Key: "q", Text: "The team meeting about the quarry is by the estuary in July", Tripwires: []tripwire.Tripwire{{Kind: tripwire.Mentions, Arg: "team meeting"}}}})
	leads, err := leadsIn(x, []*Reading{
		Read(item.Item{Text: "The team is at the quarry.\n\nOur meeting was short."}),
		Read(item.Item{Text: "The team is well.\n\nOur meeting was short."}),
		Read(item.Item{Text: "The team meeting was short."}),
	}, 0)
	if err != nil || len(leads) == 0 || leads[len(leads)-1] != (Lead{3, Unbounded}) || len(leads) > 1 && leads[len(leads)-2].Item == 2 {
		t.Errorf("got %v, %v", leads, err)
	}
}

func TestADamagedPageIsReportedOrRead(t *testing.T) {
	seeded(t)
	x, damaged := NewIndex([]Query{cheapest}), 0
	rapid.Check(t, func(t *rapid.T) {
		page := rapid.SliceOf(rapid.Byte()).Draw(t, "page")
		if _, err := x.Leads(library{func(string) bool { return true }, func(int) [][]byte { return [][]byte{page} }}, 0); errors.Is(err, ErrDamaged) {
			damaged++
		}
	})
	if damaged == 0 {
		t.Error("no damage was noticed")
	}
}

func TestEveryAmountIsForeseen(t *testing.T) {
	seeded(t)
	words := strings.Fields("under a an year months half million dozen five $ % 12 2,9 k minus the fee percent is")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			if s := phrases(words, 4).Draw(t, "text"); len(english.Quantities(s)) > 0 && !english.MayHaveQuantity(english.Tokens(s)) {
				t.Fatalf("%q has an amount", s)
			}
		}
	})
}

func TestLayoutsStayAsTheyAreStored(t *testing.T) {
	sum := sha256.New()
	for _, it := range append(inventedMail(50), item.Item{Title: "Fees", Text: "Dr. Lee paid five pounds.\n- see https://fee.example/a\n\n手续费上涨。Colours ran!"}) {
		sum.Write(Read(it).Layout())
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "eedfc1830017ade2" {
		t.Errorf("the digest is %s: stored layouts no longer agree with a reading, so add a migration that empties the concordance", got)
	}
}
