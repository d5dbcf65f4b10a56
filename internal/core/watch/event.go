package watch

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// titleTerms returns the terms that a title must have, in any order, to be the one meant.
func titleTerms(title string) []string {
	var terms []string
	for _, t := range text.Tokens(title) {
		if !text.Among(t.Word, "the with of and for") {
			terms = append(terms, t.Term)
		}
	}
	return terms
}

// NamesEvent reports whether an event tripwire's words are those of a title.
func NamesEvent(words, title string) bool {
	has := titleTerms(title)
	return !slices.ContainsFunc(titleTerms(words), func(term string) bool { return !slices.Contains(has, term) })
}

// eventChanges returns a finding for each move or cancellation of the wire's
// event, so that a second one is news after the first has been answered.
func (w *wire) eventChanges(it item.Item) (found []Finding) {
	if it.Event == nil {
		return nil
	}
	wholeSeries := NamesEvent(w.Arg, it.Title)
	for _, c := range it.Event.Changes() {
		if (wholeSeries || NamesEvent(w.Arg, c.Title)) && !c.PastAt(w.Since) {
			found = append(found, Finding{Quote: c.Line(it.Title), Tripped: true, Rule: w.name, Score: 1})
		}
	}
	return found
}
