package rhythm

import (
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
)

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
