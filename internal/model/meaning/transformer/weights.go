package transformer

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/gomlx/compute/shapes"
)

// weights reads a safetensors file a piece at a time, so that the file is
// never in memory beside the backend's packed copy.
type weights struct {
	file    io.ReaderAt
	start   int64 // of the data, after the header
	tensors map[string]storedTensor
}

type storedTensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func readWeights(file io.ReaderAt) *weights {
	const sizeBytes, longestHeader = 8, 1 << 24
	var size int64
	check(binary.Read(io.NewSectionReader(file, 0, sizeBytes), binary.LittleEndian, &size))
	w := &weights{file: file, start: sizeBytes + size}
	check(json.NewDecoder(io.NewSectionReader(file, sizeBytes, min(size, longestHeader))).Decode(&w.tensors))
	return w
}

func (w *weights) find(name string) (storedTensor, dtypes.DType) {
	switch t := w.tensors[name]; t.Type {
	case "F32":
		return t, dtypes.Float32
	case "F16":
		return t, dtypes.Float16
	}
	panic(fmt.Errorf("the weights have no %s in float32 or float16", name))
}

// read fills a slice of the tensor's own type, starting at an element.
// The file is little-endian, as is every machine that we build for.
func (w *weights) read(name string, first int, into any) {
	t, dtype := w.find(name)
	raw := dtypes.UnsafeByteSliceFromAny(into)
	at := t.Offsets[0] + int64(first)*int64(dtype.Size())
	if first < 0 || at+int64(len(raw)) > t.Offsets[1] {
		panic(fmt.Errorf("%s is smaller than the model needs", name))
	}
	must(w.file.ReadAt(raw, w.start+at))
}

// rows fills into with a table's rows, starting at the given one.
func (w *weights) rows(name string, first int, into []float32) {
	t, dtype := w.find(name)
	if dtype == dtypes.Float32 {
		w.read(name, first*t.Shape[1], into)
		return
	}
	halves := make([]float16.Float16, len(into))
	w.read(name, first*t.Shape[1], halves)
	for i, half := range halves {
		into[i] = half.Float32()
	}
}

// constant gives a tensor to the backend, which drops a matrix once it has packed it.
func (w *weights) constant(e engine, g *graph, name string) compute.Value {
	t, dtype := w.find(name)
	buffer, data := e.allocate(shapes.Make(dtype, t.Shape...))
	w.read(name, 0, data)
	value := must(g.ConstantFromBuffer(buffer, true))
	if dtype == dtypes.Float32 {
		return value
	}
	return must(g.ConvertDType(value, dtypes.Float32))
}
