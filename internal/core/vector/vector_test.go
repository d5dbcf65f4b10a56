package vector

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomRows(count, width int) (rows [][]float32) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		row := make([]float32, width)
		for i := range row {
			row[i] = float32(random.NormFloat64())
		}
		rows = append(rows, toUnitLength(row))
	}
	return rows
}

func TestMeanHasUnitLength(t *testing.T) {
	if got := Dot(Mean([][]float32{{1, 0}, {0, 1}}), []float32{1, 0}); math.Abs(got-math.Sqrt2/2) > 1e-6 {
		t.Errorf("the mean of two axes is %v near one", got)
	}
	if opposed := Mean([][]float32{{1, 0}, {-1, 0}}); Dot(opposed, opposed) != 0 || Mean(nil) != nil {
		t.Errorf("rows that cancel have the mean %v", opposed)
	}
}

func TestPackingKeepsDirections(t *testing.T) {
	rows := randomRows(5, 384)
	unpacked := Unpack(Pack(rows))
	for i, row := range rows {
		if near := Dot(row, unpacked[i]); math.Abs(near-1) > 1e-3 {
			t.Errorf("row %d came back %v near itself", i, near)
		}
	}
	for _, damaged := range [][]byte{nil, {1}, {0, 0, 7}, Pack(rows)[:500]} {
		if got := Unpack(damaged); got != nil {
			t.Errorf("%d damaged bytes gave %d rows", len(damaged), len(got))
		}
	}
}

func TestSketchesShowOneRowOfALongText(t *testing.T) {
	rows := randomRows(200, 384)
	probe, sketches := NewProbe(rows[100]), SketchesOf(rows)
	for i, sketch := range sketches {
		if own := sketches[100/8]; probe.Nearness(sketch) > probe.Nearness(own) {
			t.Errorf("run %d is nearer to a row than its own run is", i)
		}
	}
}
