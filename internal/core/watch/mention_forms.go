package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A slot is one word of a phrase, as the terms of its derived forms.
type slot struct {
	terms    []string
	stop     bool
	unlisted bool // a Reading may have it and not list it
}

func (s slot) has(t text.Token) bool { return slices.Contains(s.terms, t.Term) }

// derivations pairs the endings of stems that the stemmer leaves apart, as in
// acquire/acquisition, suspend/suspension, fail/failure and bankrupt/bankruptcy.
const derivations = "uir:uisit end:ens and:ans lud:lus cid:cis lod:los duc:duct crib:cript mit:miss olv:olut " +
	"ifi:if ail:ailur los:losur pos:posur art:artur eiz:eizur upt:uptci pir:piri over:overi iver:iveri " +
	"olvent:olv sum:sumpt voke:voc vok:voc lain:laint lose:loss grow:growth merg:merger close:closur"

func newSlot(t text.Token) slot {
	s := slot{terms: []string{t.Term}, stop: t.Stop}
	for pair := range strings.FieldsSeq(derivations) {
		a, b, _ := strings.Cut(pair, ":")
		for _, ends := range [][2]string{{a, b}, {b, a}} {
			if root, ok := strings.CutSuffix(t.Term, ends[0]); ok && !t.Stop && !slices.Contains(s.terms, root+ends[1]) {
				s.terms = append(s.terms, root+ends[1])
			}
		}
	}
	s.unlisted = s.stop || slices.ContainsFunc(s.terms, text.IsStopTerm)
	return s
}

func slotsOf(words string) []slot {
	var slots []slot
	for _, t := range text.Tokens(words) {
		slots = append(slots, newSlot(t))
	}
	return slots
}

// phrasings returns the phrase as written, and with its compounds closed or opened.
func phrasings(wording string) []phrasing {
	var words []string
	var slots []slot
	negated := false
	tokens := text.Tokens(wording)
	hasContent := slices.ContainsFunc(tokens, func(t text.Token) bool { return !t.Stop })
	for i, t := range tokens {
		switch {
		case !hasContent:
		case text.IsNegator(t) || t.Word == "longer" && negated && tokens[i-1].Word == "no":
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
func compoundHalves(word string) [][]slot {
	var all [][]slot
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
	terms := text.Terms(word)
	return len(terms) == 1 && listedWeights()[terms[0]] > 0
}

// mostCombinations bounds the sets of terms that one phrase asks the index for.
const mostCombinations = 8

// combinations returns each choice of one term from every slot, leaving out
// slots that would make too many.
func combinations(slots []slot) [][]string {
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
