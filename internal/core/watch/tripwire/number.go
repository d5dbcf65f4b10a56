package tripwire

import "github.com/mindful-harness/mindful-harness/internal/core/english"

// Number trips on an amount that belongs to a subject and is past a bound.
const Number Name = "number"

var number = Kind{
	Name: Number, Field: "if_number", List: func(r *Rules) *[]string { return &r.IfNumber },
	Usage: "trip when a number meets this `comparison`, such as 'fee > 2.5%'",
	Label: "A number crosses a line", Example: "fee > 2.5%", Common: true,
	BySender: true,
	Describe: func(t Tripwire) string { return t.Arg },
	Check: func(t Tripwire) error {
		if _, lack := english.Comparison(t.Arg); lack != "" {
			return t.invalid(lack, "write words, one of < <= > >= != and a number, such as 'fee > 2.5%'")
		}
		return nil
	},
	Compile: func(t Tripwire, cues []string) *Matcher {
		pattern, _ := english.Comparison(t.Arg, cues...) // nil for a rule that Check refuses
		return saying(pattern)
	},
}

// FromTrigger returns the tripwire for a trigger that is plainly a comparison, such as "burn over 90k".
func FromTrigger(trigger string) (Tripwire, bool) {
	rule, ok := english.AsComparison(trigger)
	return Tripwire{Kind: Number, Arg: rule}, ok
}
