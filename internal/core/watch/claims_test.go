package watch

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

const sharedData = "../../../../shared/data"

// A labelled is a passage, or a claim with the passages that bear on it.
type labelled struct {
	ID, Text string
	Stance   map[string]string
}

func sharedFiles(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(sharedData, pattern))
	if len(paths) == 0 {
		t.Skip("shared data is absent")
	}
	return paths
}

func readLabelled(t testing.TB, pattern string) (all []labelled) {
	t.Helper()
	path := sharedFiles(t, pattern)[0]
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var r io.Reader = f
	if filepath.Ext(path) == ".gz" {
		if r, err = gzip.NewReader(f); err != nil {
			t.Fatal(err)
		}
	}
	for lines := json.NewDecoder(r); lines.More(); {
		var l labelled
		if err := lines.Decode(&l); err != nil {
			t.Fatal(err)
		}
		all = append(all, l)
	}
	return all
}

func readMail(t testing.TB, pattern string) (mail []*Reading) {
	t.Helper()
	for _, path := range sharedFiles(t, pattern) {
		for part := range format.Walk(path, format.Options{}) {
			result := part.Parse()
			if result.Err != nil {
				t.Fatal(result.Err)
			}
			for _, it := range result.Items {
				mail = append(mail, Read(it))
			}
		}
	}
	return mail
}

func beliefsOf(claims []labelled) (queries []Query) {
	for _, c := range claims {
		key := "c" + c.ID
		queries = append(queries, Query{Key: key, Text: c.Text, Context: []string{key}})
	}
	return queries
}

// A corpus stands in for the store.
type corpus struct {
	readings []*Reading
	holding  map[string]int
}

func corpusOf(passages []labelled) corpus {
	c := corpus{holding: map[string]int{}}
	for _, p := range passages {
		r := Read(item.Item{ExternalID: p.ID, Text: p.Text})
		c.readings = append(c.readings, r)
		for _, term := range r.Terms() {
			c.holding[term]++
		}
	}
	return c
}

// firstFive returns, for each query, the passages that lead its evidence.
func (c corpus) firstFive(queries []Query) [][]string {
	const shortlistSize = 30 // as the Mind keeps
	type evidence struct {
		Finding
		passage string
	}
	found := map[string][]evidence{}
	index := NewIndex(queries)
	for _, r := range c.readings {
		for _, f := range index.Match(r) {
			found[f.Key] = append(found[f.Key], evidence{f, r.item.ExternalID})
		}
	}
	rarity := func(term string) float64 { return rank.Rarity(c.holding[term], len(c.readings)) }
	leading := make([][]string, len(queries))
	for i, q := range queries {
		slices.SortStableFunc(found[q.Key], func(a, b evidence) int { return cmp.Compare(b.Score, a.Score) })
		var kept []Finding
		var passages, stories []string
		for _, ev := range found[q.Key] {
			if len(kept) == shortlistSize {
				break
			}
			if story := Story(ev.Quote); !slices.Contains(stories, story) {
				kept, passages, stories = append(kept, ev.Finding), append(passages, ev.passage), append(stories, story)
			}
		}
		for _, at := range Rank(q, kept, rarity)[:min(len(kept), 5)] {
			leading[i] = append(leading[i], passages[at])
		}
	}
	return leading
}

// recall averages the share of a claim's passages, of any of the stances, that are among its leading ones.
func recall(claims []labelled, leading [][]string, stances ...string) float64 {
	var sum, judged float64
	for i, c := range claims {
		var wanted, found float64
		for passage, stance := range c.Stance {
			if slices.Contains(stances, stance) {
				wanted++
				if slices.Contains(leading[i], passage) {
					found++
				}
			}
		}
		if wanted > 0 {
			sum, judged = sum+found/wanted, judged+1
		}
	}
	return sum / judged
}

// shareWithEvidence returns the share of queries that find anything in readings.
func shareWithEvidence(queries []Query, readings []*Reading) float64 {
	index, keys := NewIndex(queries), map[string]bool{}
	for _, r := range readings {
		for _, f := range index.Match(r) {
			keys[f.Key] = true
		}
	}
	return float64(len(keys)) / float64(len(queries))
}

func TestClimateClaimsFindTheirPassagesButNotUnrelatedMail(t *testing.T) {
	const keywordRecall = 0.312 // FTS5 with BM25, from the data's README
	claims := readLabelled(t, "claims/climate-fever/queries.jsonl")
	beliefs := beliefsOf(claims)
	leading := corpusOf(readLabelled(t, "claims/climate-fever/items.jsonl*")).firstFive(beliefs)
	found := recall(claims, leading, "supports", "refutes")
	disturbed := shareWithEvidence(beliefs, readMail(t, "mail/r-*.mbox"))
	t.Logf("recall@5 %.3f, of refuting passages %.3f; %.1f%% of beliefs have evidence from the R lists",
		found, recall(claims, leading, "refutes"), 100*disturbed)
	if found < 0.9*keywordRecall || disturbed > 0.1 {
		t.Error("want 90% of the keyword search's recall, and evidence from the R lists for at most 10%")
	}
}
