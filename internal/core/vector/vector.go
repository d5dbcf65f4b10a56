// Package vector compares embeddings, and packs them for storing.
package vector

import "math"

// Dot returns the dot product, which for unit vectors is their similarity, from -1 to 1.
// Vectors of different widths have nothing in common.
func Dot(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var sum float32
	for i, x := range a {
		sum += x * b[i]
	}
	return float64(sum)
}

// Mean returns the unit vector that points the way the rows do on average, or nil if there are none.
func Mean(rows [][]float32) []float32 {
	if len(rows) == 0 {
		return nil
	}
	sum := make([]float32, len(rows[0]))
	for _, row := range rows {
		for i, x := range row {
			sum[i] += x
		}
	}
	return toUnitLength(sum)
}

func toUnitLength(v []float32) []float32 {
	if length := float32(math.Sqrt(Dot(v, v))); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
	return v
}
