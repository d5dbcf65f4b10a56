// Package watch finds the passages of an item that bear on what the Mind holds.
// What it finds depends only on the query and the item, never on what else is
// stored, so it does not matter which of the two came first.
package watch

import "github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"

// A Query is one entry as a standing query.
type Query struct {
	Key       string
	Text      string   // what is held: the value, choice or question
	Context   []string // weaker hints: the key, framing, alternatives and triggers
	Cues      []string // other wording for Text, each enough by itself
	Tripwires []tripwire.Tripwire
	Except    []string // the identities and digests of items to pass over
}

// A Finding is a passage that bears on a query.
type Finding struct {
	Key     string
	Quote   string // verbatim
	Tripped bool
	Rule    string  // Tripwire.String() of the rule behind it; empty for related wording
	Score   float64 // 0 to 1: how closely it bears on the query
	Differs string  // "number", "date" or "negation" if it differs from Query.Text in that
}
