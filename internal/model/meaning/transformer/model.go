// Package transformer runs BERT and DeBERTa encoders from safetensors files.
//
// A batch is its sequences' tokens end to end, with no padding. Dense layers
// take all of those rows at once, and attention takes one sequence at a time.
// So no sequence sees another, and each small program is compiled only once,
// whatever the lengths.
package transformer

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"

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

// Vectors returns the mean of each sequence's rows, at unit length.
func (m *Model) Vectors(ctx context.Context, batch [][]int32) (vectors [][]float32, err error) {
	defer catch(&err)
	rest := m.encode(ctx, batch, false).data
	for _, ids := range batch {
		sum := make([]float32, m.Width)
		for range ids {
			for i := range sum {
				sum[i] += rest[i]
			}
			rest = rest[m.Width:]
		}
		vectors = append(vectors, toUnitLength(sum))
	}
	return vectors, nil
}

func toUnitLength(vector []float32) []float32 {
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	length := float32(max(math.Sqrt(squares), 1e-12))
	for i := range vector {
		vector[i] /= length
	}
	return vector
}

// Classify returns each sequence's log-probabilities, by the labels in the model's config.
func (m *Model) Classify(ctx context.Context, batch [][]int32) (odds []map[string]float64, err error) {
	defer catch(&err)
	all := m.classify.run(m.encode(ctx, batch, true))
	for logits := range slices.Chunk(all.data, len(m.Labels)) {
		top, sum := slices.Max(logits), 0.0
		for _, logit := range logits {
			sum += math.Exp(float64(logit - top))
		}
		byLabel := map[string]float64{}
		for i, logit := range logits {
			byLabel[m.Labels[i]] = float64(logit-top) - math.Log(sum)
		}
		odds = append(odds, byLabel)
	}
	return odds, nil
}

func (m *Model) compileClassifier() program {
	return m.compile(func(g *graph) compute.Value {
		pooled := m.dense(g, g.input("rows", m.Width), "pooler.dense", compute.ActivationGelu)
		return m.dense(g, pooled, "classifier", compute.ActivationNone)
	})
}
