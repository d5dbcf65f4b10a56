package mind

import (
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// unmet returns the expectations whose deadline has passed with no word.
func (s State) unmet(e Entry) (rules []watch.Tripwire) {
	for _, rule := range e.Expects {
		arrived := slices.ContainsFunc(s.evidence[e.Key], func(ev Evidence) bool {
			return ev.Arrival() && ev.Rule == rule.String() && !item.ByAgent(ev.Source)
		})
		if e.Watched() && !arrived && s.Now.After(rule.By) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// addedOverdue names the expectations that are new and whose deadline has already come.
func addedOverdue(before, after []watch.Tripwire, now time.Time) (names []string) {
	for _, rule := range after {
		known := slices.ContainsFunc(before, func(old watch.Tripwire) bool { return old.Arg == rule.Arg && old.By.Equal(rule.By) })
		if !known && !rule.By.After(now) {
			names = append(names, rule.String())
		}
	}
	return names
}

// hiding returns a source in which the awaited word could be waiting unread.
func (s State) hiding(e Entry, rule watch.Tripwire) (Source, bool) {
	for _, source := range s.Sources {
		if source.Closed && !e.Personal() || source.mayHold(rule.Arg) && source.LastRead.Before(rule.By) {
			return source, true
		}
	}
	return Source{}, false
}

func silence(e Entry, rule watch.Tripwire) Evidence {
	return Evidence{
		Key: e.Key, Label: Tripped, Rule: rule.String(), Score: 1, FoundAt: rule.By,
		Quote: fmt.Sprintf("Nothing has come from %s since %s.", rule.Arg, rule.Since.Format("2 Jan")),
	}
}

// Silences returns a trip for each expectation of which it is known that nothing came.
func (s State) Silences(e Entry) (silences []Evidence) {
	for _, rule := range s.unmet(e) {
		if _, hidden := s.hiding(e, rule); !hidden {
			silences = append(silences, silence(e, rule))
		}
	}
	return silences
}

// untold goes before a rule, to name the doubt of whether its deadline was met.
const untold = "cannot tell: "

// untoldAlert asks for a look at a deadline that passed after a source was last read. It claims no trip.
func (s State) untoldAlert(e Entry, rule watch.Tripwire) (Alert, bool) {
	source, hidden := s.hiding(e, rule)
	doubt := Evidence{Key: e.Key, Rule: untold + rule.String(), FoundAt: rule.By}
	if !hidden || s.quietUpTo(e).Covers(doubt) {
		return Alert{}, false
	}
	why := fmt.Sprintf("cannot tell whether %s wrote by %s, since the source %s %s", rule.Arg, rule.By.Format("2 Jan"), source.Name, source.fault())
	return Alert{Kind: AlertDrift, Why: why, Quote: why, Since: rule.By, CannotTell: true, Covers: []string{doubt.ID()}}, true
}

func (s State) cannotTell(e Entry) (Alert, bool) {
	for _, rule := range s.unmet(e) {
		if alert, ok := s.untoldAlert(e, rule); ok {
			return alert, true
		}
	}
	return Alert{}, false
}

// untoldReasons returns each "cannot tell", and the silence that may turn out to be behind it. Nobody has been shown that, so it has no ID.
func (s State) untoldReasons(e Entry) (reasons []Reason) {
	for _, rule := range s.unmet(e) {
		if alert, ok := s.untoldAlert(e, rule); ok {
			r := alert.reason()
			r.deadline = untold + rule.String()
			reasons = append(reasons, r)
		}
		_, hidden := s.hiding(e, rule)
		if hidden && !s.quietUpTo(e).Covers(silence(e, rule)) {
			reasons = append(reasons, Reason{deadline: rule.String()})
		}
	}
	return reasons
}
