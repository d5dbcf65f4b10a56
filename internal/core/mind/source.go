package mind

import (
	"slices"
	"strings"
	"time"
)

// A Source is how far one source has been read. Silence is claimed for no more than that.
type Source struct {
	Name     string    `json:"source"`
	LastRead time.Time `json:"last_read,omitzero"`
	Paused   bool      `json:"paused,omitempty"`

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
		if !source.broken() && !source.Closed && (source.Paused || s.Now.Sub(source.LastRead) > source.Every+late) {
			unread = append(unread, source)
		}
	}
	slices.SortStableFunc(unread, func(a, b Source) int { return a.LastRead.Compare(b.LastRead) })
	return unread
}
