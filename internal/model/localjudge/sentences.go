// Package localjudge says, with small models on this machine, whether a passage undercuts an entry.
//
// It works in two passes. A Finder weighs cheap clues to how likely each sentence of an item is to
// undercut each entry. Judge then has an entailment model read the few that are likely.
package localjudge

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// MostSentences is how many sentences of one item are read for meaning.
const MostSentences = 2000

// Sentences are what is read of an item. Stored vectors follow their order, so a
// change to how they are cut needs a migration that makes every item wait again.
type Sentences struct {
	Title string   // or the first sentence, if the item has none
	Body  []string // verbatim
}

// Cut returns an item's subject line and the prose that its author wrote.
func Cut(it item.Item) Sentences {
	s := Sentences{Title: strings.TrimSpace(it.Title)}
	for i, own := range it.Own() {
		if i == 0 && own == s.Title {
			continue
		}
		for _, span := range english.SentenceSpans(own) {
			if sentence := own[span[0]:span[1]]; len(s.Body) < MostSentences && saysSomething(forModel(sentence)) {
				s.Body = append(s.Body, sentence)
			}
		}
	}
	if s.Title == "" && len(s.Body) > 0 {
		s.Title = s.Body[0]
	}
	return s
}

// Texts returns what to embed: the title and then the body. It is empty if the item has neither.
func (s Sentences) Texts() []string {
	if s.Title == "" {
		return nil
	}
	texts := []string{subject(s.Title)}
	for _, sentence := range s.Body {
		texts = append(texts, forModel(sentence))
	}
	return texts
}

// Embed returns the vectors of each item's Texts, for as many of the first items as
// reach enough sentences. A sentence that they repeat, as in a signature, is embedded once.
func Embed(ctx context.Context, models Models, items []item.Item, enough int) ([][][]float32, error) {
	var distinct []string
	var textsOf [][]string
	place := map[string]int{}
	for _, it := range items {
		texts := Cut(it).Texts()
		for _, s := range texts {
			if _, seen := place[s]; !seen {
				place[s], distinct = len(distinct), append(distinct, s)
			}
		}
		if textsOf = append(textsOf, texts); len(distinct) >= enough {
			break
		}
	}
	embedded, err := models.Embed(ctx, distinct)
	if err != nil {
		return nil, err
	}
	vectors := make([][][]float32, len(textsOf))
	for i, texts := range textsOf {
		for _, s := range texts {
			vectors[i] = append(vectors[i], embedded[place[s]])
		}
	}
	return vectors, nil
}

// saysSomething leaves out code, logs, greetings and the lines of an address.
func saysSomething(sentence string) bool {
	const fewestWords = 3
	words := 0
	for _, t := range english.Tokens(sentence) {
		if len(t.Word) > 1 && strings.ContainsFunc(t.Word, unicode.IsLetter) {
			words++
		}
	}
	hasAmount := func() bool {
		return slices.ContainsFunc(english.Quantities(sentence), func(q english.Quantity) bool { return q.Unit != "" })
	}
	return (words >= fewestWords || words > 0 && hasAmount()) && english.IsProse(sentence)
}

// forModel unwraps a text and drops its links, which cost many tokens and say little.
func forModel(s string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(s), func(word string) bool { return strings.Contains(word, "://") }), " ")
}

func subject(title string) string { return forModel(text.Subject(title)) }
