package vibe

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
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
