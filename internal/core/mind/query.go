package mind

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// Tripwires returns every rule that code can test: those given as such, triggers
// that are plainly comparisons, and a retraction for each cited DOI.
func (c Content) Tripwires() []watch.Tripwire {
	worded := slices.Concat(rulesOf(watch.Mentions, c.IfMentions), rulesOf(watch.Number, c.IfNumber))
	for _, trigger := range c.ReviseIf {
		if rule, ok := watch.Comparison(trigger); ok && !slices.Contains(worded, rule) {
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
		if doi, ok := watch.DOI(cite); ok {
			rules = append(rules, watch.Tripwire{Kind: watch.Retraction, Arg: doi})
		}
	}
	for _, title := range c.IfEvent {
		rules = append(rules, watch.Tripwire{Kind: watch.Event, Arg: title, Since: c.EventSince[title]})
	}
	return slices.Concat(rules, c.Expects, c.FileTripwires())
}

// FileTripwires returns the rules that are tested against files, not items.
func (c Content) FileTripwires() []watch.Tripwire {
	return slices.Concat(rulesOf(watch.Changed, c.IfChanged), rulesOf(watch.Lacks, c.IfLacks))
}

// NeedsJudgement returns the triggers that only a person or a model can judge.
func (c Content) NeedsJudgement() []string {
	return slices.DeleteFunc(slices.Clone(c.ReviseIf), func(trigger string) bool {
		_, testable := watch.Comparison(trigger)
		return testable
	})
}

func rulesOf(kind watch.Trip, args []string) []watch.Tripwire {
	var rules []watch.Tripwire
	for _, arg := range args {
		rules = append(rules, watch.Tripwire{Kind: kind, Arg: arg})
	}
	return rules
}

// Watched reports whether the entry is a standing query.
func (e Entry) Watched() bool {
	return e.Status == Open && (e.Kind.Confident() || (e.Kind == Question && e.RoutedTo == ToFirehose))
}

// Query returns what the watch looks for on the entry's behalf, which is
// nothing if it is not watched.
func (e Entry) Query() watch.Query {
	if !e.Watched() {
		return watch.Query{}
	}
	var hints []string
	if e.Kind.Confident() {
		hints = append(hints, e.Key)
	}
	if e.Framing != "" {
		hints = append(hints, e.Framing)
	}
	return watch.Query{
		Key: e.Key, Text: e.Value, Cues: e.Cues, Tripwires: e.Tripwires(),
		Context: slices.Concat(hints, e.Alternatives, e.ReviseIf),
	}
}
