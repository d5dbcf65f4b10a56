//go:build goexperiment.simd

package meaning

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Fast reports whether this build and this CPU run the models with vector instructions.
func Fast() bool { return cpu.X86.HasAVX2 || runtime.GOARCH == "arm64" }
