package pulse_test

import (
	"bytes"
	"flag"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
)

func TestPacketLayout(t *testing.T) {
	for data, want := range map[string]pulse.Packet{
		"\x16\x48\x00\x04\x33\x03":     {Rate: 72, Contact: pulse.ContactGood, Intervals: []float64{1000, 799.8046875}},
		"\x00\x3c":                     {Rate: 60},
		"\x04\x00":                     {Contact: pulse.ContactLost},
		"\x01\x2c\x01":                 {Rate: 300},
		"\x19\x2c\x01\x10\x27\x00\x02": {Rate: 300, HasEnergy: true, Energy: 10000, Intervals: []float64{500}},
	} {
		if got, err := pulse.ParsePacket([]byte(data)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("% x: %+v, %v", data, got, err)
		}
		if got := pulse.Encode(want); !bytes.Equal(got, []byte(data)) {
			t.Errorf("%+v: % x", want, got)
		}
	}
	// A wide field may hold a small rate, and flags may promise nothing.
	for _, data := range []string{"\x01\x3c\x00", "\x10\x3c", "\x02\x3c", "\xe0\x3c"} {
		if got, err := pulse.ParsePacket([]byte(data)); err != nil || !reflect.DeepEqual(got, pulse.Packet{Rate: 60}) {
			t.Errorf("% x: %+v, %v", data, got, err)
		}
	}
}

func TestPacketsSurviveAndTruncationInventsNothing(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		want := pulse.Packet{Rate: rapid.IntRange(0, 600).Draw(t, "rate"), Contact: pulse.Contact(rapid.IntRange(0, 2).Draw(t, "contact"))}
		if want.HasEnergy = rapid.Bool().Draw(t, "has energy"); want.HasEnergy {
			want.Energy = int(rapid.Uint16().Draw(t, "energy"))
		}
		for _, ticks := range rapid.SliceOfN(rapid.Uint16(), 0, 9).Draw(t, "ticks") {
			want.Intervals = append(want.Intervals, float64(ticks)*1000/1024)
		}
		data := pulse.Encode(want)
		fixed := len(data) - 2*len(want.Intervals)
		for n := range len(data) + 1 {
			got, err := pulse.ParsePacket(data[:n])
			if whole := n >= fixed && (n-fixed)%2 == 0; whole != (err == nil) {
				t.Fatalf("% x: %v", data[:n], err)
			}
			if err != nil {
				continue
			}
			part := want
			part.Intervals = append([]float64(nil), want.Intervals[:(n-fixed)/2]...)
			if !reflect.DeepEqual(got, part) {
				t.Fatalf("% x: %+v, want %+v", data[:n], got, part)
			}
		}
	})
}

func TestRealRecordingsAsPackets(t *testing.T) {
	eachRecording(t, func(t *testing.T, intervals []float64) {
		var heard []float64
		for second, sent, clock := 1, 0, 0.0; sent < len(intervals); second++ {
			p := pulse.Packet{Rate: int(60_000 / intervals[sent]), Contact: pulse.ContactGood, HasEnergy: second%10 == 0}
			for ; sent < len(intervals) && clock+intervals[sent] <= float64(1000*second); sent++ {
				clock += intervals[sent]
				p.Intervals = append(p.Intervals, intervals[sent])
			}
			got, err := pulse.ParsePacket(pulse.Encode(p))
			if err != nil || got.Rate != p.Rate {
				t.Fatalf("%+v became %+v, %v", p, got, err)
			}
			heard = append(heard, got.Intervals...)
		}
		if !slices.EqualFunc(heard, intervals, func(a, b float64) bool { return math.Abs(a-b) < 0.5 }) {
			t.Error("the intervals changed by more than half a tick")
		}
	})
}
