//go:build !goexperiment.simd

package meaning

// Fast reports whether this build and this CPU run the models with vector instructions.
// GoMLX has them only under GOEXPERIMENT=simd.
func Fast() bool { return false }
