package english

import (
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// stampWords are those of a line that only says when a page was made or fetched.
const stampWords = "last updated update modified generated retrieved checked reviewed revised refreshed rendered served fetched published built " +
	"page this was on at as of date time today today's is it now current currently copyright c utc gmt am pm ago in ms seconds minutes hours prices correct valid " +
	"monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun t z"

// IsDateStamp reports whether a sentence is only a note of when its page was made, such as "Last updated 3 May 2026".
func IsDateStamp(sentence string) bool {
	if !strings.ContainsAny(sentence, "0123456789") || strings.ContainsAny(sentence, "%$€£") {
		return false
	}
	labelled := false
	for _, t := range Tokens(sentence) {
		if _, err := time.Parse("Jan", t.Word[:min(3, len(t.Word))]); err == nil && len(t.Word) <= len("september") || IsNumeral(t.Word) {
			continue
		}
		if !text.Among(t.Word, stampWords) {
			return false
		}
		labelled = labelled || text.Among(t.Word, "updated update modified generated retrieved checked reviewed revised refreshed rendered served fetched published built today as copyright")
	}
	return labelled
}
