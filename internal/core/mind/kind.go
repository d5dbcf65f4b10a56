package mind

import (
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Kind is one of the seven categories, a decision, or an assumption.
type Kind string

// The kinds of entry.
const (
	Belief      Kind = "belief"
	Knowledge   Kind = "knowledge"
	Question    Kind = "question"
	Interest    Kind = "interest"
	Curiosity   Kind = "curiosity"
	Opportunity Kind = "opportunity"
	Idea        Kind = "idea"
	Decision    Kind = "decision"
	// An Assumption is a claim that has not been examined yet. Two alternatives make it a belief.
	Assumption Kind = "assumption"
)

// Kinds lists every kind, in the order in which they are shown.
var Kinds = []Kind{Belief, Knowledge, Decision, Assumption, Question, Interest, Curiosity, Opportunity, Idea}

// ParseKind reads the name of a kind, singular or plural.
func ParseKind(name string) (Kind, error) {
	var plurals []string
	for _, k := range Kinds {
		if strings.EqualFold(name, string(k)) || strings.EqualFold(name, k.Plural()) {
			return k, nil
		}
		plurals = append(plurals, k.Plural())
	}
	return "", fault.Invalid(fmt.Sprintf("%q is not a kind of entry", name),
		"use one of "+strings.Join(plurals, ", "))
}

// Plural names several entries of the kind.
func (k Kind) Plural() string {
	if k == Knowledge {
		return string(k)
	}
	if stem, ok := strings.CutSuffix(string(k), "y"); ok {
		return stem + "ies"
	}
	return string(k) + "s"
}

// One names a single entry of the kind, with its article.
func (k Kind) One() string {
	switch k {
	case Knowledge:
		return "a knowledge entry"
	case Assumption, Interest, Opportunity, Idea:
		return "an " + string(k)
	default:
		return "a " + string(k)
	}
}

// Conditional reports whether entries of the kind are claims with alternatives.
func (k Kind) Conditional() bool { return k == Belief || k == Knowledge }

// Confident reports whether entries of the kind carry a confidence.
func (k Kind) Confident() bool { return k.Conditional() || k == Decision }

// Claims reports whether entries of the kind say something that evidence could undercut.
func (k Kind) Claims() bool { return k.Confident() || k == Assumption }

// Becomes reports whether an entry of the kind can be held as another, with the same history.
func (k Kind) Becomes(other Kind) bool { return k == other || k == Assumption && other.Confident() }

// Where a question can be routed.
const (
	ToFirehose = "firehose"
	ToHands    = "hands"
	ToHuman    = "human"
)
