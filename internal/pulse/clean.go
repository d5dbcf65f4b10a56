package pulse

import (
	"math"
	"slices"
)

// The range of intervals that a heart is taken to produce, in milliseconds.
const (
	Shortest = 300
	Longest  = 2000
)

const (
	levelReach = 5  // beats each side that set the local level
	swingReach = 45 // beats each side that set the usual step between beats

	// An interval may stray from the level by this many usual steps, but
	// always by the least share of the level and never by more than the most.
	allowedSteps = 8
	leastStray   = 0.25
	mostStray    = 0.55

	fragmentShare = 0.7 // one part of a split interval is under this share of the level
)

type beat struct {
	ms      float64
	dropped bool
}

// clean rejoins intervals that a false beat split, and marks those that stray
// too far from their neighbours, as a missed or premature beat does.
func clean(intervals []float64) []beat {
	joined := rejoin(intervals)
	steps := make([]float64, max(len(joined)-1, 0))
	for i := range steps {
		steps[i] = math.Abs(joined[i+1] - joined[i])
	}
	beats := make([]beat, len(joined))
	for i, ms := range joined {
		level := medianAround(joined, i, levelReach)
		stray := math.Abs(ms - level)
		sound := stray <= leastStray*level ||
			stray <= mostStray*level && stray <= allowedSteps*medianAround(steps, i, swingReach)
		beats[i] = beat{ms: ms, dropped: !sound || ms < Shortest || ms > Longest}
	}
	return beats
}

// rejoin adds each fragment to the neighbour with which it makes a likely
// interval. That restores the true interval, so nothing is invented.
func rejoin(intervals []float64) []float64 {
	out := make([]float64, 0, len(intervals))
	for i := 0; i < len(intervals); i++ {
		ms, level := intervals[i], medianAround(intervals, i, levelReach)
		if ms >= fragmentShare*level {
			out = append(out, ms)
			continue
		}
		// A neighbour that is absent or itself an artefact counts as the level.
		near := func(series []float64, at int) float64 {
			if at < 0 || at >= len(series) || math.Abs(series[at]-level) > mostStray*level {
				return level
			}
			return series[at]
		}
		last := len(out) - 1
		before, after := near(out, last-1), near(intervals, i+2)
		backward, forward := math.Inf(1), math.Inf(1)
		fits := func(sum float64) bool { return math.Abs(sum-level) < min(mostStray*level, level-ms) }
		previous, next := level, level
		if last >= 0 {
			previous = out[last]
		}
		if i+1 < len(intervals) {
			next = intervals[i+1]
		}
		if last >= 0 && fits(previous+ms) {
			backward = roughness(before, previous+ms, next, after)
		}
		if i+1 < len(intervals) && fits(ms+next) {
			forward = roughness(before, previous, ms+next, after)
		}
		switch {
		case backward < forward:
			out[last] += ms
		case !math.IsInf(forward, 1):
			out = append(out, ms+next)
			i++
		default:
			out = append(out, ms)
		}
	}
	return out
}

func roughness(a, b, c, d float64) float64 {
	return math.Abs(b-a) + math.Abs(c-b) + math.Abs(d-c)
}

func medianAround(values []float64, i, reach int) float64 {
	var room [2*swingReach + 1]float64
	window := append(room[:0], values[max(i-reach, 0):min(i+reach+1, len(values))]...)
	if len(window) == 0 {
		return 0
	}
	slices.Sort(window)
	return (window[(len(window)-1)/2] + window[len(window)/2]) / 2
}
