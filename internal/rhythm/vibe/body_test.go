package vibe

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/recording"
)

// inventedBeats sway with the breath about a level, both in milliseconds.
func inventedBeats(minutes, level, sway float64) (beats []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for at := 0.0; at < minutes*60_000; at += beats[len(beats)-1] {
		beats = append(beats, level+sway*(math.Sin(at/700)+random.NormFloat64()/3))
	}
	return beats
}

func fallingBeats() []float64 {
	return slices.Concat(inventedBeats(8, 850, 45), inventedBeats(6, 800, 15))
}

func (d *testUser) wear(h *Heart, beats []float64) (last Reading) {
	for _, ms := range beats {
		d.now = d.now.Add(time.Duration(ms * float64(time.Millisecond)))
		last = must(h.Packet(pulse.Encode(pulse.Packet{Rate: 70, Contact: pulse.ContactGood, Intervals: []float64{ms}})))
	}
	return last
}

func (d *testUser) heartFacts() rhythm.Facts {
	return rhythm.Gather(d.bodyFacts(), rhythm.State{}, d.now)
}

func replayedIn(t *testing.T, mode string, beats []float64) *testUser {
	d := newTestUser(t)
	must(d.SetMode(mode, ""))
	must(d.Replay(t.Context(), beats, 0, nil))
	return d
}

func tracedRule(check Check, rule string) rhythm.Evaluation {
	return check.Why.Trace[slices.IndexFunc(check.Why.Trace, func(e rhythm.Evaluation) bool { return e.Rule == rule })]
}

func TestEachHeartRuleSpeaksInItsModeAndYieldsToTheCooldown(t *testing.T) {
	for _, c := range []struct {
		mode, rule string
		beats      []float64
	}{
		{"build", "falling_variability", fallingBeats()},
		{"explore", "settling_pulse", slices.Concat(inventedBeats(8, 800, 25), inventedBeats(5, 900, 50))},
		{"cool-off", "recovered_pulse", slices.Concat(fallingBeats(), inventedBeats(5, 850, 45))},
	} {
		d := replayedIn(t, c.mode, c.beats)
		if e := tracedRule(d.expect(0, 0, c.rule), c.rule); !strings.Contains(e.Because, "rmssd_percent is") {
			t.Errorf("the trace is %+v", e)
		}
		if e := tracedRule(d.expect(0, 0, ""), c.rule); !e.Fired || e.DefeatedBy != "cooldown_suppression" {
			t.Errorf("in the cooldown the trace is %+v", e)
		}
		replayedIn(t, "think-with", c.beats).expect(0, 0, "")
		replayedIn(t, c.mode, inventedBeats(20, 850, 45)).expect(0, 0, "")
	}
}

func TestASteadyPulseHoldsBackACheckInWhileItIsFresh(t *testing.T) {
	d := newTestUser(t)
	d.work(45)
	must(d.Replay(t.Context(), inventedBeats(10, 850, 45), 0, nil))
	if e := tracedRule(d.expect(45, 0, ""), "mode_duration"); e.DefeatedBy != "steady_pulse" {
		t.Errorf("the trace is %+v", e)
	}
	d.wait(1)
	d.expect(46, 0, "mode_duration")
}

func TestRealRestGivesNoNudgeUntilItsVariabilityIsShrunk(t *testing.T) {
	const folder = "../../../../shared/data/heart"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("shared data is absent")
	}
	for _, name := range []string{"rest_rri.txt", "pyhrv-short.txt", "polar-h10-breathing-ibi.csv"} {
		t.Run(name, func(t *testing.T) {
			beats := must(recording.Read(filepath.Join(folder, name))).Intervals
			for _, mode := range []string{"build", "explore", "cool-off"} {
				replayedIn(t, mode, beats).expect(0, 0, "")
			}
			if name == "pyhrv-short.txt" {
				beats = slices.Repeat(beats, 2) // five minutes cannot hold a baseline and a fall
			}
			level := 60_000 / pulse.Analyze(beats).MeanHR
			for i := len(beats) / 2; i < len(beats); i++ {
				beats[i] = level + 0.4*(beats[i]-level)
			}
			replayedIn(t, "build", beats).expect(0, 0, "falling_variability")
		})
	}
}

