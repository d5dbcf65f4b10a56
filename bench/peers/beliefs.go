package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

const (
	beliefs = 1000
	// Ranks among the mail's words. The first is in one message of four.
	commonest = 100
	rare      = 10_000 // in about one of 400
)

// holdBeliefs makes a Mind at state with the beliefs and no items.
func (b *bench) holdBeliefs(ctx context.Context, state string) error {
	held := b.Path("beliefs.db")
	if _, missing := os.Stat(held); missing != nil {
		w := wording{rand.New(rand.NewPCG(seed, 3)), corpus.ContentWords()}
		for n := range beliefs {
			if _, err := b.Run(ctx, held+".part", nil, w.belief(n)...); err != nil {
				return err
			}
		}
		if err := os.Rename(held+".part", held); err != nil {
			return err
		}
	}
	if err := rig.Remove(state); err != nil {
		return err
	}
	return rig.Copy(held, state)
}

type wording struct {
	*rand.Rand
	words []string
}

// belief has three to six words that matter, and two alternatives. Of every 20,
// two trip on a phrase, two on a number and one on a rare word, and five say
// in words what would change them.
func (w wording) belief(n int) []string {
	value := fmt.Sprintf("The %s will %s the %s", w.phrase(1+w.IntN(2)), w.phrase(1), w.phrase(1+w.IntN(3)))
	args := []string{"believe", fmt.Sprint("k", n), value, "--alt", "it is " + w.phrase(2), "--alt", "only the " + w.phrase(1+w.IntN(3))}
	switch n % 20 {
	case 0, 1:
		return append(args, "--if-mentions", w.phrase(2))
	case 2, 3:
		return append(args, "--if-number", fmt.Sprintf("%s > %d%%", w.phrase(1), 10+w.IntN(10)))
	case 4:
		return append(args, "--if-mentions", w.word(rare))
	case 5, 6, 7, 8, 9:
		return append(args, "--revise-if", "a "+w.phrase(2+w.IntN(2)))
	}
	return args
}

func (w wording) phrase(length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = w.word(commonest)
	}
	return strings.Join(words, " ")
}

// word draws evenly from each tenfold range of ranks, which is about how the mail does.
func (w wording) word(from float64) string {
	return w.words[int(from*math.Pow(float64(len(w.words))/from, w.Float64()))-commonest]
}
