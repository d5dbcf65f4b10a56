package mind

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// Tripwires returns every rule that code can test: those given as such, triggers
// that are plainly comparisons, and a retraction for each cited DOI.
func (c Content) Tripwires() []tripwire.Tripwire {
	worded := c.Where(func(k tripwire.Kind) bool { return k.BySender })
	for _, trigger := range c.ReviseIf {
		if rule, ok := tripwire.FromTrigger(trigger); ok && !slices.Contains(worded, rule) {
			worded = append(worded, rule)
		}
	}
	rules := worded
	if len(c.From) > 0 {
		rules = nil
		for _, rule := range worded {
			for _, party := range c.From {
				rule.From = party
				rules = append(rules, rule)
			}
		}
	}
	for _, cite := range c.Cites {
		if doi, ok := text.DOI(cite); ok {
			rules = append(rules, tripwire.Tripwire{Kind: tripwire.Retraction, Arg: doi})
		}
	}
	for _, rule := range c.Where(func(k tripwire.Kind) bool { return !k.BySender && !k.ReadsFiles() }) {
		rule.Since = c.EventSince[rule.Arg]
		rules = append(rules, rule)
	}
	return slices.Concat(rules, c.Expects, c.FileTripwires())
}

// NeedsJudgement returns the triggers that only a person or a model can judge.
func (c Content) NeedsJudgement() []string {
	return slices.DeleteFunc(slices.Clone(c.ReviseIf), func(trigger string) bool {
		_, testable := tripwire.FromTrigger(trigger)
		return testable
	})
}

// Watched reports whether the entry is a standing query.
func (e Entry) Watched() bool {
	return e.Status == Open && (e.Kind.Claims() || (e.Kind == Question && e.RoutedTo == ToFirehose))
}

// Query returns what the watch looks for on the entry's behalf, which is
// nothing if it is not watched.
func (e Entry) Query() watch.Query {
	if !e.Watched() {
		return watch.Query{}
	}
	var hints []string
	if e.Kind.Claims() {
		hints = append(hints, e.Key)
	}
	if e.Framing != "" {
		hints = append(hints, e.Framing)
	}
	return watch.Query{
		Key: e.Key, Text: e.Value, Cues: e.Cues, Tripwires: e.Tripwires(),
		Context: slices.Concat(hints, e.Alternatives, e.ReviseIf), Except: e.WrittenIn.marks(),
	}
}
