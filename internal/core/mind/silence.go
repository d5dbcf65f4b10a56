package mind

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// unmet returns the expectations whose deadline has passed with no word.
func (s State) unmet(e Entry) (rules []tripwire.Tripwire) {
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
func addedOverdue(before, after []tripwire.Tripwire, now time.Time) (names []string) {
	for _, rule := range after {
		known := slices.ContainsFunc(before, func(old tripwire.Tripwire) bool { return old.Arg == rule.Arg && old.By.Equal(rule.By) })
		if !known && !rule.By.After(now) {
			names = append(names, rule.String())
		}
	}
	return names
}

// hiding returns a source in which the awaited word could be waiting unread.
func (s State) hiding(e Entry, rule tripwire.Tripwire) (Source, bool) {
	for _, source := range s.Sources {
		if source.Closed && !e.Personal() || source.mayHold(rule.Arg) && (source.LastRead.Before(rule.By) || source.Backlog) {
			return source, true
		}
	}
	return Source{}, false
}

func silence(e Entry, rule tripwire.Tripwire) Evidence {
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
func (s State) untoldAlert(e Entry, rule tripwire.Tripwire) (Alert, bool) {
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

// A Source is how far one source has been read. Silence is claimed for no more than that.
type Source struct {
	Name     string    `json:"source"`
	LastRead time.Time `json:"last_read,omitzero"`
	Paused   bool      `json:"paused,omitempty"`
	Gaps     string    `json:"gaps,omitempty"` // what it has that could not be read, or not yet
	Backlog  bool      `json:"-"`              // older mail is still to be read

	Every       time.Duration `json:"-"`
	BrokenSince time.Time     `json:"-"` // zero while it works
	Cause       string        `json:"-"`
	BringsWord  bool          `json:"-"` // word from an awaited party could be waiting in it
	NamesOnly   bool          `json:"-"` // but not from a mail address
	Closed      bool          `json:"-"` // to the agent that is asking, so it cannot speak for that agent's entries
}

// An Outage is a source that cannot be read.
type Outage struct {
	Source   string    `json:"source"`
	Cause    string    `json:"cause"`
	Since    time.Time `json:"since"`
	LastRead time.Time `json:"last_read,omitzero"`
}

// How late a source's next reading must be to be mentioned, and to forbid an all-clear.
const (
	late     = time.Hour
	longLate = 2 * day
)

func (s Source) mayHold(party string) bool {
	return s.BringsWord && (!s.NamesOnly || !strings.Contains(party, "@"))
}

func (s Source) broken() bool { return !s.BrokenSince.IsZero() }

// Neglected reports whether too much may be waiting in the source to say that nothing needs the reader.
func (s Source) Neglected(now time.Time) bool {
	return s.Paused || now.Sub(s.LastRead) > s.Every+longLate
}

func (s Source) readAlike(other Source) bool {
	return s.Name == other.Name && s.LastRead.Equal(other.LastRead) && s.fault() == other.fault() && s.BringsWord == other.BringsWord
}

// fault says why the source has not been read, as the end of a sentence.
func (s Source) fault() string {
	switch {
	case s.Closed:
		return "is closed to agents"
	case s.Paused:
		return "is paused"
	case s.broken():
		return "is broken"
	case s.Backlog:
		return "has older mail still to read"
	}
	return "has not been read since then"
}

// Outages returns the broken sources.
func (s State) Outages() []Outage {
	outages := []Outage{}
	for _, source := range s.Sources {
		if source.broken() {
			outages = append(outages, Outage{source.Name, source.Cause, source.BrokenSince, source.LastRead})
		}
	}
	return outages
}

// Unread returns the sources that are not broken, but paused or late, the longest unread first.
func (s State) Unread() (unread []Source) {
	for _, source := range s.Sources {
		if !source.broken() && !source.Closed && (source.Paused || source.Gaps != "" || s.Now.Sub(source.LastRead) > source.Every+late) {
			unread = append(unread, source)
		}
	}
	slices.SortStableFunc(unread, func(a, b Source) int { return a.LastRead.Compare(b.LastRead) })
	return unread
}
