package pulse

import "math"

// One part of a split interval is under this share of the local level.
const fragmentShare = 0.7

// rejoin adds each fragment to the neighbour with which it makes a likely
// interval, and says which intervals it made.
func rejoin(intervals []float64) (out []float64, mended map[int]bool) {
	out, mended = make([]float64, 0, len(intervals)), map[int]bool{}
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
			backward = roughness(before, previous+ms, min(next, (1+mostStray)*level), after)
		}
		if i+1 < len(intervals) && fits(ms+next) {
			forward = roughness(before, min(previous, (1+mostStray)*level), ms+next, after)
		}
		switch {
		case backward < forward:
			out[last] += ms
			mended[last] = true
		case !math.IsInf(forward, 1):
			mended[len(out)] = true
			out = append(out, ms+next)
			i++
		default:
			out = append(out, ms)
		}
	}
	return out, mended
}

func roughness(a, b, c, d float64) float64 {
	return math.Abs(b-a) + math.Abs(c-b) + math.Abs(d-c)
}
