package vibe

import (
	"encoding/json"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

const pastFile = "history-summary.json"

func (v *Vibe) pastFacts() []rhythm.Fact {
	return rhythm.PastFacts(sync.OnceValues(func() (*rhythm.Past, rhythm.Settings) {
		settings := v.configuration().values
		past, _ := v.past(settings)
		return past, settings
	}))
}

// past returns nil unless history is on. A summary that is missing, damaged or
// made with other settings is made again from the sessions' records.
func (v *Vibe) past(settings rhythm.Settings) (past *rhythm.Past, remade bool) {
	if !settings.On(rhythm.HistoryEnabled) {
		return nil, false
	}
	past = &rhythm.Past{}
	if data, err := readFile(v.path(pastFile), largestState); err == nil && json.Unmarshal(data, past) == nil && past.Fits(settings) {
		return past, false
	}
	sessions, _, err := readLines[rhythm.Session](v.path(recordsFile))
	if err != nil {
		return nil, false // the report says why
	}
	*past = rhythm.PastOf(sessions, settings)
	return past, true
}

// keepPast stores a summary that had to be made again, so that the next check is quick.
func (t *turn) keepPast() error {
	if past, remade := t.vibe.past(t.config.values); remade {
		return replace(t.vibe.path(pastFile), past)
	}
	return nil
}

// learn adds the session that has ended to the summary. With history off there is none to go stale.
func (t *turn) learn() error {
	past, _ := t.vibe.past(t.config.values)
	if past == nil {
		return t.vibe.discard(pastFile)
	}
	past.Add(t.Session, t.config.values)
	return replace(t.vibe.path(pastFile), past)
}
