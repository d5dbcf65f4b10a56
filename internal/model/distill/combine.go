package distill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

// MaxEntries is how many new entries one item can make.
const MaxEntries = 14

// combine makes one result from those of an item's parts.
func combine(parts []Result) Result {
	r := Result{
		Model: parts[len(parts)-1].Model, Parts: len(parts), Distinctions: []Distinction{},
		Answers: []Answer{}, Proposals: []Proposal{}, Rejections: []Rejection{}, Verdicts: strongest(parts),
	}
	var frameworks []string
	for _, p := range parts {
		frameworks, r.BlindSpots = append(frameworks, p.Framework), append(r.BlindSpots, p.BlindSpots...)
		r.GivesOrders = r.GivesOrders || p.GivesOrders
		r.Rejections = append(r.Rejections, p.Rejections...)
		for _, d := range p.Distinctions {
			if !slices.Contains(r.Distinctions, d) {
				r.Distinctions = append(r.Distinctions, d)
			}
		}
		for _, a := range p.Answers {
			if !slices.ContainsFunc(r.Answers, func(kept Answer) bool { return kept.Key == a.Key }) {
				r.Answers = append(r.Answers, a)
			}
		}
	}
	r.Framework, r.BlindSpots = strings.Join(validate.Distinct(frameworks), " / "), validate.Distinct(r.BlindSpots)
	// Each part's first proposal comes before any part's second, so the opening cannot use up the limit.
	for rank := range mostClaims {
		for _, p := range parts {
			if rank < len(p.Proposals) {
				r.admit(p.Proposals[rank])
			}
		}
	}
	return r
}

func (r *Result) admit(p Proposal) {
	switch {
	case slices.ContainsFunc(r.Proposals, func(kept Proposal) bool {
		return kept.Kind == p.Kind && validate.Fold(*kept.Draft.Value) == validate.Fold(*p.Draft.Value)
	}):
	case len(r.Proposals) < MaxEntries:
		r.Proposals = append(r.Proposals, p)
	default:
		c := claim{label: fmt.Sprintf("%s: %s", p.Kind, *p.Draft.Value), quote: p.Quote}
		r.Rejections = append(r.Rejections, c.rejected(AtCheck, fmt.Sprintf("one item can make %d entries", MaxEntries)))
	}
}

// strongest keeps one verdict for each entry. Doubt outranks support, and an
// entry is unrelated only if every part was found to be.
func strongest(parts []Result) []Verdict {
	weight := func(v Verdict) int {
		w := 2 * slices.Index([]Stance{Unrelated, Supports, Challenges, TriggerMet}, v.Stance)
		if v.Revision != nil {
			w++
		}
		return w
	}
	verdicts := []Verdict{}
	for _, p := range parts {
		for _, v := range p.Verdicts {
			if i := slices.IndexFunc(verdicts, func(kept Verdict) bool { return kept.Key == v.Key }); i < 0 {
				verdicts = append(verdicts, v)
			} else if weight(v) > weight(verdicts[i]) {
				verdicts[i] = v
			}
		}
	}
	return slices.DeleteFunc(verdicts, func(v Verdict) bool {
		return v.Stance == Unrelated && slices.ContainsFunc(parts, func(p Result) bool {
			return !slices.ContainsFunc(p.Verdicts, func(other Verdict) bool { return other.Key == v.Key }) ||
				slices.ContainsFunc(p.Answers, func(a Answer) bool { return a.Key == v.Key })
		})
	})
}
