package strap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

// A scriptedRadio has a number of beats for each attempt to connect. With none, the attempt fails.
type scriptedRadio struct {
	beats []int
	open  int
}

func (r *scriptedRadio) Connect(ctx context.Context, notify func([]byte)) (Link, error) {
	if len(r.beats) == 0 {
		<-ctx.Done()
		return Link{}, ctx.Err()
	}
	beats := r.beats[0]
	if r.beats = r.beats[1:]; beats == 0 {
		return Link{}, errors.New("out of range")
	}
	r.open++
	go func() {
		for i := range beats {
			<-time.After(time.Second)
			notify(pulse.Encode(pulse.Packet{Rate: 60, Intervals: []float64{980 + 20*float64(i%3)}}))
		}
	}()
	return Link{"Scripted", func() { r.open-- }}, nil
}

func TestALostConnectionWithdrawsTheFactsAndReconnectingRestoresThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, err := vibe.Open(vibe.Options{Dir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		var seen []string
		note := func(event any) {
			facts := rhythm.Gather(rhythm.BodyFacts(v.Pulse), rhythm.State{}, v.Now())
			seen = slices.Compact(append(seen, fmt.Sprint(event, ": ", len(facts) > 0)))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		radio, heart := &scriptedRadio{beats: []int{70, 0, 5}}, v.Heart()
		err = Listen(ctx, radio, Listener{
			Connected: func(name string) { note(name) },
			Packet: func(data []byte) error {
				defer note("packet")
				_, err := heart.Packet(data)
				return err
			},
			Lost: func(why error) error {
				defer note(why)
				return heart.Lost()
			},
		})
		want := []string{
			"Scripted: false", "packet: false", "packet: true", "the strap has gone silent: false", "out of range: false",
			"Scripted: false", "packet: true", "the strap has gone silent: false", "<nil>: false",
		}
		if err != nil || radio.open != 0 || !slices.Equal(seen, want) {
			t.Errorf("got %v, %d open links and %q", err, radio.open, seen)
		}
	})
}

func TestAListenersErrorEndsTheListening(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, full, lost := &scriptedRadio{beats: []int{1, 1}}, errors.New("the disk is full"), 0
		err := Listen(t.Context(), radio, Listener{
			Connected: func(string) {},
			Packet:    func([]byte) error { return full },
			Lost:      func(error) error { lost++; return nil },
		})
		if !errors.Is(err, full) || radio.open != 0 || lost != 1 {
			t.Errorf("got %v, %d open links and %d losses", err, radio.open, lost)
		}
	})
}
