package pulse

import "math"

// A Summary describes a run of beats. A figure that the beats cannot give is 0.
type Summary struct {
	Intervals int     `json:"intervals"` // as given, artefacts included
	MeanHR    float64 `json:"mean_hr"`
	SDNN      float64 `json:"sdnn_ms"`
	RMSSD     float64 `json:"rmssd_ms"`
	RawRMSSD  float64 `json:"raw_rmssd_ms"`   // before artefact removal
	Rejected  float64 `json:"rejected_share"` // 0 to 1: intervals dropped, and false beats removed
	Coherence float64 `json:"coherence"`      // 0 to 1; needs a minute of beats
}

// NoisyShare is the share of rejected intervals above which a Summary is not to be trusted.
const NoisyShare = 0.05

// Analyze summarises successive intervals between beats, in milliseconds.
func Analyze(intervals []float64) Summary {
	raw := make([]beat, len(intervals))
	for i, ms := range intervals {
		raw[i].ms = ms
	}
	s := Summary{Intervals: len(intervals), RawRMSSD: rmssd(raw)}
	beats := clean(intervals)
	var kept, sum, squares float64
	for _, b := range beats {
		if !b.dropped {
			kept++
			sum += b.ms
		}
	}
	if len(intervals) > 0 {
		s.Rejected = 1 - kept/float64(len(intervals))
	}
	if kept == 0 {
		return s
	}
	mean := sum / kept
	for _, b := range beats {
		if !b.dropped {
			squares += square(b.ms - mean)
		}
	}
	s.MeanHR, s.SDNN = 60_000/mean, math.Sqrt(squares/max(kept-1, 1))
	s.RMSSD, s.Coherence = rmssd(beats), coherence(beats)
	return s
}

// rmssd takes no difference across a dropped beat.
func rmssd(beats []beat) float64 {
	var pairs, squares float64
	for i := 1; i < len(beats); i++ {
		if !beats[i-1].dropped && !beats[i].dropped {
			pairs++
			squares += square(beats[i].ms - beats[i-1].ms)
		}
	}
	return math.Sqrt(squares / max(pairs, 1))
}

func square(x float64) float64 { return x * x }
