//go:build goexperiment.simd && go1.27

package meaning

// GoMLX has its vector kernels only under GOEXPERIMENT=simd, from Go 1.27.
const builtWithSIMD = true
