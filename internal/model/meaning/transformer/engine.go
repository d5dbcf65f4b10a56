package transformer

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
)

// backendOptions keep each call on one thread. Sharing a call among threads
// spends CPU time on spinning, so callers run whole batches side by side.
// The arenas are off because the backend fails to unmap them when it is closed.
const backendOptions = "intra_call_parallelism=1,ops_sequential,no_probe,constant_arena=false,activation_arena=false"

// mostGarbage is how many bytes of arrays we make between collections. Left to
// itself, Go would let garbage grow as large as the weights.
const mostGarbage = 96 << 20

// An engine runs programs on GoMLX's pure-Go backend.
type engine struct {
	backend   compute.Backend
	allocated *atomic.Int64
}

func newEngine() engine { return engine{must(gobackend.New(backendOptions)), new(atomic.Int64)} }

// allocate returns a buffer of zeros, and its memory as a slice.
func (e engine) allocate(shape shapes.Shape) (compute.Buffer, any) {
	e.count(shape)
	buffer, data, err := e.backend.NewSharedBuffer(0, shape)
	return must(buffer, err), data
}

// count notes a new array, and collects garbage if that is due.
func (e engine) count(shape shapes.Shape) {
	size := shape.ByteSize()
	if total := e.allocated.Add(size); total/mostGarbage != (total-size)/mostGarbage {
		runtime.GC()
	}
}

// must panics on an error, as GoMLX's own graph code does, so that arithmetic
// reads as arithmetic. Every exported function defers catch.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
}

// A tensor is an array that both the backend and Go code can read.
type tensor struct {
	buffer compute.Buffer
	data   []float32
}

func (e engine) zeros(dims ...int) tensor {
	buffer, data := e.allocate(shapes.Make(dtypes.Float32, dims...))
	return tensor{buffer, data.([]float32)}
}

// tensorOf copies as much of data as fills the dimensions.
func (e engine) tensorOf(data []float32, dims ...int) tensor {
	t := e.zeros(dims...)
	copy(t.data, data[:len(t.data)])
	return t
}

// A program is a compiled graph with one output.
type program struct {
	compute.Executable
	engine engine
}

func (p program) run(inputs ...tensor) tensor {
	buffers := make([]compute.Buffer, len(inputs))
	for i, input := range inputs {
		buffers[i] = input.buffer
	}
	output := must(p.Execute(buffers, nil, 0))[0]
	p.engine.count(must(output.Shape()))
	return tensor{output, must(output.Data()).([]float32)}
}

// A graph is a program being written.
type graph struct {
	compute.Function
	inputs int
}

func (e engine) compile(write func(*graph) compute.Value) program {
	builder := e.backend.Builder("transformer")
	g := &graph{Function: builder.Main()}
	check(g.Return([]compute.Value{write(g)}, nil))
	return program{must(builder.Compile()), e}
}

// input declares the next input. An axis is a size, or a name if its size varies between runs.
func (g *graph) input(axes ...any) compute.Value {
	dims, names := make([]int, len(axes)), make([]string, len(axes))
	for i, axis := range axes {
		switch axis := axis.(type) {
		case int:
			dims[i] = axis
		case string:
			dims[i], names[i] = shapes.DynamicDim, axis
		}
	}
	g.inputs++
	return must(g.Parameter(fmt.Sprint("input", g.inputs), shapes.MakeDynamic(dtypes.Float32, dims, names), nil))
}
