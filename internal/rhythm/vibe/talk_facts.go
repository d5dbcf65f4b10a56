package vibe

import (
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/dialogue"
)

// talkFacts describe the conversation that was last active. It is read when a fact first is.
func (v *Vibe) talkFacts() []rhythm.Fact {
	var latest *dialogue.Conversation
	fact := func(name string, read func(dialogue.Conversation, rhythm.State) (float64, bool)) rhythm.Fact {
		return rhythm.Fact{Name: name, Read: func(s rhythm.State, now time.Time) (float64, bool) {
			if latest == nil {
				latest = new(v.latestTalk(now))
			}
			if len(latest.Turns) == 0 {
				return 0, false
			}
			return read(*latest, s)
		}}
	}
	return []rhythm.Fact{
		fact("turns_off_intent", func(c dialogue.Conversation, s rhythm.State) (float64, bool) { return c.TurnsAway(s.Intent) }),
		fact("approvals_in_a_row", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) { return c.Approvals(), true }),
		fact("echo_percent", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			percent, _, known := c.Echo()
			return percent, known
		}),
		fact("recent_openings", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			_, openings, known := c.Echo()
			return openings, known
		}),
		fact("repeat_percent", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			percent, _, known := c.Repetition()
			return percent, known
		}),
		fact("recent_advances", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			_, advances, known := c.Repetition()
			return advances, known
		}),
	}
}

// latestTalk has no turns if the layer is off or the conversation is stale.
func (v *Vibe) latestTalk(now time.Time) (c dialogue.Conversation) {
	files := v.talkFiles()
	if len(files) == 0 {
		return c
	}
	settings := v.configuration().values
	if settings.On(rhythm.TalkEnabled) {
		c, _ = readTalk(filepath.Join(v.path(talkFolder), files[0].Name()))
	}
	return c.Fresh(now, settings.Duration(rhythm.TalkStaleMinutes))
}
