package tripwire

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Expect trips if a party does not write between the rule's Since and its By.
const Expect Name = "expect_from"

var expect = Kind{
	Name:     Expect,
	Describe: func(t Tripwire) string { return "mail from " + t.Arg + " by " + t.By.Format("2 Jan 2006") },
	Check: func(t Tripwire) error {
		if strings.TrimSpace(t.Arg) == "" {
			return fault.Invalid("a date is given, but nobody to expect mail from", "name an address, a domain or a person")
		}
		if t.By.IsZero() {
			return t.invalid("is expected to write, but by no date", "give the date by which the mail should come")
		}
		return nil
	},
	Compile: func(t Tripwire, _ []string) *Matcher {
		return &Matcher{Awaits: true, Needs: [][]string{domainTerms(t.Arg)}, Quotes: func(in Item) []string {
			if !in.Item().IsWordFrom(t.Arg, t.Since) {
				return nil
			}
			if title := strings.TrimSpace(in.Title()); title != "" || in.Len() == 0 {
				return []string{title}
			}
			return []string{in.Quote(0, 0)}
		}}
	},
}

// domainTerms returns the terms of a party's domain, which the author of any
// item from that party has too. A party given by name has none.
func domainTerms(party string) []string {
	if strings.ContainsAny(party, " <") || !strings.Contains(party, ".") {
		return nil
	}
	return english.Terms(party[strings.LastIndexByte(party, '@')+1:])
}
