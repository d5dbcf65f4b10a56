package rhythm

import (
	"strings"
	"time"
)

// Facts are named measurements. One that is not known is left out.
type Facts map[string]float64

// A Fact is a measurement that rules can name. Read reports false if it is not known.
type Fact struct {
	Name string
	Read func(s State, now time.Time) (value float64, known bool)
}

// Gather reads every fact that is known.
func Gather(providers []Fact, s State, now time.Time) Facts {
	facts := Facts{}
	for _, fact := range providers {
		if value, known := fact.Read(s, now); known {
			facts[fact.Name] = value
		}
	}
	return facts
}

// SessionFacts lists the facts that come from the state alone.
func SessionFacts() []Fact {
	always := func(name string, read func(Session) float64) Fact {
		return Fact{name, func(s State, _ time.Time) (float64, bool) { return read(s.Session), true }}
	}
	facts := []Fact{
		always("active_minutes", func(s Session) float64 { return s.Active().Minutes() }),
		always("away_minutes", func(s Session) float64 { return s.Away().Minutes() }),
		always("interactions", func(s Session) float64 { return float64(s.Interactions) }),
		always("switches", func(s Session) float64 { return float64(len(s.Transitions)) }),
		always("mode_minutes", func(s Session) float64 { return s.Stint.Active.Minutes() }),
		always("mode_interactions", func(s Session) float64 { return float64(s.Stint.Interactions) }),
		always("minutes_since_check_in", func(s Session) float64 { return (s.Stint.Active - s.Stint.CheckedIn).Minutes() }),
		{"minutes_since_nudge", func(s State, now time.Time) (float64, bool) {
			return wallGap(s.LastNudge.At, now).Minutes(), !s.LastNudge.At.IsZero()
		}},
		{"snooze_minutes_left", func(s State, now time.Time) (float64, bool) {
			return wallGap(now, s.SnoozedUntil).Minutes(), s.SnoozedUntil.After(now)
		}},
	}
	for _, mode := range Modes {
		facts = append(facts, Fact{"in_" + strings.ReplaceAll(string(mode), "-", "_"), func(s State, _ time.Time) (float64, bool) {
			if s.Mode == mode {
				return 1, true
			}
			return 0, true
		}})
	}
	return facts
}
