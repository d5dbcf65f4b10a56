package meaning

import (
	"context"
	"runtime"
	"runtime/debug"
)

// The most tokens that each model reads.
const (
	longestText = 128
	longestPair = 160
)

// Models runs a set. It is safe for many goroutines.
type Models struct{ embedder, judge lazyModel }

// Open loads nothing: each model is loaded when it is first used.
func Open(s Set) *Models {
	return &Models{
		embedder: lazyModel{model: s.embedder, longest: longestText},
		judge:    lazyModel{model: s.judge, longest: longestPair},
	}
}

// Embed returns a vector of unit length for the start of each text.
func (m *Models) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	err = m.embedder.use(ctx, func(l *loadedModel) error {
		sequences := make([][]int32, len(texts))
		for i, text := range texts {
			sequences[i] = l.tokenizer.One(text, longestText)
		}
		vectors, err = inBatches(ctx, sequences, l.network.Vectors)
		return err
	})
	return vectors, err
}

// A Pair asks whether the hypothesis follows from the premise.
type Pair struct{ Premise, Hypothesis string }

// Odds are natural logarithms of probabilities that sum to one.
type Odds struct{ Entails, Neutral, Contradicts float64 }

// Entail judges each pair. Of a long premise it reads only the start.
func (m *Models) Entail(ctx context.Context, pairs []Pair) (odds []Odds, err error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	err = m.judge.use(ctx, func(l *loadedModel) error {
		sequences := make([][]int32, len(pairs))
		for i, pair := range pairs {
			sequences[i] = l.tokenizer.Two(pair.Premise, pair.Hypothesis, longestPair)
		}
		labelled, err := inBatches(ctx, sequences, l.network.Classify)
		for _, of := range labelled {
			odds = append(odds, Odds{Entails: of["entailment"], Neutral: of["neutral"], Contradicts: of["contradiction"]})
		}
		return err
	})
	return odds, err
}

// Release waits for calls under way, and gives the models' memory back to the
// system. The next call loads them again.
func (m *Models) Release() {
	if embedder, judge := m.embedder.release(), m.judge.release(); embedder || judge {
		runtime.GC() // what a sync.Pool holds outlasts one collection
		debug.FreeOSMemory()
	}
}
