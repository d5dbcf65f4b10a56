package meaning

import (
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Fast reports whether this build and this CPU run the models with vector instructions.
func Fast() bool { return Slowness() == nil }

// Slowness says why the models are not Fast, or is nil if they are.
func Slowness() *fault.Error {
	slow := func(cause, remedy string) *fault.Error {
		return &fault.Error{Code: fault.CodeFailed, Cause: cause + ", so the local models run many times slower", Remedy: remedy}
	}
	switch {
	case !cpu.X86.HasAVX2 && runtime.GOARCH != "arm64":
		return slow("this CPU has neither AVX2 nor NEON", "allow for that, or run `mindful-harness config meaning off`")
	case !builtWithSIMD:
		return slow("this program was built without vector instructions",
			"use a release's archive, or run `GOTOOLCHAIN=go1.27.3 GOEXPERIMENT=simd go install ./cmd/mindful-harness` in a clone")
	}
	return nil
}
