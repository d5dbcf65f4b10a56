package transformer

import (
	"context"
	"math"
	"slices"

	"github.com/gomlx/compute"
)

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
