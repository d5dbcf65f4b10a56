package mind

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/belief"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

// MaxEntryBytes limits the text of one entry.
const MaxEntryBytes = 64 << 10

// checked returns c in its normal form, or the lock that it breaks.
func checked(kind Kind, c Content) (Content, error) {
	if c.Value == "" {
		return c, fault.Missing(fmt.Sprintf("%s needs some text", kind.One()), "say what it is", "value")
	}
	if err := checkRules(c); err != nil {
		return c, err
	}
	if _, err := parseStakes(c.Stakes); err != nil {
		return c, err
	}
	switch kind {
	case Belief, Knowledge:
		claim, err := belief.New(belief.Draft{Value: c.Value, Alternatives: c.Alternatives, Confidence: c.Confidence})
		c.Alternatives = claim.Draft().Alternatives
		return c, err
	case Decision:
		c.Alternatives = validate.Distinct(c.Alternatives, c.Value)
		return c, checkDecision(c)
	case Question:
		if !slices.Contains([]string{ToFirehose, ToHands, ToHuman}, c.RoutedTo) {
			return c, fault.Invalid(fmt.Sprintf("a question cannot be routed to %q", c.RoutedTo), "use firehose, hands or human")
		}
	case Opportunity:
		if c.Enables == "" {
			return c, fault.Missing("an opportunity must say what it enables", "add what it would make possible", "enables")
		}
	case Idea:
		if n := len(c.Connects); n < validate.Fewest {
			return c, fault.Missing(fmt.Sprintf("an idea connects 2 or more things and this has %d", n), "add another", "connects")
		}
	case Assumption:
		if c.Alternatives = validate.Distinct(c.Alternatives, c.Value); c.Confidence != 0 {
			return c, fault.Missing("an assumption has no confidence", "give it two alternatives, which make it a belief", "alternatives")
		}
	case Interest, Curiosity:
	default:
		_, err := ParseKind(string(kind))
		return c, err
	}
	return c, nil
}

func checkDecision(c Content) error {
	if err := validate.Confidence(c.Confidence); err != nil {
		return err
	}
	var lacks, fields []string
	if n := len(c.Alternatives); n < validate.Fewest {
		lacks = append(lacks, fmt.Sprintf("2 distinct rejected options (this has %d)", n))
		fields = append(fields, "rejected")
	}
	if len(c.ReviseIf) == 0 && len(c.Tripwires()) == 0 {
		lacks = append(lacks, "a trigger or tripwire that would reverse it")
		fields = append(fields, "revise_if")
	}
	if c.Next == "" {
		lacks = append(lacks, "the step after this one")
		fields = append(fields, "next")
	}
	if lacks == nil {
		return nil
	}
	return fault.Missing("a decision needs "+strings.Join(lacks, ", and "), "add what is missing", fields...)
}

// remindOfAlternatives mends the advice to add one more, which is wrong for a
// revision: the list that it gives replaces the earlier one.
func remindOfAlternatives(err error, earlier []string, d Draft) error {
	broken, _ := errors.AsType[*fault.Error](err)
	if broken == nil || (!slices.Contains(broken.Missing, "alternatives") && !slices.Contains(broken.Missing, "rejected")) {
		return err
	}
	cause := broken.Cause
	if d.Alternatives == nil && d.Value != nil && len(validate.Distinct(earlier, *d.Value)) < len(earlier) {
		cause = fmt.Sprintf("now that %q is what you hold, %s", *d.Value, cause)
	}
	return fault.Missing(cause, "give the whole list again (it was: "+strings.Join(earlier, "; ")+")", broken.Missing...)
}

func checkRules(c Content) error {
	narrowed := false
	for _, rule := range c.Tripwires() {
		if err := rule.Check(); err != nil {
			return err
		}
		narrowed = narrowed || rule.From != ""
	}
	if len(c.From) > 0 && !narrowed {
		return fault.Invalid("a sender is named, but there is no phrase or number tripwire for it to narrow",
			"add one, or leave the sender out")
	}
	return nil
}

func (c Content) texts() []string {
	texts := slices.Concat([]string{c.Value, c.Framing, c.Next, c.Enables, c.RoutedTo},
		c.Alternatives, c.ReviseIf, c.Cites, c.RestsOn, c.Connects, c.Cues, c.From, c.Stakes,
		c.Texts())
	if c.WrittenIn != nil {
		texts = append(texts, c.WrittenIn.Path, c.WrittenIn.Part, c.WrittenIn.Identity, c.WrittenIn.Digest, c.WrittenIn.Passage)
	}
	for _, rule := range c.Expects {
		texts = append(texts, rule.Arg)
	}
	return texts
}

// CheckText refuses text that is too long for an entry, or that a database could not give back.
func CheckText(texts ...string) error {
	size := 0
	for _, s := range texts {
		if size += len(s); size > MaxEntryBytes {
			return fault.Invalid("the text is over the limit of 64 KiB for one entry", "shorten it, and ingest the long text as an item")
		}
		if !utf8.ValidString(s) || strings.ContainsRune(s, 0) {
			return fault.Invalid("the text has bytes that are not valid UTF-8", "convert it to UTF-8 and try again")
		}
	}
	return nil
}
