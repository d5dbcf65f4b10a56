package localjudge

import (
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
)

// A Claim is an entry as the first pass looks for it.
type Claim struct {
	Entry   mind.Entry
	Vectors [][]float32 // of ClaimTexts, or nil to go by words alone

	rarity   map[string]float64 // of each of its terms
	terms    []string
	total    float64 // of rarity
	leeway   float64 // in log-odds
	figures  text.Figures
	triggers []string
}

// ClaimTexts returns what to embed of an entry: its value, its cues, and then its outcomes.
func ClaimTexts(e mind.Entry) []string { return slices.Concat([]string{e.Value}, e.Cues, e.Outcomes()) }

// Weigh finds out how rare the claim's terms are among the items. A rare
// name that a passage shares is strong evidence of the same subject.
func (c *Claim) Weigh(items int, holding func(term string) (int, error)) error {
	// A Mind with few items says little about rarity, so it starts from some imagined ones.
	const imagined, imaginedHolding = 300, 1
	c.terms, c.rarity, c.total = tellingTerms(c.Entry.Value), map[string]float64{}, 0
	for _, term := range c.terms {
		n, err := holding(term)
		if err != nil {
			return err
		}
		c.rarity[term] = math.Log(float64(items+imagined) / float64(n+imaginedHolding))
		c.total += c.rarity[term]
	}
	// Among a few items a passage has few chances to resemble the claim by accident, so each resemblance counts for more.
	const fewItems, mostLeeway = 40, 3
	c.leeway = min(max(0, math.Log(fewItems/float64(max(items, 1)))), mostLeeway)
	c.figures, c.triggers = text.FiguresOf(c.Entry.Value), c.Entry.NeedsJudgement()
	return nil
}

// tellingTerms returns a text's distinct terms, without the name of a currency, which any two prices share.
func tellingTerms(s string) []string {
	terms := slices.Compact(slices.Sorted(slices.Values(text.Terms(s))))
	for _, q := range text.Quantities(s) {
		if q.IsMoney() {
			currency := text.Terms(s[q.Start:q.End])
			terms = slices.DeleteFunc(terms, func(term string) bool {
				return slices.Contains(currency, term) && !strings.ContainsAny(term, "0123456789")
			})
		}
	}
	return terms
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

// triggerNear returns the trigger that is nearest to a sentence, if any is near.
func (c *Claim) triggerNear(sentence []float32) (trigger string) {
	least := nearATrigger
	for i, v := range c.Vectors[len(c.Vectors)-len(c.triggers):] {
		if near := vector.Dot(sentence, v); near >= least {
			trigger, least = c.triggers[i], near
		}
	}
	return trigger
}

type termSet map[string]bool
