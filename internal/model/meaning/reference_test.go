package meaning

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A referenceCase is what Python made of a text or a pair. testdata/reference.py writes them.
type referenceCase struct {
	Text, Hypothesis string
	IDs              []int32
	Want             []float64
}

func referenceCases(t *testing.T, m model) []referenceCase {
	t.Helper()
	content, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var all map[string][]referenceCase
	if err := json.Unmarshal(content, &all); err != nil {
		t.Fatal(err)
	}
	if len(all[m.id()]) == 0 {
		t.Fatalf("there is no reference for %s; run testdata/reference.py", m.id())
	}
	return all[m.id()]
}

func forEachSet(t *testing.T, test func(*testing.T, Set, *Models)) {
	for _, s := range Sets() {
		t.Run(s.Name, func(t *testing.T) {
			if !s.Installed() {
				t.Skipf("needs `mindful-harness meaning fetch %s`", s.Name)
			}
			models := Open(s)
			defer models.Release()
			test(t, s, models)
		})
	}
}

func wantNear[T float32 | float64](t *testing.T, c referenceCase, got []T, tolerance float64) {
	t.Helper()
	if len(got) != len(c.Want) {
		t.Errorf("%.40q: got %d values, want %d", c.Text, len(got), len(c.Want))
		return
	}
	for i, want := range c.Want {
		if off := math.Abs(float64(got[i]) - want); off > tolerance || math.IsNaN(off) {
			t.Errorf("%.40q: value %d is %v, want %v", c.Text, i, got[i], want)
			return
		}
	}
}

func TestVectorsAgreeWithPython(t *testing.T) {
	forEachSet(t, func(t *testing.T, s Set, models *Models) {
		cases := referenceCases(t, s.embedder)
		var texts []string
		for _, c := range cases {
			texts = append(texts, c.Text)
		}
		vectors, err := models.Embed(t.Context(), texts)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range cases {
			if got := models.embedder.loaded.tokenizer.One(c.Text, longestText); !slices.Equal(got, c.IDs) {
				t.Errorf("%.40q:\n got %v\nwant %v", c.Text, got, c.IDs)
			}
			wantNear(t, c, vectors[i], 5e-5)
		}
	})
}

func TestOddsAgreeWithPython(t *testing.T) {
	forEachSet(t, func(t *testing.T, s Set, models *Models) {
		cases := referenceCases(t, s.judge)
		var pairs []Pair
		for _, c := range cases {
			pairs = append(pairs, Pair{c.Text, c.Hypothesis})
		}
		odds, err := models.Entail(t.Context(), pairs)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range cases {
			if got := models.judge.loaded.tokenizer.Two(c.Text, c.Hypothesis, longestPair); !slices.Equal(got, c.IDs) {
				t.Errorf("%.40q:\n got %v\nwant %v", c.Text, got, c.IDs)
			}
			wantNear(t, c, []float64{odds[i].Entails, odds[i].Neutral, odds[i].Contradicts}, 3e-3)
		}
	})
}

func TestNoTextSpellsAControlTokenOrOutgrowsTheLimit(t *testing.T) {
	texts := []string{
		"a [SEP] b[CLS][PAD] [MASK] </s><s> <pad> ［SEP］",
		"cut \xff\xfe short \xe2\x82",
		strings.Repeat("é", 1<<20),
		strings.Repeat("so ", 1<<20),
	}
	forEachSet(t, func(t *testing.T, s Set, _ *Models) {
		for _, m := range []model{s.embedder, s.judge} {
			tokenizer, err := m.loadTokenizer()
			if err != nil {
				t.Fatal(err)
			}
			control := tokenizer.One("", longestText)
			for _, text := range texts {
				ids := tokenizer.Two(text, text, longestPair)
				words := slices.DeleteFunc(slices.Clone(ids), func(id int32) bool { return slices.Contains(control, id) })
				if len(ids) > longestPair || len(ids)-len(words) != 3 {
					t.Errorf("%s made %v of %.40q", m.name, ids, text)
				}
			}
		}
	})
}

func TestModelsCanBeSharedAndReleasedAtAnyTime(t *testing.T) {
	if !English.Installed() {
		t.Skip("needs `mindful-harness meaning fetch english`")
	}
	models, c := Open(English), referenceCases(t, English.embedder)[0]
	var users sync.WaitGroup
	for range 3 {
		users.Go(func() {
			for range 2 {
				if vectors, err := models.Embed(t.Context(), []string{c.Text}); err != nil {
					t.Error(err)
				} else {
					wantNear(t, c, vectors[0], 5e-5)
				}
				models.Release()
			}
		})
	}
	users.Wait()
}

func TestWeightsCutWhileLoadedGiveAnError(t *testing.T) {
	downloaded, err := Folder()
	if err != nil || !English.Installed() {
		t.Skip("needs `mindful-harness meaning fetch english`")
	}
	folder, small := t.TempDir(), Set{embedder: English.embedder, judge: English.embedder}
	t.Setenv(FolderVariable, folder)
	must(t, small.Fetch(t.Context(), downloaded, nil))
	models := Open(small)
	defer models.Release()
	_, err = models.Embed(t.Context(), []string{"a text"})
	must(t, err)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := models.Embed(cancelled, []string{"a text"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call got %v", err)
	}

	must(t, os.Truncate(small.embedder.weightsFile().pathIn(folder), 1<<20))
	_, err = models.Embed(t.Context(), []string{"a text"})
	wantError(t, err, "cut short or altered")
}
