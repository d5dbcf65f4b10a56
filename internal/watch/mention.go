package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/text"
)

// A mention fires on any of its phrasings.
type mention []phrasing

// A phrasing is a run of words to look for.
type phrasing struct {
	slots   []slot
	negated bool // the phrase is itself a denial, such as "not renewing"
	tight   bool // the halves of a compound, which nothing may part
}

const (
	determiners = "a an the this that these those my our your their its his her all any some both each every another"
	particles   = "off out up down over back"
	auxiliaries = "is are was were be been being has have had will would shall may might could can do does did get gets got"
	// mostInserted is how many words may stand between two of a phrase.
	mostInserted = 4
)

func (m mention) needs() [][]string {
	var all [][]string
	for _, p := range m {
		all = append(all, combinations(p.slots)...)
	}
	return all
}

func (m mention) fires(cut *cutter) (int, bool) {
	for i := range cut.r.places {
		for _, p := range m {
			if !cut.r.mayHave(i, p.slots...) {
				continue
			}
			s := cut.sentence(i)
			for first := range s.tokens {
				if last, ok := p.at(s, first); ok && deniedWithin(s, first, last) == p.negated {
					return i, true
				}
			}
		}
	}
	return 0, false
}

func deniedWithin(s sentence, first, last int) bool {
	return slices.ContainsFunc(s.tokens[first:last], text.IsNegator) || s.negated(first, last)
}

// at returns where the phrase ends, if it starts at the given token.
func (p phrasing) at(s sentence, first int) (last int, ok bool) {
	if p.slots[0].has(s.tokens[first]) {
		last, ok = first, true
		for _, next := range p.slots[1:] {
			if last, ok = p.follow(s, last, next); !ok {
				break
			}
		}
		return last, ok
	}
	if len(p.slots) != 2 || p.tight || p.slots[0].stop || p.slots[1].stop || !p.slots[1].has(s.tokens[first]) {
		return 0, false
	}
	return p.turned(s, first)
}

// follow finds next after token i, past determiners, adjectives and auxiliaries.
func (p phrasing) follow(s sentence, i int, next slot) (int, bool) {
	inserted, determined := 0, false
	for j := i + 1; j < len(s.tokens) && j <= i+1+mostInserted && !s.breaksAt(j); j++ {
		t := s.tokens[j]
		switch {
		case next.has(t):
			return j, true
		case p.tight:
			return 0, false
		case s.wordIn(j, determiners) && inserted == 0:
			determined = true
		case s.wordIn(j, auxiliaries), text.IsNegator(t), s.wordIn(j, "it them us also still just going to now soon") && inserted == 0,
			strings.HasSuffix(t.Word, "ly"):
		case t.Word == "of" && j == i+1:
		case t.Stop, inserted == 2, inserted == 1 && !determined && !next.stop && s.gap(j) != "-":
			return 0, false
		default:
			inserted++
		}
	}
	return 0, false
}

// turned matches two words in the other order: "an increase in prices", "the contract was cancelled".
func (p phrasing) turned(s sentence, first int) (int, bool) {
	for j := first + 1; j < len(s.tokens) && j <= first+1+mostInserted && !s.breaksAt(j); j++ {
		switch {
		case p.slots[0].has(s.tokens[j]):
			word := s.tokens[first].Word
			return j, j > first+1 || strings.HasSuffix(word, "ing") || strings.HasSuffix(word, "ed") ||
				s.wordIn(first-1, "to will") || strings.HasSuffix(s.tokens[j].Word, "ed") || strings.HasSuffix(s.tokens[j].Word, "ion")
		case !s.wordIn(j, determiners) && !s.wordIn(j, auxiliaries) && !text.IsNegator(s.tokens[j]) &&
			(j > first+1 || !s.wordIn(j, "of in")):
			return 0, false
		}
	}
	return 0, false
}
