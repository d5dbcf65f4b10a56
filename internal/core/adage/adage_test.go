package adage

import (
	"slices"
	"strings"
	"testing"
)

func TestEachSayingBringsUpItsOppositeAndNothingElse(t *testing.T) {
	if len(All()) < 30 {
		t.Errorf("there are only %d pairs", len(All()))
	}
	for _, p := range All() {
		for _, want := range []Pair{p, {p.Counter, p.Adage}} {
			if got := In("As they say: " + strings.ToUpper(want.Adage) + "!"); !slices.Equal(got, []Pair{want}) {
				t.Errorf("%q gave %q", want.Adage, got)
			}
		}
	}
}

func TestASayingIsFoundInsideASentence(t *testing.T) {
	for text, want := range map[string]int{
		"we should look before we leap":          1,
		"striking while the iron’s hot":          1,
		"fortune favors the bold, I think":       1,
		"look at the fee before the leap year":   0,
		"less than half is more than we thought": 0,
		"":                                       0,
	} {
		if got := In(text); len(got) != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
