package vibe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const (
	pulseFile    = "pulse.json"
	pulseLogFile = "pulse-history.jsonl"

	largestPulse    = 64 << 10
	largestPulseLog = 4 << 20 // over 300 hours
)

// A Reading is the heart over the last few minutes.
type Reading = rhythm.Reading

// A body is the one small file that facts are read from.
type body struct {
	ID       string          `json:"id"` // new after an erasure, which is how a listener learns of one
	Reading  Reading         `json:"reading,omitzero"`
	Baseline rhythm.Baseline `json:"baseline,omitzero"`
	Told     bool            `json:"told,omitempty"` // that this is no medical device
}

// readBody takes a damaged file for none: a baseline can be learned again.
func (v *Vibe) readBody() (body, error) {
	data, err := readFile(v.path(pulseFile), largestPulse)
	if b := (body{}); json.Unmarshal(data, &b) == nil {
		return b, nil
	}
	return body{}, err
}

// changeBody runs do under the heart's lock, and stores what it leaves.
func (v *Vibe) changeBody(do func(*body) error) error {
	lock, err := v.lockBody()
	if err != nil {
		return err
	}
	defer lock.Close()
	b, err := v.readBody()
	if err != nil {
		return err
	}
	if b.ID == "" {
		b.ID = newID()
	}
	if err := do(&b); err != nil {
		return err
	}
	return replace(v.path(pulseFile), b)
}

func (v *Vibe) bodyFacts() []rhythm.Fact { return rhythm.BodyFacts(sync.OnceValues(v.Pulse)) }

// Pulse returns the present reading, if it is fresh. Its signal may not be good.
func (v *Vibe) Pulse() (Reading, bool) {
	b, err := v.readBody()
	if err != nil || b.Reading.At.IsZero() || !b.Reading.Fresh(v.Now(), v.configuration().values) {
		return Reading{}, false
	}
	return b.Reading, true
}

// Pulses returns good readings, about one a minute and oldest first. A replay never hides a live one.
func (v *Vibe) Pulses(since time.Time) ([]Reading, error) {
	logged, _, err := readLines[Reading](v.path(pulseLogFile))
	slices.SortStableFunc(logged, func(a, b Reading) int { return a.At.Compare(b.At) })
	var kept []Reading
	for _, r := range logged {
		switch last := len(kept) - 1; {
		case r.At.Before(since):
		case last < 0 || r.At.Sub(kept[last].At) >= 45*time.Second:
			kept = append(kept, r)
		case kept[last].Replayed && !r.Replayed:
			kept[last] = r
		}
	}
	return kept, err
}

// logPulses adds to the history, and drops its older half when it is full.
func (v *Vibe) logPulses(readings []Reading) error {
	if len(readings) == 0 {
		return nil
	}
	path := v.path(pulseLogFile)
	for _, r := range readings {
		r.Baseline = rhythm.Baseline{}
		if err := appendLine(path, r); err != nil {
			return err
		}
	}
	if info, err := os.Stat(path); err != nil || info.Size() <= largestPulseLog {
		return private.Explain(err)
	}
	data, err := readFile(path, largestLog)
	if err != nil {
		return err
	}
	_, kept, _ := bytes.Cut(data[max(len(data)-largestPulseLog/2, 0):], []byte("\n"))
	return private.Explain(os.WriteFile(path, kept, private.FileMode))
}

// PulseNotice returns what a person must be told before their first reading, and after that nothing.
func (v *Vibe) PulseNotice() (notice string, err error) {
	err = v.changeBody(func(b *body) error {
		if !b.Told {
			b.Told, notice = true, "this is no medical device: its readings and nudges say nothing about your health"
		}
		return nil
	})
	return notice, err
}

// eraseBody deletes all heart data. The caller may hold the rhythm's lock.
func (v *Vibe) eraseBody() error {
	if _, err := os.Stat(v.options.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	lock, err := v.lockBody()
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, name := range []string{pulseFile, pulseFile + ".new", pulseLogFile} {
		if failed := os.Remove(v.path(name)); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, private.Explain(failed))
		}
	}
	return err
}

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

const bodyLockFile = "body.lock"

// lockBody takes the heart's own lock, so that a packet a second never holds up a hook.
func (v *Vibe) lockBody() (*flock.Flock, error) {
	if err := private.Folder(v.options.Dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), usualWait)
	defer cancel()
	lock := flock.New(v.path(bodyLockFile), flock.SetPermissions(private.FileMode))
	_, err := lock.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errBusy
	}
	return lock, private.Explain(err)
}
