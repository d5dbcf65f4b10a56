package rhythm

import (
	"math"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
)

// The settings of the body that code reads.
const (
	PulseStaleSeconds    = "pulse.stale_seconds"
	pulseWindowMinutes   = "pulse.window_minutes"
	pulseBaselineMinutes = "pulse.baseline_minutes"
	pulseTrendMinutes    = "pulse.trend_minutes"
	pulseNoisePercent    = "pulse.noise_percent"
)

// What is personal here shapes the baseline, which outlasts any one project.
var bodyKeys = []Key{
	{Name: PulseStaleSeconds, Default: 60, Least: 5, Personal: true, Meaning: "a heart reading this old gives no facts"},
	{Name: pulseWindowMinutes, Default: 3, Least: 1, Personal: true, Meaning: "minutes of beats in one reading"},
	{Name: pulseBaselineMinutes, Default: 3, Least: 1, Personal: true, Meaning: "clean minutes that make a first baseline"},
	{Name: pulseTrendMinutes, Default: 60, Least: 1, Personal: true, Meaning: "earlier minutes that the trend looks back on"},
	{Name: pulseNoisePercent, Default: 5, Personal: true, Meaning: "percent of rejected beats above which a signal is noisy"},
	{Name: "pulse.trend_percent", Default: 10, Meaning: "a change in variability that counts as a rise or a fall"},
	{Name: "pulse.low_rmssd_percent", Default: 60, Meaning: "percent of baseline variability that is low"},
	{Name: "pulse.dip_rmssd_percent", Default: 75, Meaning: "percent of baseline variability that is a dip to recover from"},
	{Name: "pulse.usual_rmssd_percent", Default: 90, Meaning: "percent of baseline variability that is steady or recovered"},
	{Name: "pulse.usual_rate_percent", Default: 110, Meaning: "percent of baseline heart rate that is still steady or recovered"},
	{Name: "pulse.settled_rmssd_percent", Default: 120, Meaning: "percent of baseline variability that is settled"},
	{Name: "pulse.settled_rate_percent", Default: 95, Meaning: "percent of baseline heart rate that is settled"},
	{Name: "pulse.settled_coherence_percent", Default: 150, Meaning: "percent of baseline coherence that is settled"},
}

func bodyRules() []Rule {
	var (
		rising     = Condition{"rmssd_rise_percent", AtLeast, "pulse.trend_percent"}
		usualRMSSD = Condition{"rmssd_percent", AtLeast, "pulse.usual_rmssd_percent"}
		usualRate  = Condition{"heart_rate_percent", AtMost, "pulse.usual_rate_percent"}
	)
	settling := func(sign Condition) []Condition {
		return []Condition{{"in_explore", Equals, "1"}, {"rmssd_percent", AtLeast, "pulse.settled_rmssd_percent"}, rising, sign}
	}
	return []Rule{{
		Name: "steady_pulse", Priority: 2, Type: TypeSuppress,
		When:       []Condition{usualRMSSD, usualRate, {"rmssd_fall_percent", Under, "pulse.trend_percent"}},
		DefeatedBy: []string{cooldown},
	}, {
		Name: "falling_variability", Priority: 2, Type: TypeNudge,
		When: []Condition{
			{"in_build", Equals, "1"},
			{"rmssd_percent", AtMost, "pulse.low_rmssd_percent"},
			{"rmssd_fall_percent", AtLeast, "pulse.trend_percent"},
		},
		DefeatedBy: []string{cooldown, "session_duration"},
		Message:    "Your heart-rate variability has fallen to {rmssd_percent}% of your baseline. Consider a short break.",
	}, {
		Name: "settling_pulse", Priority: 4, Type: TypeNudge,
		When:       settling(Condition{"heart_rate_percent", AtMost, "pulse.settled_rate_percent"}),
		OrWhen:     [][]Condition{settling(Condition{"coherence_percent", AtLeast, "pulse.settled_coherence_percent"})},
		DefeatedBy: []string{cooldown, "session_duration"},
		Message:    "Your pulse has settled while you explored. Is it time to commit to one thread?",
	}, {
		Name: "recovered_pulse", Priority: 4, Type: TypeNudge,
		When:       []Condition{{"in_cool_off", Equals, "1"}, usualRMSSD, usualRate, rising, {"rmssd_lowest_percent", AtMost, "pulse.dip_rmssd_percent"}},
		DefeatedBy: []string{cooldown, "session_duration"},
		Message:    "Your heart-rate variability is back to {rmssd_percent}% of your baseline. Return to work if you feel ready.",
	}}
}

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

