package tripwire

import (
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Retraction trips on a notice that retracts a cited DOI.
const Retraction Name = "retraction"

var retraction = Kind{
	Name:     Retraction,
	Describe: func(t Tripwire) string { return "retraction of " + t.Arg },
	Check: func(t Tripwire) error {
		if _, ok := text.DOI(t.Arg); !ok {
			return t.invalid("is not a DOI", "give one such as 10.1000/xyz123")
		}
		return nil
	},
	Compile: func(t Tripwire, _ []string) *Matcher {
		if doi, ok := text.DOI(t.Arg); ok {
			return saying(english.Retraction(doi))
		}
		return nil
	},
}
