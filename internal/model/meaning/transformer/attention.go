package transformer

import (
	"math"

	"github.com/gomlx/compute"
)

// attentionInput has a row for each token of a batch.
type attentionInput struct {
	queries, keys, values tensor
	lengths               []int
	firstOnly             bool // there is a query only for each sequence's first token
}

// A span is one sequence's rows among a batch's queries or keys.
type span struct{ first, count int }

func (m *Model) compileAttention() program {
	return m.compile(func(g *graph) compute.Value {
		queries := g.input(1, "queries", m.Heads, m.headWidth())
		keys := g.input(1, "keys", m.Heads, m.headWidth())
		values := g.input(1, "keys", m.Heads, m.headWidth())
		options := &compute.ScaledDotProductAttentionConfig{Scale: m.attentionScale()}
		if m.isDeBERTa() {
			options.Bias = g.input(1, "queries", m.Heads, "keys")
		}
		attended, _, err := g.FusedScaledDotProductAttention(queries, keys, values, compute.AttentionAxesLayoutBSHD, options)
		return must(attended, err)
	})
}

func (m *Model) attentionScale() float64 {
	terms := 1
	if m.isDeBERTa() {
		terms = 3 // content to content, to distance, and from distance
	}
	return 1 / math.Sqrt(float64(terms*m.headWidth()))
}

// attention returns a row for each query.
func (m *Model) attention(l layer, in attentionInput) tensor {
	rows := func(t tensor, s span) tensor {
		return m.tensorOf(t.data[s.first*m.Width:], 1, s.count, m.Heads, m.headWidth())
	}
	var scores distanceScores
	if m.isDeBERTa() {
		scores = m.scoreDistances(l, in)
	}
	all := m.zeros(len(in.queries.data)/m.Width, m.Width)
	var queries, keys span
	for _, length := range in.lengths {
		keys = span{keys.first + keys.count, length}
		queries = span{queries.first + queries.count, length}
		if in.firstOnly {
			queries.count = 1
		}
		inputs := []tensor{rows(in.queries, queries), rows(in.keys, keys), rows(in.values, keys)}
		if m.isDeBERTa() {
			inputs = append(inputs, m.distanceBias(scores, queries, keys))
		}
		copy(all.data[queries.first*m.Width:], m.attend.run(inputs...).data)
	}
	return all
}
