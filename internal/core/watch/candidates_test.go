package watch

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// Candidates and the index both pass over items by their terms. Neither may
// lose one that a reading of every sentence would find.
func TestNarrowingLosesNothing(t *testing.T) {
	seeded(t)
	words := strings.Fields("Paybridge paybridge fee fees rises processor cheapest Q1 revenue 12% 3% the not good work designer. March 手续费")
	phrase := func(most int) *rapid.Generator[string] { return phrases(words, most) }
	matches := 0
	rapid.Check(t, func(t *rapid.T) {
		q := Query{
			Key: phrase(2).Draw(t, "key"), Text: phrase(9).Draw(t, "text"),
			Context: rapid.SliceOfN(phrase(4), 0, 2).Draw(t, "context"), Cues: rapid.SliceOfN(phrase(2), 0, 1).Draw(t, "cues"),
			Tripwires: rapid.SliceOfN(rapid.SampledFrom([]tripwire.Tripwire{{Kind: tripwire.Mentions, Arg: "fee rises"}, {Kind: tripwire.Number, Arg: "fee > 5%"}}), 0, 1).Draw(t, "rules"),
		}
		var readings []*Reading
		holding := map[string][]int64{}
		for id := range int64(40) {
			r := Read(item.Item{Title: phrase(2).Draw(t, "title"), Author: phrase(1).Draw(t, "author"), Text: phrase(10).Draw(t, "body")})
			readings = append(readings, r)
			for _, term := range r.Terms() {
				holding[term] = append(holding[term], id)
			}
		}
		ids, all, err := q.Candidates(func(term string) ([]int64, error) { return holding[term], nil })
		if err != nil {
			t.Fatal(err)
		}
		index, exhaustive := NewIndex([]Query{q}), NewIndex([]Query{q})
		exhaustive.always = nil
		for id := range exhaustive.probes {
			exhaustive.always = append(exhaustive.always, int32(id))
		}
		for id, r := range readings {
			found := index.Match(r)
			if want := exhaustive.Match(r); !reflect.DeepEqual(found, want) {
				t.Fatalf("item %d: the index finds %+v, want %+v", id, found, want)
			}
			if matches += len(found); len(found) > 0 && !all && !slices.Contains(ids, int64(id)) {
				t.Fatalf("item %d has %+v, but is not among the candidates %v", id, found, ids)
			}
		}
	})
	if matches == 0 {
		t.Error("no item matched, so nothing was tested")
	}
}

func TestCandidatesLeaveOutItemsWithTooFewTerms(t *testing.T) {
	holding := map[string][]int64{"cheapest": {2, 3}, "processor": {1, 3}, "stay": {1, 4}}
	ids, all, err := cheapest.Candidates(func(term string) ([]int64, error) { return holding[term], nil })
	if err != nil || all || !slices.Contains(ids, 3) || slices.Contains(ids, 4) {
		t.Errorf("got %v, all %v, error %v", ids, all, err)
	}
}
