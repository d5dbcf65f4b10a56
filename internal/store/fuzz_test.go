package store

import (
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzEscape(f *testing.F) {
	f.Add("a\x00\x0100\xff\uFFFDé")
	f.Fuzz(func(t *testing.T, s string) {
		escaped := escape(s)
		fuzztest.Storable(t, escaped)
		if back, err := unescape(escaped); err != nil || back != s {
			t.Fatalf("it reads back as %q: %v", back, err)
		}
		if read, err := unescape(s); err == nil && len(read) > len(s) {
			t.Fatalf("unescaped, it grows to %q", read)
		}
	})
}
