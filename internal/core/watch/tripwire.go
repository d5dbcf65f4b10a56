package watch

import (
	"fmt"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Trip is a kind of tripwire.
type Trip string

// The kinds of tripwire.
const (
	Mentions   Trip = "mentions"    // Arg is a phrase
	Number     Trip = "number"      // Arg is a comparison, such as "fee > 2.5%"
	Retraction Trip = "retraction"  // Arg is a DOI
	Event      Trip = "event"       // Arg is the title of a calendar event, watched from Since
	Expect     Trip = "expect_from" // Arg is a party, awaited from Since until By
	Changed    Trip = "changed"     // Arg is a glob
	Lacks      Trip = "lacks"       // Arg is "FILE:TEXT"
)

// A Tripwire is a rule, in its holder's words, for when an entry needs another look.
type Tripwire struct {
	Kind  Trip      `json:"kind"`
	Arg   string    `json:"arg"`
	From  string    `json:"from,omitempty"` // narrows Mentions and Number to one party
	Since time.Time `json:"since,omitzero"`
	By    time.Time `json:"by,omitzero"`
}

// String says what the tripwire watches for.
func (t Tripwire) String() string {
	s := t.Arg
	switch t.Kind {
	case Mentions:
		s = `mentions "` + t.Arg + `"`
	case Retraction:
		s = "retraction of " + t.Arg
	case Event:
		s = `"` + t.Arg + `" moves or is cancelled`
	case Expect:
		s = "mail from " + t.Arg + " by " + t.By.Format("2 Jan 2006")
	case Changed:
		s += " changes"
	case Lacks:
		file, wanted, _ := strings.Cut(t.Arg, ":")
		s = file + ` lacks "` + wanted + `"`
	}
	if t.From != "" {
		s += " from " + t.From
	}
	return s
}

// Check says why the tripwire could never work, if so.
func (t Tripwire) Check() error {
	invalid := func(cause, remedy string) error { return fault.Invalid(fmt.Sprintf("%q %s", t.Arg, cause), remedy) }
	switch t.Kind {
	case Mentions:
		if len(phrasings(t.Arg)) == 0 {
			return invalid("has no word to look for", `give a word or phrase, such as "price increase"`)
		}
	case Number:
		if _, lack := parseComparison(t.Arg); lack != "" {
			return invalid(lack, "write words, one of < <= > >= != and a number, such as 'fee > 2.5%'")
		}
	case Retraction:
		if _, ok := DOI(t.Arg); !ok {
			return invalid("is not a DOI", "give one such as 10.1000/xyz123")
		}
	case Event:
		if len(titleTerms(t.Arg)) == 0 {
			return invalid("has no word to know an event by", `give words of its title, such as "Board meeting"`)
		}
	case Expect:
		if strings.TrimSpace(t.Arg) == "" {
			return fault.Invalid("a date is given, but nobody to expect mail from", "name an address, a domain or a person")
		}
		if t.By.IsZero() {
			return invalid("is expected to write, but by no date", "give the date by which the mail should come")
		}
	case Changed:
		if strings.TrimSpace(t.Arg) == "" || !doublestar.ValidatePattern(t.Arg) {
			return invalid("is not a file pattern", "give a path or a glob, such as 'docs/**/*.md'")
		}
	case Lacks:
		if file, wanted, _ := strings.Cut(t.Arg, ":"); strings.TrimSpace(file) == "" || strings.TrimSpace(wanted) == "" {
			return invalid("does not name both a file and a text", "write FILE:TEXT, such as 'go.mod:go 1.22'")
		}
	default:
		return fault.Invalid(fmt.Sprintf("%q is no kind of tripwire", t.Kind),
			"use mentions, number, retraction, event, expect_from, changed or lacks")
	}
	return nil
}
