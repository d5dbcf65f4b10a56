package transformer

import (
	"math"
	"slices"

	"github.com/gomlx/compute"
)

// distances are DeBERTa's relative positions. It has an embedding for each
// bucket of distances from key to query, and adds two terms to an attention
// score: the query against that embedding, and the key against it.
type distances struct {
	buckets    []int  // of each distance from 0 up; a negative distance has the negative bucket
	embeddings tensor // of the buckets that the longest sequence can reach, lowest first
}

// bucket is the distance itself when that is short, and then grows with its logarithm.
func (c config) bucket(distance int) int {
	near := float64(c.Buckets / 2)
	if float64(distance) <= near {
		return distance
	}
	far := math.Log(float64(distance)/near) / math.Log(float64(c.FarthestDistance-1)/near)
	return int(near + math.Ceil(far*(near-1)))
}

func (m *Model) loadDistances(longest int) {
	for distance := range longest {
		m.distances.buckets = append(m.distances.buckets, m.bucket(distance))
	}
	reach := m.bucket(longest - 1)
	stored := m.zeros(2*reach+1, m.Width)
	m.weights.rows(m.prefix+"encoder.rel_embeddings.weight", m.Buckets-reach, stored.data)
	m.distances.embeddings = m.compile(func(g *graph) compute.Value {
		return m.layerNorm(g, g.input("rows", m.Width), m.prefix+"encoder.LayerNorm")
	}).run(stored)

	m.relate = m.compile(func(g *graph) compute.Value {
		tokens := must(g.DynamicReshape(g.input("tokens", m.Width),
			compute.DynamicDimensionSpec{Name: "tokens"},
			compute.DynamicDimensionSpec{Static: m.Heads},
			compute.DynamicDimensionSpec{Static: m.headWidth()}))
		buckets := g.input("buckets", m.Heads, m.headWidth())
		return must(g.DotGeneral(tokens, []int{2}, []int{1}, buckets, []int{2}, []int{1}, compute.DotGeneralConfig{}))
	})
}

// projectDistances is done once, since it does not depend on the text. The result is scaled as scores are.
func (m *Model) projectDistances(projection program) []float32 {
	scaled, scale := projection.run(m.distances.embeddings).data, float32(m.attentionScale())
	for i := range scaled {
		scaled[i] *= scale
	}
	return scaled
}

// distanceScores are indexed by head, token and bucket, for the buckets from -reach to reach.
type distanceScores struct {
	ofQueries, ofKeys tensor
	reach             int
}

func (m *Model) scoreDistances(l layer, in attentionInput) distanceScores {
	buckets := m.distances.buckets
	reach := buckets[slices.Max(in.lengths)-1]
	score := func(tokens tensor, projected []float32) tensor {
		unreached := buckets[len(buckets)-1] - reach
		return m.relate.run(tokens, m.tensorOf(projected[unreached*m.Width:], 2*reach+1, m.Heads, m.headWidth()))
	}
	return distanceScores{score(in.queries, l.distanceKeys), score(in.keys, l.distanceQueries), reach}
}

// distanceBias picks out one sequence's terms, by query, head and key.
func (m *Model) distanceBias(s distanceScores, queries, keys span) tensor {
	bias, width := m.zeros(1, queries.count, m.Heads, keys.count), 2*s.reach+1
	columns := make([]int, 2*keys.count-1) // by distance, highest first
	for distance, bucket := range m.distances.buckets[:keys.count] {
		columns[keys.count-1-distance], columns[keys.count-1+distance] = s.reach+bucket, s.reach-bucket
	}
	for head := range m.Heads {
		ofQueries := s.ofQueries.data[head*len(s.ofQueries.data)/m.Heads+queries.first*width:]
		ofKeys := s.ofKeys.data[head*len(s.ofKeys.data)/m.Heads+keys.first*width:]
		for query := range queries.count {
			row := bias.data[(query*m.Heads+head)*keys.count:]
			for key, column := range columns[keys.count-1-query:][:keys.count] {
				row[key] = ofQueries[query*width+column] + ofKeys[key*width+column]
			}
		}
	}
	return bias
}
