package recording

import (
	"slices"
	"strconv"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzRecording(f *testing.F) {
	for _, seed := range []string{
		"812\n790\n1,024\n805\n", "Title\ntime;RR (s);hr\n1;0,81;74\n2;\"0,79\";76\n3;0,8;75\ntotal;2,4;\n",
		"[HRData]\n800\n810\n790\n[End]", "# t rr\n1 800\n2 810\n3 790\n", "800,810,790,800,810,790,800,810,790,800",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := decode("a.csv", data)
		if err != nil {
			fuzztest.Clear(t, err)
			return
		}
		if len(r.Intervals) < fewestIntervals || slices.Min(r.Intervals) < 0 {
			t.Fatalf("%v is taken for a recording", r.Intervals)
		}
		s := pulse.Analyze(r.Intervals)
		fuzztest.Finite(t, append(r.Intervals, s.MeanHR, s.SDNN, s.RMSSD, s.RawRMSSD, s.Rejected, s.Coherence)...)
		written := []byte("beat;RR\n")
		for i, ms := range r.Intervals {
			written = append(written, strconv.Itoa(i)+";"+strconv.FormatFloat(ms, 'f', 6, 64)+"\n"...)
		}
		if back, err := decode("b.csv", written); err == nil && len(back.Intervals) != len(r.Intervals) {
			t.Fatalf("%v reads back as %v", r.Intervals, back.Intervals)
		}
	})
}
