package vector

import "slices"

// A Sketch is the signs of a vector's numbers, a bit each: enough to say roughly what is near it.
type Sketch []byte

func sketchOf(v []float32) Sketch {
	sketch := make(Sketch, (len(v)+7)/8)
	for i, x := range v {
		if x > 0 {
			sketch[i/8] |= 1 << (i % 8)
		}
	}
	return sketch
}

// SketchesOf returns a sketch of each run of rows, since one for a long text would hide a single passage.
func SketchesOf(rows [][]float32) (sketches []Sketch) {
	const shortestRun, mostRuns = 8, 32
	for run := range slices.Chunk(rows, max(shortestRun, (len(rows)+mostRuns-1)/mostRuns)) {
		sketches = append(sketches, sketchOf(Mean(run)))
	}
	return sketches
}

// A Probe compares one query with many sketches. It holds what each value of each byte adds to the score.
type Probe [][256]float32

// NewProbe prepares a query.
func NewProbe(query []float32) Probe {
	probe := make(Probe, (len(query)+7)/8)
	for i, x := range query {
		for value := range 256 {
			if value&(1<<(i%8)) != 0 {
				probe[i/8][value] += x
			} else {
				probe[i/8][value] -= x
			}
		}
	}
	return probe
}

// Nearness is greater for a sketch that is nearer the query. It is zero for one of another width.
func (p Probe) Nearness(sketch Sketch) (sum float32) {
	if len(sketch) != len(p) {
		return 0
	}
	for i, value := range sketch {
		sum += p[i][value]
	}
	return sum
}
