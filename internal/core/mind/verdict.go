package mind

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

// A Stage says which judges have read a pair.
type Stage int

// The stages. They are stored, and a later one overrules an earlier one.
const (
	Waiting Stage = iota
	JudgedLocally
	JudgedByModel
)

// A Verdict is a passage that could undercut an entry, with what a judge made of it. Its label is
// Challenged if it opened an alert, Retold if that was not news, Supported or Unrelated if it is harmless, and otherwise Related.
// Its Score is the chance, by that judge, that it undercuts the entry.
type Verdict struct {
	Evidence
	Stage      Stage
	Wording    string  // Entry.Wording when the pair was made
	Likelihood float64 // the first estimate of Score, which decides the order of judging
	Found      *Found
}

// Found is what made a pair likely. Its JSON form is stored.
type Found struct {
	Sentences []string `json:"sentences"`         // the likeliest of the item, verbatim and in their order
	Rarity    float64  `json:"rarity"`            // of the words that they share with the entry
	Trigger   string   `json:"trigger,omitempty"` // of the entry, that they may meet
	Leeway    float64  `json:"leeway,omitempty"`  // log-odds that it was given because the Mind had few items
	// AlreadyRead says that the item had been read when the entry was made or reworded.
	AlreadyRead bool `json:"already_read,omitempty"`
	// NearMiss says that they nearly trip a rule. Trigger is then what they would have to mean.
	NearMiss bool `json:"near_miss,omitempty"`
	// BorneOut says that the entailment model has found that they do mean it.
	BorneOut bool `json:"borne_out,omitempty"`
	// OtherFigure says that one of them speaks of much the same thing, with another price or day.
	OtherFigure bool `json:"other_figure,omitempty"`
}

// Predates reports whether the passage was written before the entry came to say what it does.
func (ev Evidence) Predates(e Entry) bool {
	return !ev.OfEvent && !ev.Time.IsZero() && ev.Time.Before(e.HeldSince())
}

// HeldSince returns when the entry came to say what it does.
func (e Entry) HeldSince() time.Time {
	if e.Changed.At.After(e.Born.At) {
		return e.Changed.At
	}
	return e.Born.At
}

// Retold is the label of a verdict that only repeats what its entry's holder has been told. No evidence has it.
const Retold Label = "retold"

// Passage returns a verdict that opened no alert as related evidence.
func (v Verdict) Passage() Evidence {
	if v.Label == Retold {
		v.Reason = "it is like one that was raised already"
	}
	v.Label = Related
	return v.Evidence
}

// WorthReading is the Score from which a passage that opens no alert has a place in the brief.
const WorthReading = 0.15

// Wording is a digest of all that a judge reads of the entry.
func (e Entry) Wording() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []any{e.Kind, e.Value, e.Alternatives, e.ReviseIf, e.Cues}))
	return fmt.Sprintf("%x", sum[:8])
}

// Judgeable reports whether the entry makes a claim that a judge could find undercut.
func (e Entry) Judgeable() bool { return e.Watched() && e.Kind.Claims() }

// Outcomes returns what a passage may point to in the entry's place: its alternatives, and its triggers that no rule tests.
func (c Content) Outcomes() []string { return slices.Concat(c.Alternatives, c.NeedsJudgement()) }

const localPrefix = "local:"

// LocalJudge returns the origin of a verdict by a model that runs on this machine.
func LocalJudge(model string) Origin { return Origin{Kind: Model, Name: localPrefix + model} }

// Local reports whether the party is the local judge.
func (o Origin) Local() bool { return o.Kind == Model && strings.HasPrefix(o.Name, localPrefix) }

// Unjudged is what no judge has read, and so what a quiet brief cannot speak for.
type Unjudged struct {
	WordsOnly bool `json:"words_only,omitempty"` // there is some, and no judge to read it; the counts are then zero
	Items     int  `json:"items_to_judge,omitempty"`
	Entries   int  `json:"entries_to_judge,omitempty"` // new ones, not yet set against the stored items
	Passages  int  `json:"passages_to_judge,omitempty"`
}

// Any reports whether a judge has work left.
func (u Unjudged) Any() bool { return u.Items+u.Entries+u.Passages > 0 }

// String lists the counts that are not zero.
func (u Unjudged) String() string {
	var parts []string
	if u.Items > 0 {
		parts = append(parts, display.Count(u.Items, "item"))
	}
	if u.Passages > 0 {
		parts = append(parts, display.Count(u.Passages, "passage"))
	}
	if u.Entries > 0 {
		parts = append(parts, "older items against "+display.Count(u.Entries, "new claim"))
	}
	return strings.Join(parts, ", ")
}
