package legacy

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Summary is what `show --json` prints, in the Python tool's shape.
type Summary struct {
	Sections
	Signs  map[string]float64 `json:"vital_signs"`
	Alarms []Alarm            `json:"certainty_alarms"`
}

// An Alarm is an entry held with unexamined certainty, named like "belief:runway".
type Alarm struct {
	Name       string  `json:"name"`
	Confidence float64 `json:"confidence"`
}

// Summarise describes the Mind at one moment.
func Summarise(s mind.State, v mind.Vitals) Summary {
	summary := Summary{Sections: emptySections(), Signs: v.Signs, Alarms: []Alarm{}}
	for _, e := range s.Entries {
		_, written := recordOf(e)
		r := describe(e)
		for field := range r {
			if slices.Contains([]string{"born_at", "last_reviewed", "last_reinforced", "timestamp", "reversion_trigger", "resolution"}, field) {
				delete(r, field)
			}
		}
		for _, field := range []string{"value", "alternatives", "chosen", "rejected", "routed_to"} {
			if r[field] != nil && written[field] != nil {
				r[field] = spellNonFinite(encode(decode(written[field])), `"`)
			}
		}
		switch e.Kind {
		case mind.Interest:
			r["intensity"] = encode(e.IntensityAt(s.Now))
		case mind.Decision:
			r["age_seconds"] = encode(s.Now.Sub(e.Born.At).Seconds())
		}
		if e.Repair != "" {
			r["needs_repair"] = encode(e.Repair)
		}
		summary.add(e, e.Key, r)
		if e.Overconfident() {
			summary.Alarms = append(summary.Alarms, Alarm{string(e.Kind) + ":" + e.Key, e.Confidence})
		}
	}
	return summary
}
