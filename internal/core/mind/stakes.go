package mind

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Axes are the ways in which being wrong can matter.
var Axes = []string{"reversibility", "blast_radius", "people", "money", "regret"}

// Stakes say how much it matters if an entry is wrong.
type Stakes struct {
	High   []string `json:"high"` // the axes that are
	Stated bool     `json:"stated"`
}

// String gives the stakes and where they come from.
func (s Stakes) String() string {
	level, how := "low", "estimated"
	if len(s.High) > 0 {
		level = "high for " + strings.ReplaceAll(strings.Join(s.High, ", "), "_", " ")
	}
	if s.Stated {
		how = "stated"
	}
	return level + " (" + how + ")"
}

// parseStakes reads "high", "low", or axes such as "money" and "people=low",
// and returns the level of each axis that is named.
func parseStakes(stated []string) (high map[string]bool, err error) {
	high = map[string]bool{}
	for part := range strings.FieldsFuncSeq(strings.ToLower(strings.Join(stated, ",")), func(r rune) bool { return r == ',' || r == ';' }) {
		name, level, _ := strings.Cut(strings.ReplaceAll(part, ":", "="), "=")
		name, level = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" -_", r) }), "_"), strings.TrimSpace(level)
		switch {
		case (name == "high" || name == "low") && level == "":
			for _, axis := range Axes {
				high[axis] = name == "high"
			}
		case slices.Contains(Axes, name) && slices.Contains([]string{"", "high", "low"}, level):
			high[name] = level != "low"
		default:
			return nil, fault.Invalid(fmt.Sprintf("%q does not state stakes", strings.TrimSpace(part)),
				"write high, low, or axes such as money=high,people=low, from "+strings.Join(Axes, ", "))
		}
	}
	return high, nil
}

// signsOfStakes are words that suggest an axis is high. They err toward high, which only costs a closer look.
var signsOfStakes = map[string]string{
	"reversibility": "contract lease irreversible permanent delete migrate migration acquire acquisition merger publish resign quit surgery",
	"blast_radius":  "production outage security breach infrastructure",
	"people":        "hire layoff employee staff patient child salary payroll tenant pupil",
	"money":         "runway revenue funding fundraise mortgage loan investment margin pricing budget grant",
	"regret":        "safety lawsuit legal illegal compliance bankrupt insolvent fraud injury death diagnosis deadline visa",
}

const (
	largeSum    = 10_000 // in any currency
	manyResting = 2
)

// Stakes returns what an entry's holder stated, with an estimate for the other axes.
func (s State) Stakes(e Entry) Stakes {
	stated, _ := parseStakes(e.Stakes) // checked when it was held
	said := strings.Join(slices.Concat([]string{e.Key, e.Value, e.Framing, e.Next, e.Enables}, e.ReviseIf), ". ")
	terms := english.Terms(said)
	estimate := map[string]bool{
		"blast_radius": len(s.NearestDependents(e.Key, manyResting)) >= manyResting,
		"money":        slices.ContainsFunc(english.Quantities(said), func(q english.Quantity) bool { return q.IsMoney() && q.Value >= largeSum }),
	}
	stakes := Stakes{High: []string{}, Stated: len(stated) > 0}
	for _, axis := range Axes {
		high, known := stated[axis]
		if !known {
			high = estimate[axis] || slices.ContainsFunc(english.Terms(signsOfStakes[axis]), func(sign string) bool { return slices.Contains(terms, sign) })
		}
		if high {
			stakes.High = append(stakes.High, axis)
		}
	}
	return stakes
}

// Weight says how much an entry matters to someone who is starting work, from what is quick to find out:
// its stated stakes, how many rest on it, whether it guards files, and whether it is a decision.
func Weight(kind Kind, stakes []string, resting int, guardsFiles bool) (weight int) {
	stated, _ := parseStakes(stakes) // checked when it was held
	if slices.Contains(slices.Collect(maps.Values(stated)), true) {
		weight += 8
	}
	if guardsFiles {
		weight += 2
	}
	if kind == Decision {
		weight++
	}
	return weight + 3*min(resting, 3)
}
