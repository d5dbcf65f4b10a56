// Package transformer runs BERT and DeBERTa encoders from safetensors files.
//
// A batch is its sequences' tokens end to end, with no padding. Dense layers
// take all of those rows at once, and attention takes one sequence at a time.
// So no sequence sees another, and each small program is compiled only once,
// whatever the lengths.
package transformer

import (
	"context"
	"io"
	"runtime"

	"github.com/gomlx/compute"
	"golang.org/x/sync/errgroup"
)

// A Model is safe for many goroutines, until it is closed.
type Model struct {
	config
	engine
	weights *weights
	prefix  string // of the encoder's tensors' names

	positions []float32 // what BERT adds to a token at each position
	distances distances // what DeBERTa has instead

	normalize program // the embeddings
	layers    []layer
	attend    program
	relate    program // DeBERTa's tokens against its distances
	classify  program
}

// Workers is how many goroutines are worth running on one model. Each needs memory of its own.
func Workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// Load prepares a model for sequences of up to longest tokens.
// The model goes on reading word embeddings from the weights file.
func Load(ctx context.Context, configFile []byte, weightsFile io.ReaderAt, longest int) (_ *Model, err error) {
	defer catch(&err)
	m := &Model{config: must(parseConfig(configFile)), weights: readWeights(weightsFile), engine: newEngine()}
	if err := m.load(ctx, longest); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Model) load(ctx context.Context, longest int) (err error) {
	defer catch(&err)
	if m.isDeBERTa() {
		m.prefix = "deberta."
		m.loadDistances(longest)
		m.classify = m.compileClassifier()
	} else {
		m.loadPositions(longest)
	}
	m.normalize = m.compile(func(g *graph) compute.Value {
		return m.layerNorm(g, g.input("rows", m.Width), m.prefix+"embeddings.LayerNorm")
	})
	m.attend = m.compileAttention()

	m.layers = make([]layer, m.Layers)
	var group errgroup.Group
	group.SetLimit(min(Workers(), 4))
	for i := range m.layers {
		group.Go(func() (err error) {
			defer catch(&err)
			check(ctx.Err())
			m.layers[i] = m.loadLayer(i)
			return nil
		})
	}
	return group.Wait()
}

// loadPositions also adds the embedding of the first segment, which is the only one that we use.
func (m *Model) loadPositions(longest int) {
	m.positions = make([]float32, longest*m.Width)
	m.weights.rows("embeddings.position_embeddings.weight", 0, m.positions)
	segment := make([]float32, m.Width)
	m.weights.rows("embeddings.token_type_embeddings.weight", 0, segment)
	for i := range m.positions {
		m.positions[i] += segment[i%m.Width]
	}
}

// Close frees the weights.
func (m *Model) Close() { m.backend.Finalize() }

// encode returns a row for each token, or with firstOnly for each sequence's first token.
func (m *Model) encode(ctx context.Context, batch [][]int32, firstOnly bool) tensor {
	x, lengths := m.embed(batch)
	for i, layer := range m.layers {
		check(ctx.Err())
		x = m.runLayer(layer, x, lengths, firstOnly && i == len(m.layers)-1)
	}
	return x
}

func (m *Model) embed(batch [][]int32) (x tensor, lengths []int) {
	tokens := 0
	for _, ids := range batch {
		lengths = append(lengths, len(ids))
		tokens += len(ids)
	}
	x = m.zeros(tokens, m.Width)
	table, rest := m.prefix+"embeddings.word_embeddings.weight", x.data
	for _, ids := range batch {
		for i, id := range ids {
			m.weights.rows(table, int(id), rest[i*m.Width:][:m.Width])
		}
		if m.positions != nil {
			for i, value := range m.positions[:len(ids)*m.Width] {
				rest[i] += value
			}
		}
		rest = rest[len(ids)*m.Width:]
	}
	return m.normalize.run(x), lengths
}
