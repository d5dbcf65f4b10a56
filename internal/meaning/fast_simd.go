//go:build goexperiment.simd

package meaning

// GoMLX has its vector kernels only under GOEXPERIMENT=simd.
const builtWithSIMD = true