func TestOnlyAFreshCleanSignalGivesFacts(t *testing.T) {
	d := newTestUser(t)
	h := d.Heart()
	want := func(when string, facts int) {
		t.Helper()
		if got := d.heartFacts(); len(got) != facts {
			t.Fatalf("%s: got %v, want %d facts", when, got, facts)
		}
	}
	d.wear(h, inventedBeats(0.5, 850, 45))
	want("at first", 0)
	d.wear(h, inventedBeats(1, 850, 45))
	want("with no baseline", 5)
	d.wear(h, inventedBeats(2, 850, 45))
	want("with a baseline", 9)
	for name, spoil := range map[string]func(){
		"lost":         func() { must(0, h.Lost()) },
		"off the skin": func() { must(h.Packet([]byte{0x04, 70})) },
		"with no beats": func() {
			for range 10 {
				must(h.Packet([]byte{0, 70}))
			}
		},
	} {
		spoil()
		want(name, 0)
		d.wear(h, []float64{850})
		want("after being "+name, 9)
	}
	if _, err := h.Packet([]byte{0x10, 70, 1}); fault.CodeOf(err) != fault.CodeInvalid {
		t.Errorf("a cut packet gave %v", err)
	}
	d.wear(h, slices.Repeat([]float64{850, 850, 850, 1700}, 15))
	want("noisy", 0)
	d.wear(h, inventedBeats(3.1, 850, 45))
	want("clean again", 9)
	d.wait(1)
	want("stale", 0)
}

func TestTheBaselineOutlastsSessionsAndReplays(t *testing.T) {
	d := newTestUser(t)
	learned := d.wear(d.Heart(), inventedBeats(4, 850, 45)).Baseline
	d.wait(600)
	must(d.Replay(t.Context(), inventedBeats(30, 600, 8), 0, nil))
	if got := d.wear(d.Heart(), []float64{850}).Baseline; got != learned || got.Minutes < 3 {
		t.Errorf("got %+v, want %+v", got, learned)
	}
	if got := must(d.Pulses(d.now.Add(-time.Hour))); len(got) < 28 || len(got) > 30 || math.Round(got[0].HeartRate) != 100 {
		t.Errorf("want half an hour at 100 beats a minute, got %d readings", len(got))
	}
}

func TestARunningListenerBringsNothingErasedBack(t *testing.T) {
	d := newTestUser(t)
	h := d.Heart()
	d.wear(h, inventedBeats(4, 850, 45))
	for _, name := range []string{pulseFile, pulseLogFile} {
		if mode := must(os.Stat(d.path(name))).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", name, mode)
		}
	}
	must(0, d.eraseBody())
	must(0, h.Lost())
	if left := must(filepath.Glob(d.path("pulse*"))); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	if r := d.wear(h, []float64{850}); r.Signal != rhythm.SignalStarting || r.Baseline.Minutes != 0 || len(must(d.Pulses(time.Time{}))) > 0 {
		t.Errorf("after erasing got %+v", r)
	}
}

func TestAFullPulseHistoryDropsItsOlderHalf(t *testing.T) {
	d := newTestUser(t)
	must(d.PulseNotice())
	line := `{"at":"2020-01-01T00:00:00Z","signal":"good"}` + "\n"
	must(0, os.WriteFile(d.path(pulseLogFile), []byte(strings.Repeat(line, largestPulseLog/len(line))), 0o600))
	must(d.Replay(t.Context(), inventedBeats(1.5, 850, 45), 0, nil))
	if size := must(os.Stat(d.path(pulseLogFile))).Size(); size > largestPulseLog/2 || len(must(d.Pulses(d.now.Add(-time.Hour)))) != 1 {
		t.Errorf("the history has %d bytes, or lacks the new minute", size)
	}
}
