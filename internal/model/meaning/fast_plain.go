//go:build !goexperiment.simd || !go1.27

package meaning

const builtWithSIMD = false
