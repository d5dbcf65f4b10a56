//go:build !goexperiment.simd

package meaning

const builtWithSIMD = false
