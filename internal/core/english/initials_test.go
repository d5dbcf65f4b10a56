package english

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestInitialsNeverHideAWantedTermOrAStopWord(t *testing.T) {
	words := slices.Concat(slices.Collect(maps.Keys(irregularForms())), slices.Collect(maps.Keys(stopWords())),
		strings.Fields("Prices l'école écoles sceptical dying 2,900 会議"))
	for _, word := range words {
		want := Tokens(word)[0]
		var none, its Initials
		if its.Add(want.Term); its.AppendTokens(nil, word)[0] != want {
			t.Errorf("%q lost its term %q", word, want.Term)
		}
		if none.AppendTokens(nil, word)[0].Stop != want.Stop {
			t.Errorf("%q: Stop is not %v", word, want.Stop)
		}
	}
	if got := new(Initials).AppendTokens(nil, "prices")[0]; got.Term != "" {
		t.Errorf("stemmed %v, which nobody wants", got)
	}
}
