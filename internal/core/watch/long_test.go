package watch

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func TestALongItemIsMatchedAsIfWhole(t *testing.T) {
	queries := []Query{
		{Key: "quarry", Text: "the quarry stays open", Tripwires: []tripwire.Tripwire{{Kind: tripwire.Mentions, Arg: "quarry floods"}}},
		{Key: "ferry", Text: "the island ferry sails daily"},
	}
	index := NewIndex(queries)
	const denial = "It is not true that the quarry floods. "
	for _, gap := range []string{" ", "\n\n"} {
		filler := strings.Repeat("Lorries came and went."+gap, pieceBytes/(22+len(gap))-600)
		// The first piece ends among the denials.
		it := item.Item{Title: "Diary", Text: "The island ferry is old. The quarry stays open. " + filler + strings.Repeat(denial, 1500) +
			"The quarry floods in May. " + filler + "The quarry floods in June. The island ferry sails daily."}
		long, whole := Read(it), readWhole(it, it.Own())
		got, want := index.Match(long), index.Match(whole)
		if len(long.pieces) < 2 || len(got) != 3 || got[0].Quote != "The quarry floods in May." || !reflect.DeepEqual(got, want) {
			t.Errorf("%d pieces gave %+v, want %+v", len(long.pieces), got, want)
		}
		var positions PositionIndex
		positions.Add(7, long.Layout())
		for _, q := range queries {
			leads, err := NewIndex([]Query{q}).Leads(library{
				occurs: func(string) bool { return true },
				page:   func(number int) [][]byte { return positions.Pages()[number : number+1] },
			}, 0)
			if found := got[slices.IndexFunc(got, func(f Finding) bool { return f.Key == q.Key })]; err != nil || len(leads) != 1 || leads[0].Most < found.Score {
				t.Errorf("%+v has the leads %v, %v", found, leads, err)
			}
		}
		if !slices.Equal(long.Terms(), whole.Terms()) {
			t.Errorf("the terms are %q, want %q", long.Terms(), whole.Terms())
		}
	}
}
