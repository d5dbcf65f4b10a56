package playground

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A field is one box of the form for an entry.
type field struct {
	Name, Label, Hint, Value string
	Lines                    bool // one answer on each line
	Wide                     bool
}

// fields returns the form for the entry's kind, filled in from the entry.
func fields(e mind.Entry) []field {
	line := func(name, label, hint, value string) field {
		return field{Name: name, Label: label, Hint: hint, Value: value, Wide: true}
	}
	list := func(name, label, hint string, values []string) field {
		return field{Name: name, Label: label, Hint: hint, Value: strings.Join(values, "\n"), Lines: true, Wide: true}
	}
	form := []field{line("value", wordsFor(e.Kind).prompt, "", e.Value)}
	switch e.Kind {
	case mind.Belief, mind.Knowledge:
		form = append(form, list("alternatives", "What else could be true?", "Two or more, one on each line", e.Alternatives))
	case mind.Decision:
		form = append(form, list("alternatives", "What did you pass over?", "Two or more, one on each line", e.Alternatives),
			line("next", "The step after this one", "", e.Next))
	case mind.Assumption:
		form = append(form, list("alternatives", "What else could be true?", "Optional. Two make it a belief", e.Alternatives))
	case mind.Opportunity:
		form = append(form, line("enables", "What would it make possible?", "", e.Enables))
	case mind.Idea:
		form = append(form, list("connects", "What does it connect?", "Two or more, one on each line", e.Connects))
	}
	if e.Kind.Claims() {
		confidence := field{Name: "confidence", Label: "Confidence", Hint: "From 0 to 1; 0.5 if left out"}
		if e.Revision > 0 {
			confidence.Value, confidence.Hint = strconv.FormatFloat(e.Confidence, 'f', -1, 64), "From 0 to 1"
		}
		form = append(form,
			field{Name: "mentions", Label: "Trip on a phrase", Hint: "Such as: price rise", Value: strings.Join(e.IfMentions, "")},
			field{Name: "number", Label: "Trip on a number", Hint: "Such as: fee > 2.5%", Value: strings.Join(e.IfNumber, "")})
		if e.Kind.Confident() {
			form = append(form, confidence)
		}
		if e.Revision == 0 {
			form = append(form, field{Name: "key", Label: "Short name", Hint: "Optional, such as: q1-margin"})
		}
	}
	return form
}

// draftFrom reads the form. A blank box keeps what the entry has, unless the
// form showed that and the visitor has cleared it.
func draftFrom(form url.Values, revising bool) (d mind.Draft, err error) {
	given := func(name string) bool { return strings.TrimSpace(form.Get(name)) != "" || (revising && form.Has(name)) }
	text := func(name string) *string {
		if !given(name) {
			return nil
		}
		return new(form.Get(name))
	}
	list := func(name string) []string {
		if !given(name) {
			return nil
		}
		return append([]string{}, strings.FieldsFunc(form.Get(name), func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	d = mind.Draft{
		Value: new(form.Get("value")), Next: text("next"), Enables: text("enables"),
		Alternatives: list("alternatives"), Connects: list("connects"), Rules: tripwire.Rules{IfMentions: list("mentions"), IfNumber: list("number")},
	}
	if typed := form.Get("confidence"); strings.TrimSpace(typed) != "" {
		d.Confidence, err = validate.ParseConfidence(typed)
	}
	return d, err
}

type kindWords struct{ name, prompt, empty string }

func wordsFor(kind mind.Kind) kindWords {
	return map[mind.Kind]kindWords{
		mind.Belief:      {"Belief", "What do you believe?", "What you rely on, beside two other readings."},
		mind.Knowledge:   {"Knowledge", "What do you know?", "Facts, which are conditional too."},
		mind.Decision:    {"Decision", "What did you choose?", "A choice, what it beat, and what would reverse it."},
		mind.Assumption:  {"Assumption", "What do you rely on?", "One sentence, not yet examined."},
		mind.Question:    {"Question", "What do you want to know?", "Each is checked against every message."},
		mind.Interest:    {"Observation", "What did you notice?", "Observations that do not fit. They fade unless noticed again."},
		mind.Curiosity:   {"Curiosity", "What do you wonder about?", "Things to follow up."},
		mind.Opportunity: {"Opportunity", "What has opened up?", "Openings, and what each would make possible."},
		mind.Idea:        {"Idea", "What is the idea?", "Links between two or more things."},
	}[kind]
}
