package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A mention fires on any of its phrasings.
type mention []phrasing

// A phrasing is a run of words to look for.
type phrasing struct {
	wording string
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
	// longestList is how many words the other members of a list may have.
	longestList = 8
)

func (m mention) needs() [][]string {
	var all [][]string
	for _, p := range m {
		all = append(all, combinations(p.slots)...)
	}
	return all
}

func (m mention) fires(cut *cutter) (at []int) {
	for i := range cut.r.places {
		if slices.ContainsFunc(m, func(p phrasing) bool { return cut.r.mayHave(i, p.slots...) && p.statedIn(cut.sentence(i)) }) {
			at = append(at, i)
		}
	}
	return at
}

func (p phrasing) statedIn(s sentence) bool {
	for first := range s.tokens {
		if last, ok := p.at(s, first); ok && deniedWithin(s, first, last) == p.negated && s.states(first) {
			return true
		}
	}
	return false
}

// nearly finds a sentence that states every word of a phrase, but not side by side.
func (m mention) nearly(cut *cutter) (NearMiss, bool) {
	for i := range cut.r.places {
		for _, p := range m {
			if len(p.slots) < 2 || p.tight || !cut.r.mayHave(i, p.slots...) {
				continue
			}
			s := cut.sentence(i)
			first, last := len(s.tokens), -1
			missing := slices.ContainsFunc(p.slots, func(word slot) bool {
				at := slices.IndexFunc(s.tokens, word.has)
				first, last = min(first, at), max(last, at)
				return at < 0
			})
			if !missing && deniedWithin(s, first, last) == p.negated && s.states(first) && s.states(last) && cut.isReadable(i) {
				return NearMiss{Sentences: []string{s.text}, Quote: s.text, Claim: p.wording + "."}, true
			}
		}
	}
	return NearMiss{}, false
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

// follow finds next after token i. Either word may be one of a list, as in "rgdal and maptools
// were deprecated and archived", and the two may stand in different cells of a row.
func (p phrasing) follow(s sentence, i int, next slot) (int, bool) {
	if j, ok := p.adjoining(s, i, next.stop, func(j int) bool { return next.has(s.tokens[j]) }); ok || p.tight {
		return j, ok
	}
	if j, ok := inLaterCell(s, i, next); ok {
		return j, true
	}
	for _, from := range slices.Compact([]int{i, endOfList(s, i)}) {
		found := 0
		_, ok := p.adjoining(s, from, next.stop, func(j int) bool {
			found = memberOfList(s, j, next)
			return found >= 0
		})
		if ok {
			return found, true
		}
	}
	return 0, false
}

// endOfList returns the last word of the list of names that token i is in, or i.
func endOfList(s sentence, i int) int {
	for j := i + 1; j < len(s.tokens) && j <= i+longestList; j++ {
		switch closes := s.wordIn(j, "and or") || strings.Contains(s.gap(j), "&"); {
		case closes:
			if s.tokens[j].Stop {
				j++
			}
			// Before a singular verb the word opens a clause of its own.
			if s.token(j).Word == "" || s.tokens[j].Stop || s.wordIn(j+1, "is was has does gets") {
				return i
			}
			return j
		case s.tokens[j].Stop || !strings.Contains(s.gap(j), ","):
			return i
		}
	}
	return i
}

// memberOfList returns where wanted is among the words in one form, such as "deprecated and archived", that start at token i, or -1.
func memberOfList(s sentence, i int, wanted slot) int {
	ending := func(j int) string {
		word := s.token(j).Word
		return word[max(len(word)-2, 0):]
	}
	for j := i; j < len(s.tokens) && j <= i+longestList; j++ {
		switch parted := j == i || s.wordIn(j-1, "and or then") || strings.Contains(s.gap(j), ","); {
		case j > i && s.wordIn(j, "and or then"):
		case !parted || j > i && (s.tokens[i].Stop || !s.wordIn(i-1, auxiliaries) && (ending(j) != ending(i) || !text.Among(ending(j), "ed ng"))):
			return -1
		case wanted.has(s.tokens[j]):
			return j
		}
	}
	return -1
}

// inLaterCell finds wanted in a later cell of a table's row, or in the short value after a label.
func inLaterCell(s sentence, i int, wanted slot) (int, bool) {
	const longestCell = 4
	start := -1
	for j := i + 1; j < len(s.tokens); j++ {
		gap := s.gap(j)
		if strings.ContainsAny(gap, "|\t") || strings.Contains(gap, "   ") && !strings.Contains(gap, "\n") ||
			j == i+1 && len(s.tokens)-j <= longestCell && (strings.ContainsAny(gap, ":–—") || gap == " - ") {
			start = j
		}
		if start >= 0 && j-start < longestCell && wanted.has(s.tokens[j]) {
			return j, true
		}
	}
	return 0, false
}

// adjoining finds a wanted token after token i, past determiners, adjectives and auxiliaries.
func (p phrasing) adjoining(s sentence, i int, wantsStop bool, wanted func(j int) bool) (int, bool) {
	inserted, determined := 0, false
	for j := i + 1; j < len(s.tokens) && j <= i+1+mostInserted && !s.breaksAt(j); j++ {
		t := s.tokens[j]
		switch {
		case wanted(j):
			return j, true
		case p.tight:
			return 0, false
		case s.wordIn(j, determiners) && inserted == 0:
			determined = true
		case s.wordIn(j, auxiliaries), text.IsNegator(t), s.wordIn(j, "it them us also still just going to now soon") && inserted == 0,
			strings.HasSuffix(t.Word, "ly"):
		case t.Word == "of" && j == i+1:
		case t.Stop, inserted == 2, inserted == 1 && !determined && !wantsStop && s.gap(j) != "-":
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
