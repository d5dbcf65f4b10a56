package watch

import "github.com/mindful-harness/mindful-harness/internal/core/text"

// A cutter cuts a reading's sentences into tokens again, when they are first
// asked for. Most items match nothing, so a Reading does not keep them.
type cutter struct {
	r         *Reading
	tokens    []text.Token
	sentences []sentence
	notes     []notes
}

// notes are what has been worked out about a sentence, once, however many probes ask.
type notes struct {
	judged, readable bool
	counted          bool
	amounts          []text.Quantity
}

func (c *cutter) begin(r *Reading) {
	c.r, c.tokens = r, c.tokens[:0]
	c.sentences = append(c.sentences[:0], make([]sentence, len(r.places))...)
	c.notes = append(c.notes[:0], make([]notes, len(r.places))...)
}

func (c *cutter) sentence(i int) sentence {
	if s := &c.sentences[i]; s.tokens == nil {
		first := len(c.tokens)
		s.text = c.r.quote(i, i)
		c.tokens = text.AppendTokens(c.tokens, s.text)
		s.tokens = c.tokens[first:len(c.tokens):len(c.tokens)]
	}
	return c.sentences[i]
}

func (c *cutter) all() []sentence {
	for i := range c.sentences {
		c.sentence(i)
	}
	return c.sentences
}

func (c *cutter) isReadable(i int) bool {
	n := &c.notes[i]
	if !n.judged {
		n.judged, n.readable = true, IsProse(c.r.quote(i, i)) && (c.r.isTitle(i) || isStatement(c.sentence(i)))
	}
	return n.readable
}

func (c *cutter) amounts(i int) []text.Quantity {
	n := &c.notes[i]
	if !n.counted {
		s := c.sentence(i)
		n.counted, n.amounts = true, text.QuantitiesIn(s.text, s.tokens)
	}
	return n.amounts
}
