package pulse_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/recording"
)

func eachRecording(t *testing.T, test func(t *testing.T, intervals []float64)) {
	paths, _ := filepath.Glob("../../../../shared/data/heart/*")
	if len(paths) == 0 {
		t.Skip("shared data is absent")
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "expected.tsv") || strings.HasSuffix(path, "_Features.csv") {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			r, err := recording.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, r.Intervals)
		})
	}
}

// spoil misses or doubles 3% of the beats; missed is the share of those that are missed.
// It also gives the RMSSD that a faultless cleaner would find in what is left.
func spoil(intervals []float64, missed float64, seed uint64) (out []float64, ideal float64) {
	known := slices.Clone(intervals)
	random := rand.New(rand.NewPCG(seed, 0))
	chosen := random.Perm(len(intervals) - 1)[:int(math.Round(0.03*float64(len(intervals))))]
	carried := 0.0
	for i, ms := range intervals {
		ms, carried = ms+carried, 0
		switch {
		case !slices.Contains(chosen, i):
			out = append(out, ms)
		case random.Float64() < missed:
			carried, known[i], known[i+1] = ms, 0, 0
		default:
			part := ms * (0.2 + 0.6*random.Float64())
			out = append(out, part, ms-part)
		}
	}
	var squares, pairs float64
	for i := 1; i < len(known); i++ {
		if known[i-1] > 0 && known[i] > 0 {
			squares += (known[i] - known[i-1]) * (known[i] - known[i-1])
			pairs++
		}
	}
	return out, math.Sqrt(squares / pairs)
}

// Seeds 0 to 9 are the test; -seeds 100 -v gives the figures in the manual, misses included.
var seeds = flag.Uint64("seeds", 10, "how many ways to spoil each recording")

func TestMissedAndDoubledBeatsBarelyMoveRMSSD(t *testing.T) {
	eachRecording(t, func(t *testing.T, intervals []float64) {
		want := pulse.Analyze(intervals)
		if want.Rejected > 0.02 || want.Rejected == 0 && want.RMSSD != want.RawRMSSD {
			t.Errorf("cleaning took too much: %+v", want)
		}
		worst, over := 0.0, 0
		for _, missed := range []float64{0, 0.5, 1} {
			for seed := range *seeds {
				spoilt, ideal := spoil(intervals, missed, seed)
				got := pulse.Analyze(spoilt).RMSSD
				off := math.Abs(got/want.RMSSD - 1)
				if worst = max(worst, off); off <= 0.1 {
					continue
				}
				over++
				// In under a minute, one missed beat can take much of the variability with it.
				if brief := float64(want.Intervals) < want.MeanHR; !brief || math.Abs(got/ideal-1) > 0.1 {
					t.Errorf("seed %d, missed share %v: RMSSD %.2f, want %.2f", seed, missed, got, want.RMSSD)
				}
			}
		}
		t.Logf("raw %.2f, cleaned %.2f, %.2f%% rejected; worst error %.1f%%, %d over 10%%", want.RawRMSSD, want.RMSSD, 100*want.Rejected, 100*worst, over)
	})
}

// wave is five minutes of beats whose intervals swing around 900 ms.
func wave(hz, swing float64) (intervals []float64) {
	for at := 0.0; at < 300; at += intervals[len(intervals)-1] / 1000 {
		intervals = append(intervals, 900+swing*math.Sin(2*math.Pi*hz*at))
	}
	return intervals
}

func TestDeepBreathingIsNoArtefact(t *testing.T) {
	for _, hz := range []float64{0.07, 0.1, 0.2, 0.3} {
		if s := pulse.Analyze(wave(hz, 200)); s.Rejected != 0 || s.RMSSD != s.RawRMSSD {
			t.Errorf("at %v Hz: %+v", hz, s)
		}
	}
}

func TestArtefacts(t *testing.T) {
	for name, c := range map[string]struct {
		intervals []float64
		rmssd     float64
	}{
		"no difference across a dropped beat": {[]float64{800, 810, 800, 1700, 900, 910, 900}, 10},
		"a split interval is restored":        {[]float64{800, 820, 300, 500, 820, 800, 820}, 20},
		"a premature beat and its pause":      {[]float64{800, 810, 800, 520, 1090, 800, 810, 800}, 10},
		"a misplaced beat":                    {slices.Concat(slices.Repeat([]float64{800, 810}, 5), []float64{700, 910, 800, 810}), 10},
		"a zero":                              {[]float64{800, 810, 0, 800, 810}, 10},
		"all out of range":                    {[]float64{2500, 2600, 2500}, 0},
	} {
		if s := pulse.Analyze(c.intervals); s.RMSSD != c.rmssd || s.Rejected == 0 {
			t.Errorf("%s: %+v", name, s)
		}
	}
	if s := pulse.Analyze(nil); s != (pulse.Summary{}) {
		t.Errorf("no beats: %+v", s)
	}
}

func TestCoherence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	spoilt, _ := spoil(wave(0.1, 80), 0.5, 1)
	noise := make([]float64, 330)
	for i := range noise {
		noise[i] = 900 + 30*random.NormFloat64()
	}
	for name, c := range map[string]struct {
		intervals   []float64
		least, most float64
	}{
		"six breaths a minute": {wave(0.1, 80), 0.85, 1},
		"with artefacts":       {spoilt, 0.85, 1},
		"outside the band":     {wave(0.35, 80), 0, 0.2},
		"noise":                {noise, 0.1, 0.4},
		"an even pulse":        {wave(0.1, 0), 0, 0},
		"under a minute":       {wave(0.1, 80)[:50], 0, 0},
	} {
		if got := pulse.Analyze(c.intervals).Coherence; got < c.least || got > c.most {
			t.Errorf("%s: %v", name, got)
		}
	}
}
