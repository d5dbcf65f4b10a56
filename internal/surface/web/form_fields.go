package web

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A formField is one control of the entry form.
type formField struct {
	Name, Label, Hint, Example string
	Shape                      string // "lead", "lines", "short", "secret" or "", which is one line
	Rows                       int
	Required                   bool
	Choices                    []formChoice

	Value, Problem string
	Read           string // a digest of what the field held when the form was first shown
}

type formChoice struct{ Value, Label string }

// A formGroup is a run of fields. One with a Fold is closed until it is wanted.
type formGroup struct {
	Legend, Hint, Fold string
	Open               bool
	Fields             []*formField
}

// kindWording is how the pages speak of a kind of entry.
type kindWording struct{ Name, About, ask, example string }

func wordingOfKind(kind mind.Kind) kindWording {
	return map[mind.Kind]kindWording{
		mind.Belief:      {"Belief", "Something you take to be so, held with what else could be true.", "What do you believe?", "Our customers would rather pay yearly"},
		mind.Knowledge:   {"Knowledge", "A factual claim, with where it comes from.", "What do you know?", "The lease runs until March 2028"},
		mind.Decision:    {"Decision", "A choice, with what you passed over and what would reverse it.", "What did you decide?", "Use Paybridge for card payments"},
		mind.Assumption:  {"Assumption", "Something you rely on. One sentence is enough for it to be watched.", "What do you rely on?", "Our card fee stays at 1.9%"},
		mind.Question:    {"Question", "Something you want answered, kept open until it is.", "What is the question?", "Why do trials end in the second week?"},
		mind.Interest:    {"Interest", "Something that does not fit. It fades unless you notice it again.", "What did you notice?", "Three sign-ups from schools in one day"},
		mind.Curiosity:   {"Curiosity", "Something to follow up when there is time.", "What do you wonder about?", "How libraries buy software"},
		mind.Opportunity: {"Opportunity", "An opening, and what it would make possible.", "What is the opportunity?", "A free stand at the spring fair"},
		mind.Idea:        {"Idea", "A link between two or more things.", "What is the idea?", "Price by the school year"},
	}[kind]
}

func formLines(name, label, hint, example string) *formField {
	return &formField{Name: name, Label: label, Hint: hint, Example: example, Shape: "lines", Rows: 1}
}

func formTwoOrMore(name, label, example string) *formField {
	return &formField{Name: name, Label: label, Hint: "Two or more, one on each line.", Example: example, Shape: "lines", Rows: 2, Required: true}
}

// formGroups lays out the form for a kind: what is required, then the watch, then the rest.
func formGroups(kind mind.Kind, revising bool) []*formGroup {
	words := wordingOfKind(kind)
	first := &formGroup{Fields: append([]*formField{
		{Name: "value", Label: words.ask, Example: words.example, Shape: "lead", Rows: 1, Required: true},
	}, formEssentials(kind)...)}
	groups := []*formGroup{first}
	if kind.Claims() || kind == mind.Question {
		groups = append(groups, formWatch(kind)...)
	}
	groups = append(groups, formRest(kind, revising))
	if revising {
		groups = append(groups, &formGroup{Fields: []*formField{{Name: "reason", Label: "Why the change?", Hint: "Kept in its history, beside what it said before."}}})
	}
	return groups
}

