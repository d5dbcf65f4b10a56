package rhythm

import (
	"math"
	"time"
)

// A Signal says how far a reading can be trusted.
type Signal string

// The signals. Only a good one gives facts.
const (
	SignalGood      Signal = "good"
	SignalStarting  Signal = "starting" // under a minute of beats
	SignalNoisy     Signal = "noisy"
	SignalNoContact Signal = "no-contact"
	SignalRateOnly  Signal = "rate-only" // the strap sends no intervals between beats
)

// A Reading is the heart over the last few minutes. Unless its signal is good, it has at most a rate.
type Reading struct {
	At        time.Time `json:"at"`
	Signal    Signal    `json:"signal"`
	HeartRate float64   `json:"heart_rate"`
	RMSSD     float64   `json:"rmssd_ms"`
	Coherence float64   `json:"coherence"`
	Trend     float64   `json:"trend_percent"`     // RMSSD against the earlier minutes
	Lowest    float64   `json:"lowest_rmssd_ms"`   // of this and the earlier minutes
	Baseline  Baseline  `json:"baseline,omitzero"` // zero until it is learned
	Replayed  bool      `json:"replayed,omitempty"`
}

// Fresh reports whether the reading still describes the person at now.
func (r Reading) Fresh(now time.Time, settings Settings) bool {
	return !r.At.IsZero() && wallGap(r.At, now).Abs().Seconds() < settings[PulseStaleSeconds]
}

// A Baseline is what is usual for one person.
type Baseline struct {
	HeartRate float64 `json:"heart_rate"`
	RMSSD     float64 `json:"rmssd_ms"`
	Coherence float64 `json:"coherence"`
	Minutes   int     `json:"minutes"` // how many it was learned from
}

// After its first minutes a baseline moves slowly, or it would follow the very fall that it should show.
const (
	baselineInertia = 30
	baselineMemory  = 1200 // minutes
)

func (b Baseline) learned(settings Settings) bool {
	return float64(b.Minutes) >= settings[pulseBaselineMinutes] && b.RMSSD > 0 && b.HeartRate > 0
}

func (b *Baseline) learn(r Reading, settings Settings) {
	// Until the window is full, each reading holds all the beats of the one before, and replaces it.
	weight := 1 / max(float64(b.Minutes+2)-settings[pulseWindowMinutes], 1)
	if b.learned(settings) {
		weight = 1 / float64(min(b.Minutes+baselineInertia, baselineMemory))
	}
	b.HeartRate += weight * (r.HeartRate - b.HeartRate)
	b.RMSSD += weight * (r.RMSSD - b.RMSSD)
	b.Coherence += weight * (r.Coherence - b.Coherence)
	b.Minutes++
}

// BodyFacts lists the facts of the heart. present gives the reading, if it is fresh.
func BodyFacts(present func() (Reading, bool)) []Fact {
	fact := func(name string, read func(Reading) float64) Fact {
		return Fact{name, func(State, time.Time) (float64, bool) {
			r, fresh := present()
			if !fresh || r.Signal != SignalGood {
				return 0, false
			}
			value := read(r) // a share of a baseline not yet learned is no number
			return value, !math.IsNaN(value) && !math.IsInf(value, 0)
		}}
	}
	return []Fact{
		fact("heart_rate", func(r Reading) float64 { return r.HeartRate }),
		fact("rmssd_ms", func(r Reading) float64 { return r.RMSSD }),
		fact("coherence", func(r Reading) float64 { return r.Coherence }),
		fact("rmssd_rise_percent", func(r Reading) float64 { return max(r.Trend, 0) }),
		fact("rmssd_fall_percent", func(r Reading) float64 { return max(-r.Trend, 0) }),
		fact("heart_rate_percent", func(r Reading) float64 { return 100 * r.HeartRate / r.Baseline.HeartRate }),
		fact("rmssd_percent", func(r Reading) float64 { return 100 * r.RMSSD / r.Baseline.RMSSD }),
		fact("rmssd_lowest_percent", func(r Reading) float64 { return 100 * r.Lowest / r.Baseline.RMSSD }),
		fact("coherence_percent", func(r Reading) float64 { return 100 * r.Coherence / r.Baseline.Coherence }),
	}
}
