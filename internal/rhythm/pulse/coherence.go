package pulse

import "math"

const (
	sampleMS      = 500
	windowSamples = 120 // a minute

	// The spectrum is taken in steps of 0.005 Hz.
	stepHz      = 0.005
	highestStep = 80 // 0.4 Hz
	lowestPeak  = 8  // 0.04 Hz
	highestPeak = 52 // 0.26 Hz
	peakReach   = 3  // 0.015 Hz each side
)

// coherence is the share of power in the strongest narrow peak, averaged over
// overlapping minutes so that long and short runs can be compared.
func coherence(beats []beat) float64 {
	samples := resample(beats)
	var sum, windows float64
	for end := len(samples); end >= windowSamples; end -= windowSamples / 2 {
		sum += peakShare(samples[end-windowSamples : end])
		windows++
	}
	return sum / max(windows, 1)
}

// resample draws straight lines between sound beats, and reads them at an even pace.
func resample(beats []beat) (samples []float64) {
	var now, lastAt, last, next float64
	for _, b := range beats {
		if b.ms > 0 {
			now += min(b.ms, 2*Longest) // a long dropout must not become a long line
		}
		if b.dropped {
			continue
		}
		if last == 0 {
			next = now
		}
		for ; next < now; next += sampleMS {
			samples = append(samples, last+(b.ms-last)*(next-lastAt)/(now-lastAt))
		}
		lastAt, last = now, b.ms
	}
	return samples
}

func peakShare(samples []float64) float64 {
	var mean, total, peak float64
	for _, s := range samples {
		mean += s
	}
	mean /= windowSamples
	var tapered [windowSamples]float64
	for i, s := range samples {
		tapered[i] = (s - mean) * square(math.Sin(math.Pi*(float64(i)+0.5)/windowSamples))
	}
	var power [highestStep + 1]float64
	for step := 1; step <= highestStep; step++ {
		power[step] = powerAt(tapered[:], float64(step)*stepHz)
		total += power[step]
	}
	if total < 1e-6 { // an even pulse leaves only rounding errors
		return 0
	}
	for centre := lowestPeak; centre <= highestPeak; centre++ {
		var band float64
		for _, p := range power[centre-peakReach : centre+peakReach+1] {
			band += p
		}
		peak = max(peak, band)
	}
	return peak / total
}

// powerAt is Goertzel's algorithm.
func powerAt(samples []float64, hz float64) float64 {
	turn := 2 * math.Cos(2*math.Pi*hz*sampleMS/1000)
	var a, b float64
	for _, s := range samples {
		a, b = s+turn*a-b, a
	}
	return a*a + b*b - turn*a*b
}
