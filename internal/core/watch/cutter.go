package watch

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A cutter is a Reading as a tripwire.Item. It cuts sentences into tokens again when
// they are first asked for: most items match nothing, so a Reading does not keep them.
type cutter struct {
	r      *Reading
	tokens []text.Token
	notes  []notes
}

// notes are what has been worked out about a sentence, once, however many probes ask.
type notes struct {
	tokens           []text.Token
	judged, readable bool
	counted          bool
	amounts          []english.Quantity
}

func (c *cutter) begin(r *Reading) {
	c.r, c.tokens = r, c.tokens[:0]
	c.notes = append(c.notes[:0], make([]notes, len(r.places))...)
}

func (c *cutter) Item() item.Item          { return c.r.item }
func (c *cutter) Title() string            { return c.r.item.Title }
func (c *cutter) Len() int                 { return len(c.r.places) }
func (c *cutter) MayHaveAmount(i int) bool { return c.r.places[i].mayHaveAmount }

func (c *cutter) Quote(first, last int) string {
	if c.r.places[first].stretch != c.r.places[last].stretch {
		first = last
	}
	return c.r.quote(first, last)
}

func (c *cutter) MayHave(i int, words []english.Slot) bool {
	at := &c.r.places[i]
	for _, word := range words {
		has := func(o occurrence) bool { return slices.Contains(word.Terms(), c.r.terms[o.term]) }
		if !at.linked && word.Indexed() && !slices.ContainsFunc(c.r.occurrences[at.first:at.first+at.terms], has) {
			return false
		}
	}
	return true
}

func (c *cutter) tokensOf(i int) []text.Token {
	n := &c.notes[i]
	if n.tokens == nil {
		first := len(c.tokens)
		c.tokens = english.AppendTokens(c.tokens, c.r.quote(i, i))
		n.tokens = c.tokens[first:len(c.tokens):len(c.tokens)]
	}
	return n.tokens
}

func (c *cutter) Sentence(i int) english.Sentence {
	return english.NewSentence(c.r.quote(i, i), c.tokensOf(i))
}

func (c *cutter) IsReadable(i int) bool {
	n := &c.notes[i]
	if !n.judged {
		n.judged, n.readable = true, english.IsProse(c.r.quote(i, i)) && (c.r.isTitle(i) || english.IsStatement(c.Sentence(i)))
	}
	return n.readable
}

func (c *cutter) Amounts(i int) []english.Quantity {
	n := &c.notes[i]
	if !n.counted {
		n.counted, n.amounts = true, english.QuantitiesIn(c.r.quote(i, i), c.tokensOf(i))
	}
	return n.amounts
}
