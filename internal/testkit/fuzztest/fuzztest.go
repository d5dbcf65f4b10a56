// Package fuzztest holds what every parser's fuzz target checks.
package fuzztest

import (
	"errors"
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Clear checks that an error is one printable line with a cause and a remedy, and no caught panic.
func Clear(t *testing.T, err error) {
	t.Helper()
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || f.Cause == "" || f.Remedy == "" || strings.Contains(f.Remedy, "as a bug") ||
		!utf8.ValidString(err.Error()) || strings.ContainsFunc(err.Error(), unicode.IsControl) {
		t.Fatalf("the error is not clear: %q", err)
	}
}

// Storable checks that texts are valid UTF-8 without NUL.
func Storable(t *testing.T, texts ...string) {
	t.Helper()
	for _, s := range texts {
		if !utf8.ValidString(s) || strings.Contains(s, "\x00") {
			t.Fatalf("%q cannot be stored", s)
		}
	}
}

// Finite checks that numbers are neither infinite nor NaN.
func Finite(t *testing.T, numbers ...float64) {
	t.Helper()
	for _, n := range numbers {
		if math.IsInf(n, 0) || math.IsNaN(n) {
			t.Fatalf("not all finite: %v", numbers)
		}
	}
}
