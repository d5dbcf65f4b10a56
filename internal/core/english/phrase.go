package english

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A mention fires on any of its phrasings.
type mention []phrasing

// Phrase returns the pattern of any of some wordings, or nil if they have no word to look for.
func Phrase(wordings ...string) Pattern {
	var m mention
	for _, wording := range wordings {
		m = append(m, phrasings(wording)...)
	}
	if m == nil {
		return nil
	}
	return m
}

// A phrasing is a run of words to look for.
type phrasing struct {
	wording string
	slots   []Slot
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

func (m mention) Needs() [][]string {
	var all [][]string
	for _, p := range m {
		all = append(all, combinations(p.slots)...)
	}
	return all
}

func (m mention) Find(in Text) (at []int) {
	for i := range in.Len() {
		if slices.ContainsFunc(m, func(p phrasing) bool { return in.MayHave(i, p.slots) && p.statedIn(in.Sentence(i)) }) {
			at = append(at, i)
		}
	}
	return at
}

func (p phrasing) statedIn(s Sentence) bool {
	if cells := cellsOf(s); cells != nil {
		return slices.ContainsFunc(statements(cells), p.statedInWords)
	}
	return p.statedInWords(s)
}

func (p phrasing) statedInWords(s Sentence) bool {
	for first := range s.tokens {
		if last, ok := p.at(s, first); ok && deniedWithin(s, first, last) == p.negated && s.states(first) {
			return true
		}
	}
	return false
}

// Nearly finds a sentence that states every word of a phrase, but not side by side.
func (m mention) Nearly(in Text) (NearMiss, bool) {
	for i := range in.Len() {
		for _, p := range m {
			if len(p.slots) < 2 || p.tight || !in.MayHave(i, p.slots) {
				continue
			}
			s := in.Sentence(i)
			first, last := len(s.tokens), -1
			missing := slices.ContainsFunc(p.slots, func(word Slot) bool {
				at := slices.IndexFunc(s.tokens, word.has)
				first, last = min(first, at), max(last, at)
				return at < 0
			})
			if !missing && deniedWithin(s, first, last) == p.negated && s.states(first) && s.states(last) && in.IsReadable(i) {
				return NearMiss{Sentences: []string{s.text}, Quote: s.text, Claim: p.wording + "."}, true
			}
		}
	}
	return NearMiss{}, false
}

func deniedWithin(s Sentence, first, last int) bool {
	return slices.ContainsFunc(s.tokens[first:last], IsNegator) || s.negated(first, last)
}

// at returns where the phrase ends, if it starts at the given token.
func (p phrasing) at(s Sentence, first int) (last int, ok bool) {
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
func (p phrasing) follow(s Sentence, i int, next Slot) (int, bool) {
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
func endOfList(s Sentence, i int) int {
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
func memberOfList(s Sentence, i int, wanted Slot) int {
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
func inLaterCell(s Sentence, i int, wanted Slot) (int, bool) {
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
func (p phrasing) adjoining(s Sentence, i int, wantsStop bool, wanted func(j int) bool) (int, bool) {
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
		case s.wordIn(j, auxiliaries), IsNegator(t), s.wordIn(j, "it them us also still just going to now soon") && inserted == 0,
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
func (p phrasing) turned(s Sentence, first int) (int, bool) {
	for j := first + 1; j < len(s.tokens) && j <= first+1+mostInserted && !s.breaksAt(j); j++ {
		switch {
		case p.slots[0].has(s.tokens[j]):
			word := s.tokens[first].Word
			return j, j > first+1 || strings.HasSuffix(word, "ing") || strings.HasSuffix(word, "ed") ||
				s.wordIn(first-1, "to will") || strings.HasSuffix(s.tokens[j].Word, "ed") || strings.HasSuffix(s.tokens[j].Word, "ion")
		case !s.wordIn(j, determiners) && !s.wordIn(j, auxiliaries) && !IsNegator(s.tokens[j]) &&
			(j > first+1 || !s.wordIn(j, "of in")):
			return 0, false
		}
	}
	return 0, false
}

// A Slot is one word of a phrase, as the terms of its derived forms.
type Slot struct {
	terms    []string
	stop     bool
	unlisted bool // a Reading may have it and not list it
}

func (s Slot) has(t text.Token) bool { return slices.Contains(s.terms, t.Term) }

// Indexed reports whether a text that has the word is sure to list one of its Terms.
func (s Slot) Indexed() bool { return !s.unlisted }

// Terms returns those of the word's forms.
func (s Slot) Terms() []string { return s.terms }

// derivations pairs the endings of stems that the stemmer leaves apart, as in
// acquire/acquisition, suspend/suspension, fail/failure and bankrupt/bankruptcy.
const derivations = "uir:uisit end:ens and:ans lud:lus cid:cis lod:los duc:duct crib:cript mit:miss olv:olut " +
	"ifi:if ail:ailur los:losur pos:posur art:artur eiz:eizur upt:uptci pir:piri over:overi iver:iveri " +
	"olvent:olv sum:sumpt voke:voc vok:voc lain:laint lose:loss grow:growth merg:merger close:closur"

func newSlot(t text.Token) Slot {
	s := Slot{terms: []string{t.Term}, stop: t.Stop}
	for pair := range strings.FieldsSeq(derivations) {
		a, b, _ := strings.Cut(pair, ":")
		for _, ends := range [][2]string{{a, b}, {b, a}} {
			if root, ok := strings.CutSuffix(t.Term, ends[0]); ok && !t.Stop && !slices.Contains(s.terms, root+ends[1]) {
				s.terms = append(s.terms, root+ends[1])
			}
		}
	}
	s.unlisted = s.stop || slices.ContainsFunc(s.terms, IsStopTerm)
	return s
}

func slotsOf(words string) []Slot {
	var slots []Slot
	for _, t := range Tokens(words) {
		slots = append(slots, newSlot(t))
	}
	return slots
}

// phrasings returns the phrase as written, and with its compounds closed or opened.
func phrasings(wording string) []phrasing {
	var words []string
	var slots []Slot
	negated := false
	tokens := Tokens(wording)
	hasContent := slices.ContainsFunc(tokens, func(t text.Token) bool { return !t.Stop })
	for i, t := range tokens {
		switch {
		case !hasContent:
		case IsNegator(t) || t.Word == "longer" && negated && tokens[i-1].Word == "no":
			negated = true
			continue
		case text.Among(t.Word, determiners), t.Stop && text.Among(t.Word, auxiliaries), t.Word == "to" && len(slots) == 0:
			continue
		}
		words, slots = append(words, t.Word), append(slots, newSlot(t))
	}
	if len(slots) == 0 {
		return nil
	}
	all := []phrasing{{wording: wording, slots: slots, negated: negated}}
	for i, word := range words {
		if i > 0 && word[0] < 0x80 {
			for _, head := range slices.Compact([]string{words[i-1], slots[i-1].terms[0]}) {
				all = append(all, phrasing{wording: wording, slots: slices.Concat(slots[:i-1], slotsOf(head+word), slots[i+1:]), negated: negated})
			}
		}
		for _, halves := range compoundHalves(word) {
			all = append(all, phrasing{wording, slices.Concat(slots[:i], halves, slots[i+1:]), negated, !text.Among(halves[1].terms[0], "off down")})
		}
	}
	return all
}

// compoundHalves returns the ways to read word as two: "layoffs", "reorg", "healthcare".
func compoundHalves(word string) [][]Slot {
	var all [][]Slot
	for cut := 1; cut < len(word)-1; cut++ {
		head, tail := word[:cut], word[cut:]
		if particle := strings.TrimSuffix(tail, "s"); cut >= 3 && text.Among(particle, particles) {
			tail = particle
		} else if len(tail) < 3 || !text.Among(head, "e re de co pre non un sub multi anti cyber") && (cut < 3 || !isListed(head) && !isListed(tail)) {
			continue
		}
		if halves := slotsOf(head + " " + tail); len(halves) == 2 {
			all = append(all, halves)
		}
	}
	return all
}

func isListed(word string) bool {
	terms := Terms(word)
	return len(terms) == 1 && listedWeights()[terms[0]] > 0
}

// mostCombinations bounds the sets of terms that one phrase asks the index for.
const mostCombinations = 8

// combinations returns each choice of one term from every slot, leaving out
// slots that would make too many.
func combinations(slots []Slot) [][]string {
	all := [][]string{nil}
	for _, s := range slots {
		if s.stop || len(all)*len(s.terms) > mostCombinations {
			continue
		}
		var longer [][]string
		for _, terms := range all {
			for _, term := range s.terms {
				longer = append(longer, append(slices.Clone(terms), term))
			}
		}
		all = longer
	}
	return all
}

// TitleTerms returns the terms that a title must have, in any order, to be the one meant.
func TitleTerms(title string) []string {
	var terms []string
	for _, t := range Tokens(title) {
		if !text.Among(t.Word, "the with of and for") {
			terms = append(terms, t.Term)
		}
	}
	return terms
}

// NamesTitle reports whether a title has all of some words.
func NamesTitle(words, title string) bool {
	has := TitleTerms(title)
	return !slices.ContainsFunc(TitleTerms(words), func(term string) bool { return !slices.Contains(has, term) })
}
