package transformer

import (
	"fmt"

	"github.com/gomlx/compute"
)

// A layer is one block of the encoder.
type layer struct {
	query, key, value program
	finish            program // everything after attention

	// DeBERTa's distances, projected as queries and as keys.
	distanceQueries, distanceKeys []float32
}

func (m *Model) loadLayer(index int) layer {
	name := fmt.Sprintf("%sencoder.layer.%d.", m.prefix, index)
	projection := func(role string) program {
		if m.isDeBERTa() {
			role += "_proj"
		}
		return m.compile(func(g *graph) compute.Value {
			return m.dense(g, g.input("rows", m.Width), name+"attention.self."+role, compute.ActivationNone)
		})
	}
	l := layer{query: projection("query"), key: projection("key"), value: projection("value")}
	l.finish = m.compile(func(g *graph) compute.Value {
		attended, x := g.input("rows", m.Width), g.input("rows", m.Width)
		attended = m.dense(g, attended, name+"attention.output.dense", compute.ActivationNone)
		x = m.layerNorm(g, must(g.Add(attended, x)), name+"attention.output.LayerNorm")
		y := m.dense(g, x, name+"intermediate.dense", compute.ActivationGelu)
		y = m.dense(g, y, name+"output.dense", compute.ActivationNone)
		return m.layerNorm(g, must(g.Add(y, x)), name+"output.LayerNorm")
	})

	// A first run packs the matrices, and frees what was read before the next layer is.
	row := m.zeros(1, m.Width)
	l.query.run(row)
	l.key.run(row)
	l.value.run(row)
	l.finish.run(row, row)
	if m.isDeBERTa() {
		l.distanceQueries, l.distanceKeys = m.projectDistances(l.query), m.projectDistances(l.key)
	}
	return l
}

func (m *Model) runLayer(l layer, x tensor, lengths []int, firstOnly bool) tensor {
	in := attentionInput{lengths: lengths, firstOnly: firstOnly, keys: l.key.run(x), values: l.value.run(x)}
	if firstOnly {
		x = m.firstRows(x, lengths)
	}
	in.queries = l.query.run(x)
	return l.finish.run(m.attention(l, in), x)
}

func (m *Model) firstRows(x tensor, lengths []int) tensor {
	firsts, row := m.zeros(len(lengths), m.Width), 0
	for i, length := range lengths {
		copy(firsts.data[i*m.Width:], x.data[row*m.Width:][:m.Width])
		row += length
	}
	return firsts
}

func (m *Model) dense(g *graph, x compute.Value, name string, activation compute.ActivationType) compute.Value {
	weight, bias := m.weightAndBias(g, name)
	return must(g.FusedDense(x, weight, bias, compute.DenseConfig{
		Activation:   compute.ActivationConfig{Type: activation},
		WeightLayout: compute.DenseLayoutOutputsInput,
	}))
}

func (m *Model) layerNorm(g *graph, x compute.Value, name string) compute.Value {
	weight, bias := m.weightAndBias(g, name)
	return must(g.FusedLayerNorm(x, weight, bias, compute.FusedLayerNormConfig{Axes: []int{1}, Epsilon: m.Epsilon}))
}

func (m *Model) weightAndBias(g *graph, name string) (weight, bias compute.Value) {
	return m.weights.constant(m.engine, g, name+".weight"), m.weights.constant(m.engine, g, name+".bias")
}
