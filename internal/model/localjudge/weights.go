package localjudge

import (
	_ "embed"
	"encoding/json"
	"math"
	"sync"
)

// Weights are the logistic regressions that combine clues. `go run ./bench/judge` fits them.
type Weights struct {
	Meaning Combiner `json:"by_meaning"` // the first pass
	Words   Combiner `json:"by_words"`   // the first pass without the local models
	Verdict Combiner `json:"verdict"`    // the second pass
}

// A Combiner has a bias, and then a weight for each clue.
type Combiner []float64

// Chance returns the probability that the clues give.
func (c Combiner) Chance(clues []float64) float64 { return logistic(c.logOdds(clues)) }

func (c Combiner) logOdds(clues []float64) float64 {
	sum := c[0]
	for i, weight := range c[1:] {
		sum += weight * clues[i]
	}
	return sum
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// logOdds takes the logarithm of a probability.
func logOdds(logarithm float64) float64 { return logarithm - math.Log(1-math.Exp(logarithm)+1e-6) }

//go:embed weights.json
var weightsFile []byte

var fitted = sync.OnceValue(func() (w Weights) {
	_ = json.Unmarshal(weightsFile, &w) // a test holds the file to the clues
	return w
})
