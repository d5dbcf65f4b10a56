package localjudge

import (
	"math"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/text"
)

// A Claim is an entry as the first pass looks for it.
type Claim struct {
	Entry   mind.Entry
	Vectors [][]float32 // of ClaimTexts, or nil to go by words alone

	rarity       map[string]float64 // of each of its terms
	terms        []string
	total        float64 // of rarity
	outcomeTerms []string
}

// ClaimTexts returns what to embed of an entry: its value, its cues, and then its outcomes.
func ClaimTexts(e mind.Entry) []string { return slices.Concat([]string{e.Value}, e.Cues, e.Outcomes()) }

// Weigh finds out how rare the claim's terms are among the items. A rare
// name that a passage shares is strong evidence of the same subject.
func (c *Claim) Weigh(items int, holding func(term string) (int, error)) error {
	// A Mind with few items says little about rarity, so it starts from some imagined ones.
	const imagined, imaginedHolding = 100, 2
	c.terms, c.rarity, c.total = distinctTerms(c.Entry.Value), map[string]float64{}, 0
	for _, term := range c.terms {
		n, err := holding(term)
		if err != nil {
			return err
		}
		c.rarity[term] = math.Log(float64(items+imagined) / float64(n+imaginedHolding))
		c.total += c.rarity[term]
	}
	c.outcomeTerms = slices.DeleteFunc(distinctTerms(c.Entry.Outcomes()...), func(term string) bool { return c.rarity[term] > 0 })
	return nil
}

// shared returns the sum and the greatest of the rarities of the claim's terms that any of the sets has.
func (c *Claim) shared(sets ...termSet) (sum, greatest float64) {
	for _, term := range c.terms {
		if slices.ContainsFunc(sets, func(set termSet) bool { return set[term] }) {
			sum, greatest = sum+c.rarity[term], max(greatest, c.rarity[term])
		}
	}
	return sum, greatest
}

type termSet map[string]bool

// share returns the part of terms that the set has.
func (s termSet) share(terms []string) float64 {
	n := 0
	for _, term := range terms {
		if s[term] {
			n++
		}
	}
	return float64(n) / float64(max(len(terms), 1))
}

func distinctTerms(texts ...string) (terms []string) {
	for _, s := range texts {
		terms = append(terms, text.Terms(s)...)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
