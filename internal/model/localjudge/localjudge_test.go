package localjudge

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

var (
	held = time.Date(2031, 3, 3, 9, 0, 0, 0, time.UTC)
	rent = mind.Entry{Key: "rent", Kind: mind.Belief, Status: mind.Open, Born: mind.Mark{At: held}, Content: mind.Content{
		Value: "The workshop rent is $900 a month", Alternatives: []string{"It falls", "It rises"},
	}}
	letter = item.Item{Title: "Re: [tenants] Your workshop", Time: held, Text: "Dear Ana,\n\nI hope that the new kiln is behaving. " +
		"The workshop rent will be $1,100 a month from May.\n\nx <- read_csv(path_to_file); y = f(x)\n\n> The rent is fine.\n"}
)

// alike embeds every text the same, and finds a contradiction and a rise wherever the new rent is named.
type alike struct{}

func (alike) Embed(_ context.Context, texts []string) ([][]float32, error) {
	return slices.Repeat([][]float32{{1}}, len(texts)), nil
}

func (alike) Entail(_ context.Context, pairs []meaning.Pair) (all []meaning.Odds, _ error) {
	sure, not := math.Log(0.9998), math.Log(0.0001)
	for _, p := range pairs {
		odds := meaning.Odds{Entails: not, Neutral: sure, Contradicts: not}
		if named := strings.Contains(p.Premise, "$1,100"); named && p.Hypothesis == "It rises" {
			odds.Entails, odds.Neutral = sure, not
		} else if named {
			odds.Contradicts, odds.Neutral = sure, not
		}
		all = append(all, odds)
	}
	return all, nil
}

func finderFor(t *testing.T, e mind.Entry, models Models) *Finder {
	c := &Claim{Entry: e, Vectors: [][]float32{{1}, {1}, {1}}}
	if err := c.Weigh(1000, func(string) (int, error) { return 1, nil }); err != nil {
		t.Fatal(err)
	}
	f, err := NewFinder(t.Context(), models, []*Claim{c})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOnlyAnAuthorsOwnProseIsRead(t *testing.T) {
	want := []string{"Your workshop", "I hope that the new kiln is behaving.", "The workshop rent will be $1,100 a month from May."}
	if got := Cut(letter).Texts(); !slices.Equal(got, want) {
		t.Errorf("read %q", got)
	}
	if got := Cut(item.Item{Text: strings.Repeat("The kiln is hot. ", MostSentences+5)}); len(got.Body) != MostSentences {
		t.Errorf("read %d sentences", len(got.Body))
	}
}

func TestEachClueHasAWeight(t *testing.T) {
	vectors := [][]float32{{1}, {1}, {1}}
	for want, leads := range map[*Combiner][][]Lead{
		new(fitted().Meaning): finderFor(t, rent, alike{}).Leads(letter, vectors), new(fitted().Words): finderFor(t, rent, nil).Leads(letter, nil),
	} {
		if len(leads[0][0].Clues)+1 != len(*want) {
			t.Errorf("%d clues have %d weights; run bench/judge", len(leads[0][0].Clues), len(*want)-1)
		}
	}
}

func TestAnItemThatTripsARuleIsNotJudgedToo(t *testing.T) {
	ruled := rent
	ruled.IfNumber = []string{"rent > $1000"}
	if with, without := finderFor(t, ruled, nil).Pairs(letter, nil), finderFor(t, rent, nil).Pairs(letter, nil); len(with) != 0 || len(without) != 1 {
		t.Errorf("%d pairs with the rule, and %d without", len(with), len(without))
	}
}

func TestOlderMailAndDismissalsCountForLessButDoNotSilence(t *testing.T) {
	plain := Case{Entry: rent, Pair: finderFor(t, rent, nil).Pairs(letter, nil)[0]}
	plain.Pair.Quote = plain.Pair.Found.Sentences[0] // the first pass may well prefer the wrong one
	older, dismissed := plain, plain
	older.Pair.Time, dismissed.Dismissals = held.AddDate(0, 0, -1), 9
	verdicts, err := Judge(t.Context(), alike{}, "m", []Case{plain, older, dismissed})
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range verdicts {
		if v.Label != mind.Challenged || !strings.Contains(v.Quote, "$1,100") || v.PointsTo != "It rises" || i > 0 && v.Score >= verdicts[0].Score {
			t.Errorf("case %d: %+v", i, v)
		}
	}
}
