package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// onBoth runs a test on each database, whichever is chosen.
func onBoth(t *testing.T, test func(*testing.T, *Store)) {
	t.Run("sqlite", func(t *testing.T) { test(t, fileStore(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, openStore(t, pgtest.Database(t))) })
}

// noise is letters that do not compress, so that they are as long in an index as here.
func noise(length int) string {
	random, letters := rand.New(rand.NewPCG(1, 2)), make([]byte, length) //nolint:gosec // it must be the same each time
	for i := range letters {
		letters[i] = "abcdefghijklmnopqrstuvwxyz"[random.IntN(26)]
	}
	return string(letters)
}

func awkwardTexts() []string {
	long := noise(20000)
	return []string{
		"a", "B", "a\x00", "a\x00b", "a\x01", "a\x0100", "a\xff", "a\xfe", "a\xed\xa0\x80", "a\ufffd", "a ", "é", `a\x41\`, `'"{},%_`, "NULL",
		long, long + "a", long + `b\`, long + "\x00\xff", long[:400], long[:401], strings.Repeat("😀", 99) + long,
	}
}

func TestAnyBytesAreStoredAndFound(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		const recordSet = RecordSet[int]("shelf")
		texts := awkwardTexts()
		same := func(what string, i int, got, want any) {
			t.Helper()
			if fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
				t.Errorf("%s of text %d (%.20q) is %.60q", what, i, texts[i], fmt.Sprint(got))
			}
		}
		must(t, s.Write(t.Context(), now, func(tx *Tx) error {
			for range 2 { // the second time, each meets itself
				for i, x := range texts {
					it := item.Item{Identity: x, Digest: x + "d", ExternalID: x, Source: x, Location: x, Title: x, Author: x, Thread: x, Text: x, Time: now}
					must(t, errors.Join(errOf(tx.PutItem(&it, JoinTerms("word"))),
						tx.Append(mind.Restored(mind.Revision{Mark: tx.Mark(), Entry: mind.Entry{Key: x, Kind: mind.Belief, Status: mind.Open, Content: mind.Content{Value: fmt.Sprint(i)}}})),
						errOf(tx.AddEvidence(mind.Evidence{Key: x, Label: mind.Tripped, Story: x, Item: it.ID, Rule: x, Quote: x})),
						tx.AddAct(mind.Act{Signature: x, Context: x}), tx.SetSetting(x, x), recordSet.Put(tx, Tag{ID: x, State: x, Key: x}, i)))
				}
			}
			return nil
		}))
		must(t, s.Read(t.Context(), now, func(tx *Tx) error {
			for i, x := range texts {
				it := got(tx.ItemByExternalID(x))(t)
				same("the item", i, []string{it.Identity, it.ExternalID, it.Source, it.Location, it.Title, it.Author, it.Thread, it.Text}, slices.Repeat([]string{x}, 8))
				same("the thread", i, got(tx.Around(*it, 2, nil))(t), []int64{int64(i + 1)})
				same("the source's items", i, len(got(tx.Items(ItemFilter{Source: x, Limit: 9}))(t)), 1)
				same("the search by source", i, got(tx.LatestHolding([]string{"word"}, []string{x}, 99, 9))(t), []int64{it.ID})
				same("the entry", i, got(tx.Entry(x))(t).Value, fmt.Sprint(i))
				evidence := got(tx.Evidence(x))(t)
				same("the evidence", i, []any{len(evidence), evidence[0].Story, evidence[0].Quote}, []any{1, x, x})
				same("the repeats", i, got(tx.Repeats(mind.Act{Signature: x, Context: x}))(t), 2)
				same("the setting", i, got(tx.Settings())(t)[x], x)
				same("the record", i, slices.Concat([]int{*got(recordSet.Get(tx, x))(t)}, got(recordSet.In(tx, x))(t), got(recordSet.About(tx, x))(t)), []int{i, i, i})
			}
			same("the sources", 0, got(tx.Sources())(t), slices.Sorted(slices.Values(texts)))
			same("the doubts", 0, len(got(tx.OutlinesDoubted())(t)), len(texts))
			return nil
		}))
	})
}

func TestTextIsOrderedByItsBytes(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		want := []string{"B", "Z", "_", "a", "a\x00", "a\x01", "a b", "a-c", "ab", "é", "日"}
		must(t, s.Write(t.Context(), now, func(tx *Tx) error {
			for _, text := range slices.Backward(want) {
				must(t, tx.SetSetting(text, text))
			}
			for _, by := range []string{"name", "short(name)", "value"} {
				if all := got(list(tx, column[string],
					"SELECT name FROM settings WHERE mind_id = $1 ORDER BY "+by))(t); !slices.Equal(all, want) {
					t.Errorf("by %s: %q", by, all)
				}
			}
			return nil
		}))
	})
}

func TestSearchFindsTheSameOnBothDatabases(t *testing.T) {
	long := noise(9000)
	stored := [][]string{{"plain"}, {"Plain", "café"}, {"CAFÉ", "null"}, {"東京"}, {"two_words", "3.5"}, {"a\x00b"}, {"a\xff"}, {long}, {long + "a"}, {`{"x",y}\`}, {}}
	onBoth(t, func(t *testing.T, s *Store) {
		must(t, s.Write(t.Context(), now, func(tx *Tx) error {
			for i, terms := range stored {
				must(t, errOf(tx.PutItem(&item.Item{Identity: fmt.Sprint(i), Digest: fmt.Sprint(i), Source: fmt.Sprint(i % 2), Time: now}, JoinTerms(terms...))))
			}
			for term, want := range map[string][]int64{
				"plain": {1, 2}, "PLAIN": {1, 2}, "café": {2}, "NULL": {3}, "東": {4}, "東京": {4}, "words": {5}, "5": {5}, "b": {6},
				"a": {6}, "a\xff": {7}, "a\xfe": nil, long: {8}, long + "a": {9}, `"y"`: {10}, "": nil, "*": nil, "plai": nil,
			} {
				if ids := got(tx.Holding(term))(t); !slices.Equal(ids, want) || got(tx.CountHoldingAfter(term, 0))(t) != len(want) {
					t.Errorf("%.20q is in %v, want %v", term, ids, want)
				}
			}
			for want, ids := range map[string][]int64{
				"[2]":   got(tx.LatestHolding([]string{"plain"}, nil, 99, 1))(t),
				"[1]":   got(tx.LatestHolding([]string{"plain"}, nil, 1, 9))(t),
				"[]":    got(tx.LatestHolding([]string{"plain"}, []string{}, 99, 9))(t),
				"[1 2]": got(tx.LatestHolding([]string{"plain"}, []string{"0", "1"}, 99, 1<<40))(t),
				"[3]":   got(tx.LatestHolding([]string{"null", "CAFÉ"}, []string{"0"}, 99, 9))(t),
				"[2 4]": got(tx.LatestHolding(nil, []string{"1"}, 5, 9))(t),
			} {
				if fmt.Sprint(ids) != want {
					t.Errorf("the latest are %v, want %s", ids, want)
				}
			}
			return nil
		}))
	})
}

// got(f())(t) is f's result, and ends the test if f fails.
func got[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}