func formEssentials(kind mind.Kind) []*formField {
	confidence := &formField{Name: "confidence", Label: "Confidence", Hint: "50% unless you say. At 90% or more you are asked to examine it.", Example: "70%", Shape: "short"}
	switch kind {
	case mind.Belief:
		return []*formField{formTwoOrMore("alternatives", "What else could be true?", "They prefer monthly\nIt depends on their size"), confidence}
	case mind.Knowledge:
		return []*formField{formTwoOrMore("alternatives", "What else could be true?", "It has a break clause\nIt was extended"), confidence}
	case mind.Decision:
		return []*formField{
			formTwoOrMore("alternatives", "What did you pass over?", "Coinlane\nBuild it in-house"),
			{Name: "next", Label: "What is the next step?", Example: "Move the first ten customers", Required: true}, confidence,
		}
	case mind.Assumption:
		return []*formField{{Name: "alternatives", Label: "What else could be true?", Hint: "Optional, one on each line. Two make it a belief.", Shape: "lines", Rows: 2}}
	case mind.Question:
		return []*formField{{Name: "routed_to", Label: "Who should answer it?", Choices: []formChoice{
			{mind.ToFirehose, "Watch what arrives for an answer"}, {mind.ToHands, "Give it to a Hand (needs a model)"}, {mind.ToHuman, "Put it to me in the brief"},
		}}}
	case mind.Opportunity:
		return []*formField{{Name: "enables", Label: "What would it make possible?", Example: "Meeting twenty head teachers", Required: true}}
	case mind.Idea:
		return []*formField{formTwoOrMore("connects", "What does it connect?", "Yearly billing\nSign-ups from schools")}
	default:
		return nil
	}
}

func formWatch(kind mind.Kind) []*formGroup {
	watch := &formGroup{Legend: "What would change your mind?", Hint: "All that arrives is checked against each line.", Fields: tripwireFields(true)}
	if kind == mind.Question {
		watch.Legend = "What would an answer look like?"
	} else {
		watch.Fields = append(watch.Fields, formLines("revise_if", "Something else happens", "In your own words, for you or a model to judge.", "Their support gets worse"))
	}
	if kind == mind.Decision {
		watch.Hint = "Give at least one. " + watch.Hint
	}
	return []*formGroup{watch, {Fold: "More tripwires: sender, event, expected word", Fields: append(tripwireFields(false),
		formLines("from", "Only from this sender", "Narrows numbers and phrases to an address, a domain or a name.", "paybridge.example"),
		formLines("expect_from", "No word comes from", "An address, a domain or a name.", "ana@example.org"),
		formLines("expect_by", "By this date", "One date for all, or one each.", "15 Jan"),
		formLines("cues", "Cues", "Other words for the same thing, to look for as well.", "processing charge"),
	)}}
}

// tripwireFields returns the fields of the common kinds, or of the others. A browser has no folder for those on files.
func tripwireFields(common bool) (fields []*formField) {
	for kind := range new(tripwire.Rules).Listed {
		if kind.Common == common && !kind.ReadsFiles() {
			fields = append(fields, formLines(kind.Field, kind.Label, kind.Hint, kind.Example))
		}
	}
	return fields
}

func formRest(kind mind.Kind, revising bool) *formGroup {
	rest := &formGroup{Fold: "Details: what it rests on, stakes", Fields: []*formField{
		formLines("rests_on", "Rests on", "Other entries, by key or by some of their words, one on each line. If one of them moves, this is flagged.", ""),
		{Name: "stakes", Label: "Stakes", Hint: "How much it matters if this is wrong.", Choices: []formChoice{{"", "Estimate them for me"}, {"high", "High"}, {"low", "Low"}}},
	}}
	if kind.Claims() {
		rest.Fields = append(rest.Fields,
			&formField{Name: "framing", Label: "Point of view", Hint: "From where this seems right.", Example: "As a team of three"},
			formLines("cites", "Citations", "A web address, DOI or item. A DOI trips if it is retracted.", ""))
	}
	if kind.Claims() || kind == mind.Question {
		rest.Fields = append(rest.Fields, &formField{Name: "review_by", Label: "Review by", Hint: "Leave it blank for the usual time.", Example: "1 March", Shape: "short"})
	}
	if !revising {
		rest.Fold += ", key"
		rest.Fields = slices.Insert(rest.Fields, 0, &formField{Name: "key", Label: "Key", Hint: "A short name. Left blank, it is made from the first words."})
	}
	return rest
}
