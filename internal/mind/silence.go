package mind

import (
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/watch"
)

// An Outage is a source that cannot be read.
type Outage struct {
	Source   string    `json:"source"`
	Cause    string    `json:"cause"`
	Since    time.Time `json:"since"`
	LastRead time.Time `json:"last_read,omitzero"`
	// BringsWord says that word from a person could be waiting in it.
	BringsWord bool `json:"-"`
}

// unmet returns the expectations whose deadline has passed with no word.
func (s State) unmet(e Entry) (rules []watch.Tripwire) {
	for _, rule := range e.Expects {
		arrived := slices.ContainsFunc(s.evidence[e.Key], func(ev Evidence) bool {
			return ev.Arrival() && ev.Rule == rule.String()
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

// unheard reports whether a rule's deadline is news, although it was before the entry was last seen.
func (s State) unheard(e Entry, rule string) bool {
	return slices.Contains(e.Overdue, rule) && !s.Now.Before(e.SnoozedUntil)
}

// hiding returns the broken source in which the awaited word could be, or "".
func (s State) hiding(rule watch.Tripwire) string {
	for _, o := range s.Outages {
		if o.BringsWord && o.LastRead.Before(rule.By) {
			return o.Source
		}
	}
	return ""
}

// Silences returns a trip for each expectation of which it is known that nothing came.
func (s State) Silences(e Entry) (silences []Evidence) {
	for _, rule := range s.unmet(e) {
		if s.hiding(rule) == "" {
			silences = append(silences, Evidence{
				Key: e.Key, Label: Tripped, Rule: rule.String(), Score: 1, FoundAt: rule.By,
				Quote: fmt.Sprintf("Nothing has come from %s since %s.", rule.Arg, rule.Since.Format("2 Jan")),
			})
		}
	}
	return silences
}

// cannotTell asks for a look at an entry whose deadline passed while its source was broken. It claims no trip.
func (s State) cannotTell(e Entry) (Alert, bool) {
	for _, rule := range s.unmet(e) {
		if source := s.hiding(rule); source != "" && (s.quietUpTo(e).At.Before(rule.By) || s.unheard(e, rule.String())) {
			why := fmt.Sprintf("cannot tell whether %s wrote by %s, since the source %s is broken", rule.Arg, rule.By.Format("2 Jan"), source)
			return Alert{Kind: AlertDrift, Why: why, Quote: why, Since: rule.By, CannotTell: true}, true
		}
	}
	return Alert{}, false
}
