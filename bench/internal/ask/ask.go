// Package ask makes questions about invented mail.
package ask

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

// Messages yields a seed's first messages, with their positions.
func Messages(seed uint64, count int) iter.Seq2[int, corpus.Message] {
	return func(yield func(int, corpus.Message) bool) {
		position := 0
		for m := range corpus.Messages(seed) {
			if position == count || !yield(position, m) {
				return
			}
			position++
		}
	}
}

// A Question is about one message.
type Question struct {
	Text, ID string
	Position int
}

// Questions asks about messages spread evenly over the mail, with two to five
// words from the opening of each. Words so chosen are as common as the mail's.
func Questions(seed uint64, items, count int) (all []Question) {
	random, every := rand.New(rand.NewPCG(seed, 2)), max(items/count, 1)
	for position, m := range Messages(seed, items) {
		if position%every != 0 {
			continue
		}
		var words []string
		for _, t := range english.Tokens(m.Text) {
			if !t.Stop {
				words = append(words, t.Word)
			}
		}
		name, _, _ := strings.Cut(m.Author, " ")
		first, rest := words[0], strings.Join(words[1:min(len(words), 2+random.IntN(4))], " ")
		forms := []string{
			fmt.Sprintf("What did %s say about the %s and the %s?", name, first, rest),
			fmt.Sprintf("When is the team meeting on %s for %s?", first, rest),
			fmt.Sprintf("Who wrote to us about %s %s in %s?", first, rest, m.Time.Format("January 2006")),
			fmt.Sprintf("Is there a %s with %s?", first, rest),
		}
		all = append(all, Question{forms[len(all)%len(forms)], m.ID, position})
	}
	return all
}
