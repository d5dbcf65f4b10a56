package text

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// clipping stems a word by its last letter, and respells some, so that a term is not always its word's start.
type clipping struct{}

func (clipping) Term(word string) (string, bool) {
	return strings.Replace(strings.TrimSuffix(word, "s"), "y", "i", 1), len(word) <= 3
}
func (clipping) MayCount(word string) bool { return strings.HasPrefix(word, "s") }
func (clipping) EndsOrdinal(string) bool   { return false }

// Each word is read twice, the second time from the cache.
func TestAPlainWordReadsAsAnyOtherWould(t *testing.T) {
	c := new(Cutter[clipping])
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("a the was went seven weeks half dying studies colours organised zzzzzzzzzzz zzzzzzzzzzzz The")
	endings := []string{"", "", "s", "ing", "ed", "y", "ation"}
	for len(words) < 20_000 {
		letters := make([]byte, 3+random.IntN(8))
		for i := range letters {
			letters[i] = byte('a' + random.IntN(26))
		}
		words = append(words, string(letters)+endings[random.IntN(len(endings))])
	}
	followers := []string{"", " x", ".", "'s", "' ", "’ll", "é", "B", "2", "-x", "\u00adx", "価"}
	for i, word := range words {
		s := " " + word + followers[i%len(followers)]
		end := c.WordEnd(s, 1)
		want := c.newForm(s[1:end], 0).token(1, end)
		if first, second := c.AppendTokens(nil, s)[0], c.AppendTokens(nil, s)[0]; first != want || second != want {
			t.Fatalf("%q reads as %+v and then %+v, want %+v", s, first, second, want)
		}
	}
}

func TestAmongFindsOnlyWholeWords(t *testing.T) {
	for word, want := range map[string]bool{"an": true, "and": true, "ban": true, "a": true, "n": false, "ba": false, "and an": false, " ": false, "": false} {
		if got := Among(word, "ban and an a"); got != want {
			t.Errorf("Among(%q) = %v", word, got)
		}
	}
}
