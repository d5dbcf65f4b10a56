package mind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A sentence that trips a rule is told once for each event. Copies, forwards and reminders
// come within days; the same words after that, or a stock phrase from elsewhere, are news.
const (
	retoldWithin = 7 * day
	tellingTerms = 6   // a sentence with this many, or with an amount, is no stock phrase
	mostMuted    = 100 // sentences that an entry remembers as dismissed
)

// Outlived is the Reason of a trip whose sentence has since left its item.
const Outlived = "the item has been replaced since, and no longer says this"

// Sentence returns what is equal for quotes in the same words.
func (ev Evidence) Sentence() string {
	sentence, _, _ := strings.Cut(ev.Story, " ")
	return sentence
}

// setting returns what two trips must share, beside their words and their time, to be of one event.
func (ev Evidence) setting() string {
	if len(english.Terms(ev.Quote)) >= tellingTerms || len(english.Quantities(ev.Quote)) > 0 {
		return ""
	}
	return reasonID(ev.Author, text.Subject(ev.Title))
}

// tripStory returns the story of a trip written some periods later than this one. An event's line has its own dates.
func (ev Evidence) tripStory(later int64) string {
	if ev.OfEvent {
		return ev.Sentence()
	}
	return fmt.Sprintf("%s %d/%s", ev.Sentence(), ev.Time.Unix()/int64(retoldWithin.Seconds())+later, ev.setting())
}

// NearbyStories returns every story under which an earlier telling by another item could be stored.
func (ev Evidence) NearbyStories() (stories []string) {
	// Before trips had periods, the sentence alone was the story.
	for _, story := range []string{ev.Sentence(), ev.tripStory(-1), ev.tripStory(0), ev.tripStory(1)} {
		stories = append(stories, story, story+openSide)
	}
	return stories
}

// Repeats reports whether a trip tells of the same event as an earlier one.
func (ev Evidence) Repeats(earlier Evidence) bool {
	switch {
	case earlier.Label != Tripped || ev.Sentence() != earlier.Sentence():
		return false
	case ev.Item == earlier.Item:
		return earlier.Reason != Outlived || ev.FoundAt.Sub(earlier.FoundAt) <= retoldWithin
	case ev.Side().Open && !earlier.Side().Open:
		return false
	}
	return ev.OfEvent || ev.Time.Sub(earlier.Time).Abs() <= retoldWithin && ev.setting() == earlier.setting()
}

// EachEventOnce returns the trips that repeat none before them.
func EachEventOnce(trips []Evidence) (news []Evidence) {
	told := map[string]Evidence{}
	for _, ev := range trips {
		if !slices.ContainsFunc(ev.NearbyStories(), func(story string) bool { return ev.Repeats(told[story]) }) {
			news, told[ev.Story] = append(news, ev), ev
		}
	}
	return news
}

func (ev Evidence) mutedAs() string { return reasonID(ev.Sentence(), ev.Author, ev.Side().Open) }

// Mutes reports whether the same sender's same sentence was dismissed before.
func (e Entry) Mutes(trip Evidence) bool { return slices.Contains(e.Muted, trip.mutedAs()) }

// mute remembers the dismissed trips that have a sender, whose footer or boilerplate they may be.
func (e *Entry) mute(dismissed []Reason) {
	e.Muted = slices.Clone(e.Muted)
	for _, r := range dismissed {
		if r.Kind == AlertTripped && r.Evidence.Author != "" && !r.Evidence.OfEvent && !e.Mutes(*r.Evidence) {
			e.Muted = append(e.Muted, r.Evidence.mutedAs())
		}
	}
	e.Muted = e.Muted[max(0, len(e.Muted)-mostMuted):]
}
