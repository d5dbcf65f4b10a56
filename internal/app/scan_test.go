package app

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// chatter makes short texts from so few words that most match, and many tie or repeat.
type chatter struct{ *rand.Rand }

func (c chatter) words(least, most int) string {
	vocabulary := strings.Fields("Paybridge fee rises processor cheapest revenue 12% 3% the not is good work designer team")
	words := make([]string, least+c.IntN(most-least+1))
	for i := range words {
		words[i] = vocabulary[c.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func (c chatter) lines(first, count int) (lines []map[string]string) {
	for id := first; id < first+count; id++ {
		body := c.words(2, 6) + []string{". The ", ".\n\n"}[c.IntN(2)] + c.words(2, 6) + "."
		lines = append(lines, map[string]string{"id": fmt.Sprint("m", id), "title": c.words(1, 2), "text": body})
	}
	return lines
}

func (c chatter) query() watch.Query {
	q := watch.Query{Key: "k", Text: c.words(1, 6), Context: []string{c.words(0, 2)}}
	if c.IntN(4) == 0 {
		q.Tripwires = []tripwire.Tripwire{{Kind: tripwire.Mentions, Arg: "fee rises"}}
	}
	return q
}

// kept is what an entry would keep of all that was found.
func kept(found []mind.Evidence) []mind.Evidence {
	return append(without(found, isPassage), mind.Shortlist(without(found, func(ev mind.Evidence) bool { return !isPassage(ev) }))...)
}

// agreesWithReadingEverything compares what keep takes of each, and returns how many findings the scans were spared.
func agreesWithReadingEverything(t *testing.T, a *App, c chatter, keep func([]mind.Evidence) []mind.Evidence) int {
	t.Helper()
	return must(read(t.Context(), a, func(tx *store.Tx) (spared int, _ error) {
		readings := map[int64]*watch.Reading{}
		for id := range tx.Counters().LastItem {
			if it := must(tx.Item(id + 1))(t); it != nil {
				readings[it.ID] = watch.Read(*it)
			}
		}
		for range 8 {
			q := c.query()
			index := watch.NewIndex([]watch.Query{q})
			var all []mind.Evidence
			for id := range tx.Counters().LastItem + 1 {
				if r := readings[id]; r != nil {
					all = append(all, mind.AsEvidence(index.Match(r), *must(tx.Item(id))(t))...)
				}
			}
			s := must(scanItems(tx, q, nil))(t)
			if got, want := keep(s.found), keep(all); !reflect.DeepEqual(got, want) {
				t.Fatalf("%+v keeps\n%+v, want\n%+v", q, got, want)
			}
			spared += len(all) - len(s.found)
		}
		return spared, nil
	}))(t)
}

func notIndexed(t *testing.T, a *App) []store.Run {
	t.Helper()
	return must(read(t.Context(), a, (*store.Tx).UnindexedRuns))(t)
}

func TestAScanKeepsWhatReadingEverythingWould(t *testing.T) {
	a, c := openMind(t), chatter{rand.New(rand.NewPCG(1, 2))}
	check := func(after string, gaps ...store.Run) {
		t.Helper()
		if got := notIndexed(t, a); !slices.Equal(got, gaps) {
			t.Fatalf("after %s the index lacks %v, want %v", after, got, gaps)
		}
		agreesWithReadingEverything(t, a, c, kept)
	}
	ingestLines(t, a, c.lines(1, 200)...)
	if gaps := notIndexed(t, a); len(gaps) > 1 || len(gaps) == 1 && gaps[0].Len() >= fewestIndexed {
		t.Fatalf("the index lacks %v", gaps)
	}
	agreesWithReadingEverything(t, a, c, kept)
	ingestLines(t, a, c.lines(20, 40)...) // new versions
	ingestLines(t, a, c.lines(201, 10)...)
	agreesWithReadingEverything(t, a, c, kept)

	must(write(t.Context(), a, func(tx *store.Tx) (any, error) { return nil, tx.ForgetItem(7) }))(t)
	check("forgetting", store.Run{First: 1, Last: 210})
	ingestLines(t, a, c.lines(211, 1)...)
	check("the next ingest")

	var export bytes.Buffer
	must(a.Export(t.Context(), FormatJSONL, &export))(t)
	a = openMind(t)
	must(a.Import(t.Context(), &export))(t)
	check("an import")
}

func TestAScanThatCatchesUpKeepsWhatAFreshOneWould(t *testing.T) {
	a, c := openMind(t), chatter{rand.New(rand.NewPCG(5, 6))}
	scans := make([]*scan, 8)
	for i := range scans {
		scans[i] = &scan{query: c.query()}
	}
	next := 1
	// Some stay out of the position index, and some enter it along with items that were scanned.
	for _, count := range []int{70, 10, 100, 1, 64} {
		ingestLines(t, a, c.lines(next, count)...)
		next += count
		must(read(t.Context(), a, func(tx *store.Tx) (any, error) {
			for i, earlier := range scans {
				scans[i] = must(scanItems(tx, earlier.query, earlier))(t)
				if got, want := kept(scans[i].found), kept(must(scanItems(tx, earlier.query, nil))(t).found); !reflect.DeepEqual(got, want) {
					t.Fatalf("after %d more, %+v keeps\n%+v, want\n%+v", count, earlier.query, got, want)
				}
			}
			return nil, nil
		}))(t)
	}
}

func TestJudgedPassagesMakeRoomForLesserOnes(t *testing.T) {
	a, c := openMind(t), chatter{rand.New(rand.NewPCG(3, 4))}
	ingestLines(t, a, c.lines(1, 300)...)
	believe(t, a, "k", "Paybridge is the cheapest processor", mind.Draft{})
	must(write(t.Context(), a, func(tx *store.Tx) (any, error) {
		for _, ev := range must(tx.Evidence("k"))(t) {
			ev.Label = mind.Unrelated
			must(tx.AddEvidence(ev))(t)
		}
		if err := rewatch(tx, must(liveEntry(tx, "k"))(t), nil); err != nil {
			return nil, err
		}
		stored := must(tx.Evidence("k"))(t)
		all := must(scanForStories(tx, must(liveEntry(tx, "k"))(t).Query(), everyStory, nil))(t).found
		want, got := mind.Shortlist(without(all, judgedIn(stored))), mind.Shortlist(without(stored, func(ev mind.Evidence) bool { return !isPassage(ev) }))
		if len(want) != mind.ShortlistSize || !slices.EqualFunc(got, want, func(a, b mind.Evidence) bool { return a.Item == b.Item && a.Quote == b.Quote }) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		return nil, nil
	}))(t)
}

func TestAScanOfManyMatchesStopsLookingForContraryOnes(t *testing.T) {
	a, c := openMind(t), chatter{rand.New(rand.NewPCG(1, 2))}
	ingestLines(t, a, c.lines(1, 3*mostReadForContrary)...)
	agreeing := func(found []mind.Evidence) []mind.Evidence {
		return kept(without(found, func(ev mind.Evidence) bool { return isPassage(ev) && ev.Side().Contrary }))
	}
	if agreesWithReadingEverything(t, a, c, agreeing) == 0 {
		t.Error("every match was read")
	}
}
