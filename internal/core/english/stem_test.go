package english

import (
	"flag"
	"strings"
	"testing"

	"github.com/blevesearch/snowballstem"
	snowball "github.com/blevesearch/snowballstem/english"
	"pgregory.net/rapid"
)

// plainStem takes no shortcut and uses no cache.
func plainStem(word string) string {
	for _, r := range britishSpellings() {
		if strings.Contains(word, r.british) {
			word = strings.Replace(word, r.british, r.american, 1)
			break
		}
	}
	env := snowballstem.NewEnv(word)
	snowball.Stem(env)
	return env.Current()
}

func TestShortcutsChangeNoTerm(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	parts := strings.Fields(`a b c d e f g h i j k l m n o p q r s t u v w x y z 7 colour centre organ real ise ising isation
		ing ed ly ies ness ful al ic er ment ism ion ous ive ate iti ent sky new gener`)
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			word := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 5).Draw(t, "parts"), "")
			if word[0] == '7' || stopWords()[word] || irregularForms()[word] != "" {
				continue
			}
			if got, want := Terms(word), plainStem(word); len(got) != 1 || got[0] != want {
				t.Fatalf("%q reads as %q, want %q", word, got, want)
			}
		}
	})
}
