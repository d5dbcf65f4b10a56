package legacy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// keyField keeps, in a stored record, the key that it had in the file.
const keyField = "legacy_key"

// Entries returns the file's entries, under the keys that they would like.
// Their marks have a time but no place in history yet.
func (f File) Entries(now time.Time) (entries []mind.Entry) {
	saved, keyed, listed := Time(f.SavedAt, now), f.keyed(), f.listed()
	for _, kind := range mind.Kinds {
		if kind.Conditional() {
			for _, m := range *keyed[kind] {
				r := Record{}
				maps.Copy(r, m.Value)
				r[keyField] = encode(m.Name)
				entries = append(entries, r.entry(kind, m.Name, saved))
			}
			continue
		}
		for _, r := range *listed[kind] {
			entries = append(entries, r.entry(kind, "", saved))
		}
	}
	return entries
}

func (r Record) entry(kind mind.Kind, key string, saved time.Time) mind.Entry {
	e := mind.Entry{Key: key, Kind: kind, Revision: 1, Status: mind.Open, Origin: mind.Origin{Kind: mind.Import}, Legacy: encode(r)}
	at := func(field string, otherwise time.Time) time.Time {
		return Time(r[field], otherwise).Truncate(time.Microsecond)
	}
	e.Value, e.Born.At = r.text("text"), at("born_at", saved)
	switch kind {
	case mind.Belief, mind.Knowledge:
		e.Value, e.Alternatives, e.ReviseIf = words(r["value"]), r.texts("alternatives"), r.texts("reversion_trigger")
		e.Born.At = at("last_reviewed", saved)
	case mind.Decision:
		e.Value, e.Alternatives, e.ReviseIf = words(r["chosen"]), r.texts("rejected"), r.texts("reversion_triggers")
		e.Born.At = at("timestamp", saved)
	case mind.Question:
		e.RoutedTo, e.Answer = cmp.Or(strings.ToLower(r.text("routed_to")), mind.ToFirehose), r.text("resolution")
	case mind.Interest:
		e.Intensity, _ = r.fraction("intensity", 1)
		e.NoticedAt = at("last_reinforced", e.Born.At)
	case mind.Opportunity:
		e.Enables = r.text("enables")
	case mind.Idea:
		e.Connects = r.texts("connects")
	}
	if field, status := closing(kind); r.flag(field) {
		e.Status = status
	}
	e.ReviewedAt = e.Born.At
	var repairs []string
	if kind.Confident() {
		var sound bool
		e.Framing = r.text("framing")
		if e.Confidence, sound = r.fraction("confidence", 0.5); !sound {
			repairs = append(repairs, fmt.Sprintf("its confidence was %s, so %g stands in", cmp.Or(r.text("confidence"), "missing"), e.Confidence))
		}
	}
	if err := e.Fault(); err != nil {
		repairs = append(repairs, causeOf(err))
	}
	e.Repair = strings.Join(repairs, "; ")
	if e.KeyFault() != nil {
		const longest = 45 // characters, which leaves room for a suffix in any script
		e.Key = cmp.Or(display.Short(key, longest), mind.GeneratedKey(kind, e.Value, 0))
	}
	return e
}

// closing names the field that closes entries of a kind, and the status that it stands for.
func closing(kind mind.Kind) (field string, status mind.Status) {
	switch kind {
	case mind.Question:
		return "resolved", mind.Answered
	case mind.Curiosity:
		return "pursued", mind.Pursued
	case mind.Opportunity:
		return "acted_on", mind.ActedOn
	}
	return "", mind.Open
}

func causeOf(err error) string {
	if broken, ok := errors.AsType[*fault.Error](err); ok {
		return broken.Cause
	}
	return err.Error()
}

// Key returns the key to try for an imported entry. attempt counts up from zero past keys that are taken.
func Key(e mind.Entry, attempt int) string {
	switch {
	case !e.Kind.Conditional():
		return mind.GeneratedKey(e.Kind, e.Value, attempt)
	case attempt == 0:
		return e.Key
	}
	return fmt.Sprintf("%s-%d", e.Key, attempt+1)
}

// Fingerprint is the same for two entries that a file would hold alike.
func Fingerprint(e mind.Entry) string {
	key, r := recordOf(e)
	return fmt.Sprintf("%s %q %s", e.Kind, key, r.Digest())
}