const (
	minuteMS    = 60_000
	gapMS       = 2 * pulse.Longest // stands for missing beats: it is rejected, so no difference spans it
	mostBeats   = 20_000
	mostRateRun = 10 // packets in a row without a beat
)

// A Tracker turns one strap's packets into readings. It counts time in beats, so a replay may run at any speed.
type Tracker struct {
	beats    []float64 // the window, in milliseconds
	lastBeat time.Time
	sinceMS  float64   // since the last whole minute
	earlier  []Reading // one for each good minute
	packet   pulse.Packet
	rateRun  int
}

// Interrupt notes that beats were missed.
func (t *Tracker) Interrupt() {
	if n := len(t.beats); n > 0 && t.beats[n-1] != gapMS {
		t.beats = append(t.beats, gapMS)
	}
}

// Add takes a packet. When that completes a good minute it teaches the baseline, and reports true.
func (t *Tracker) Add(p pulse.Packet, at time.Time, baseline *Baseline, settings Settings) bool {
	t.packet = p
	if gap := wallGap(t.lastBeat, at).Abs(); gap.Seconds() >= settings[PulseStaleSeconds] {
		t.beats, t.sinceMS = nil, 0
	} else if gap > gapMS*time.Millisecond {
		t.Interrupt()
	}
	for len(t.earlier) > 0 && wallGap(t.earlier[0].At, at).Abs() > settings.Duration(pulseTrendMinutes) {
		t.earlier = t.earlier[1:]
	}
	if p.Contact == pulse.ContactLost {
		t.Interrupt()
		return false
	}
	if len(p.Intervals) == 0 {
		t.rateRun++
		return false
	}
	t.lastBeat, t.rateRun = at, 0
	t.beats = append(t.beats, p.Intervals...)
	for span := totalMS(t.beats); span-t.beats[0] >= settings[pulseWindowMinutes]*minuteMS || len(t.beats) > mostBeats; t.beats = t.beats[1:] {
		span -= t.beats[0]
	}
	if t.sinceMS += min(totalMS(p.Intervals), minuteMS); t.sinceMS < minuteMS {
		return false
	}
	t.sinceMS -= minuteMS
	r := t.Reading(at, *baseline, settings)
	if r.Signal != SignalGood {
		return false
	}
	baseline.learn(r, settings)
	t.earlier = append(t.earlier, r)
	t.earlier = t.earlier[max(len(t.earlier)-int(settings[pulseTrendMinutes]), 0):]
	return true
}

// Reading measures the window as it stands.
func (t *Tracker) Reading(at time.Time, baseline Baseline, settings Settings) Reading {
	r := Reading{At: at, HeartRate: float64(t.packet.Rate)}
	if baseline.learned(settings) {
		r.Baseline = baseline
	}
	switch s := pulse.Analyze(t.beats); {
	case t.packet.Contact == pulse.ContactLost:
		r.Signal, r.HeartRate = SignalNoContact, 0
	case t.rateRun >= mostRateRun:
		r.Signal = SignalRateOnly
	case totalMS(t.beats) < minuteMS:
		r.Signal = SignalStarting
	case 100*s.Rejected > settings[pulseNoisePercent] || s.MeanHR == 0:
		r.Signal = SignalNoisy
	default:
		r.Signal, r.HeartRate, r.RMSSD, r.Coherence = SignalGood, s.MeanHR, s.RMSSD, s.Coherence
		r.Trend, r.Lowest = t.lookBack(s.RMSSD)
	}
	return r
}

func (t *Tracker) lookBack(rmssd float64) (trend, lowest float64) {
	total, lowest := 0.0, rmssd
	for _, r := range t.earlier {
		total, lowest = total+r.RMSSD, min(lowest, r.RMSSD)
	}
	if total == 0 {
		return 0, lowest
	}
	return 100 * (rmssd*float64(len(t.earlier))/total - 1), lowest
}

func totalMS(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
