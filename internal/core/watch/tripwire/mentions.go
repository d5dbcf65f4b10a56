package tripwire

import "github.com/mindful-harness/mindful-harness/internal/core/english"

// Mentions trips on a sentence that states a phrase.
const Mentions Name = "mentions"

var mentions = Kind{
	Name: Mentions, Field: "if_mentions", List: func(r *Rules) *[]string { return &r.IfMentions },
	Usage: "trip when a sentence has this `phrase` and does not negate it",
	Label: "A phrase appears", Example: "price increase", Common: true,
	BySender: true, OneSentence: true,
	Describe: func(t Tripwire) string { return `mentions "` + t.Arg + `"` },
	Check: func(t Tripwire) error {
		if english.Phrase(t.Arg) == nil {
			return t.invalid("has no word to look for", `give a word or phrase, such as "price increase"`)
		}
		return nil
	},
	Compile: func(t Tripwire, cues []string) *Matcher {
		return saying(english.Phrase(append([]string{t.Arg}, cues...)...))
	},
}
