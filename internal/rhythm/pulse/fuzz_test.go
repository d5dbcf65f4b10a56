package pulse_test

import (
	"reflect"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzPacket(f *testing.F) {
	f.Add([]byte{0x1f, 72, 0, 9, 0, 0x33, 3, 0x40, 3, 0x10, 1, 0x20, 2, 0x38, 3})
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := pulse.ParsePacket(data)
		if err != nil {
			fuzztest.Clear(t, err)
			return
		}
		if back, err := pulse.ParsePacket(pulse.Encode(p)); err != nil || !reflect.DeepEqual(back, p) {
			t.Fatalf("%+v reads back as %+v: %v", p, back, err)
		}
		s := pulse.Analyze(p.Intervals)
		fuzztest.Finite(t, s.MeanHR, s.SDNN, s.RMSSD, s.RawRMSSD, s.Rejected, s.Coherence)
		if s.Rejected < 0 || s.Rejected > 1 || s.Coherence < 0 || s.Coherence > 1 {
			t.Fatalf("a share is out of range: %+v", s)
		}
	})
}
