package vibe

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
)

// A Heart follows one strap, across its reconnections. It is safe for many goroutines.
type Heart struct {
	vibe *Vibe

	mu      sync.Mutex
	id      string // of the file that the tracker's beats belong to
	tracker rhythm.Tracker
	replay  *rhythm.Baseline // a recording's own baseline, in place of the person's
}

// Heart touches no file until its first packet.
func (v *Vibe) Heart() *Heart { return &Heart{vibe: v} }

// Packet takes one Heart Rate Measurement. One that is cut short is refused as
// invalid, and the next may follow.
func (h *Heart) Packet(data []byte) (Reading, error) {
	return h.take([]timedPacket{{h.vibe.Now(), data}})
}

// Lost withdraws the facts until the next packet.
func (h *Heart) Lost() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tracker.Interrupt()
	if b, err := h.vibe.readBody(); err != nil || b.Reading.At.IsZero() {
		return err
	}
	return h.vibe.changeBody(func(b *body) error {
		b.Reading = Reading{}
		return nil
	})
}

type timedPacket struct {
	at   time.Time
	data []byte
}

// take is the one path from packets to facts.
func (h *Heart) take(packets []timedPacket) (reading Reading, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	settings := h.vibe.configuration().values
	err = h.vibe.changeBody(func(b *body) error {
		if b.ID != h.id { // erased, so what is in memory goes too
			h.id, h.tracker = b.ID, rhythm.Tracker{}
			if h.replay != nil {
				*h.replay = rhythm.Baseline{}
			}
		}
		baseline := &b.Baseline
		if h.replay != nil {
			baseline = h.replay
		}
		read := func(at time.Time) Reading {
			r := h.tracker.Reading(at, *baseline, settings)
			r.Replayed = h.replay != nil
			return r
		}
		var finished []Reading
		for _, timed := range packets {
			p, err := pulse.ParsePacket(timed.data)
			if err != nil {
				h.tracker.Interrupt()
				return err
			}
			if h.tracker.Add(p, timed.at, baseline, settings) {
				finished = append(finished, read(timed.at))
			}
		}
		reading = read(packets[len(packets)-1].at)
		b.Reading = reading
		return h.vibe.logPulses(finished)
	})
	return reading, err
}

// Replay sends intervals, in milliseconds, as a strap would, and returns the last
// reading. At speed 0 it sends them at once, as if they had just ended; otherwise
// it tells each of every reading. A recording may be anyone's, so it is compared
// with its own first minutes, and the person's baseline is left alone.
func (v *Vibe) Replay(ctx context.Context, intervals []float64, speed float64, each func(Reading) error) (last Reading, err error) {
	h := &Heart{vibe: v, replay: &rhythm.Baseline{}}
	packets, at := make([]timedPacket, len(intervals)), v.Now()
	for i := len(intervals) - 1; i >= 0; i-- {
		p := pulse.Packet{Rate: int(math.Round(60_000 / max(intervals[i], pulse.Shortest))), Intervals: intervals[i : i+1]}
		packets[i] = timedPacket{at, pulse.Encode(p)}
		at = at.Add(-time.Duration(intervals[i] * float64(time.Millisecond)))
	}
	if speed == 0 {
		for batch := range slices.Chunk(packets, 5000) { // so that a long recording does not keep the lock
			if last, err = h.take(batch); err != nil || ctx.Err() != nil {
				break
			}
		}
		return last, cmp.Or(err, ctx.Err())
	}
	began := time.Now()
	for _, p := range packets {
		select {
		case <-ctx.Done():
			return last, ctx.Err()
		case <-time.After(time.Duration(float64(p.at.Sub(at))/speed) - time.Since(began)):
		}
		if last, err = h.Packet(p.data); err != nil {
			return last, err
		}
		if err := each(last); err != nil {
			return last, err
		}
	}
	return last, nil
}
