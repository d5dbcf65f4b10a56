//go:build unix

package format

import (
	"context"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// A mapping is the memory of one PDFium. It grows in place, where a slice would
// leave copies of itself behind, and goes back to the system at once.
type mapping struct{ pages []byte }

// pdfMapping is guarded by the engine's lock.
var pdfMapping mapping

func withPDFMemory(ctx context.Context) context.Context {
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return &pdfMapping }))
}

func reservePDFMemory() (release func(), err error) {
	pdfMapping.pages, err = unix.Mmap(-1, 0, pdfMemory, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	return func() { _ = unix.Munmap(pdfMapping.pages) }, err // it fails only for what was never mapped
}

func (m *mapping) Reallocate(size uint64) []byte { return m.pages[:size] }

// Free leaves it to release, since an instance that is killed runs on for a moment.
func (*mapping) Free() {}
