package mind

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// An Action is what a revision did.
type Action string

// The actions. A caller asks to Hold, and history records Create, Revise or Notice.
const (
	Hold    Action = "hold"
	Create  Action = "create"
	Revise  Action = "revise"
	Notice  Action = "notice"
	Keep    Action = "keep"
	Snooze  Action = "snooze"
	Dismiss Action = "dismiss"
	Retire  Action = "retire"
	Settle  Action = "settle"
	Answer  Action = "answer"
	Pursue  Action = "pursue"
	Undo    Action = "undo"
	// Examine records that a Hand has challenged an entry's certainty.
	Examine Action = "examine"
)

// A Change asks for one revision of one entry.
type Change struct {
	Action Action
	Key    string
	Reason string
	Origin Origin
	Base   int // the revision the caller read, or 0 for whichever is current

	Kind    Kind      // Hold
	Draft   Draft     // Hold
	Until   time.Time // Snooze
	Outcome bool      // Settle
	Answer  string    // Answer
	Undoes  int64     // Undo: the Seq of the revision to reverse
	Restore *Entry    // Undo: the entry before that revision, or nil if it made the entry

	Open  []Reason // all of them, from State.Reasons
	Shown []string // the IDs of those that were in view
	// Accepts is the ID of the proposal that a Hold makes, which it answers even if it is no change of mind.
	Accepts string
	// Examines says that the reason was asked for, as what would change the holder's mind.
	Examines bool

	// Files digests the globs of an entry that is being confirmed.
	Files func(Content) map[string]string
}

// A Revision is an entry as one change left it.
type Revision struct {
	Mark
	Action Action `json:"action"`
	Reason string `json:"reason,omitempty"`
	Origin Origin `json:"origin"`
	Undoes int64  `json:"undoes,omitempty"`
	Entry  Entry  `json:"entry"`
	// Carried counts the places in history after this one that went to evidence which it left open.
	Carried int `json:"carried,omitempty"`
}

// An Applied is a revision that has passed every lock. Only this package makes
// one, and the store accepts nothing else.
type Applied struct {
	Answering
	revision Revision
}

// Revision returns what was applied.
func (a Applied) Revision() Revision { return a.revision }

const defaultConfidence = 0.5

// Apply is the only way an entry changes. current is nil if the key is new.
func Apply(current *Entry, c Change, at Mark) (Applied, error) {
	c.Reason = strings.TrimSpace(c.Reason)
	if err := permit(current, c); err != nil {
		return Applied{}, err
	}
	var e Entry
	if current != nil {
		e = *current
	}
	number := e.Revision + 1
	var answering Answering
	var err error
	switch c.Action {
	case Hold:
		e, c.Action, err = hold(e, c, at)
		if err == nil && c.Action != Create {
			answering = e.answerByRevising(current.Content, c, at)
		}
	case Undo:
		e.Status = Undone
		set(&e, c.Restore)
	case Examine:
		e.Examined = true
	default:
		answering, err = e.respond(c, at)
	}
	if err != nil {
		return Applied{}, err
	}
	e.Revision = number
	if c.Files != nil && slices.Contains([]Action{Create, Revise, Keep, Dismiss}, c.Action) {
		e.Files = confirmedFiles(e, c, answering)
	}
	return Applied{answering, Revision{
		Mark: at, Action: c.Action, Reason: c.Reason, Origin: c.Origin, Undoes: c.Undoes, Entry: e, Carried: len(answering.Carried),
	}}, nil
}

// confirmedFiles takes the files as they now are, apart from those whose change has not been answered.
func confirmedFiles(e Entry, c Change, a Answering) map[string]string {
	digests := c.Files(e.Content)
	for _, rule := range rulesOf(watch.Changed, e.IfChanged) {
		if a.leavesOpen(c, rule.String()) {
			digests[rule.Arg] = e.Files[rule.Arg]
		}
	}
	return digests
}

// NoSuchEntry is the fault for a key that names nothing.
func NoSuchEntry(key string) error {
	return fault.NotFound(fmt.Sprintf("no entry has the key %q", key), "keys are case-sensitive, and `list` shows them all")
}

func permit(current *Entry, c Change) error {
	if err := CheckText(c.Reason, c.Answer); err != nil {
		return err
	}
	if current == nil || (current.Status == Undone && c.Action != Undo) {
		if c.Action != Hold {
			return NoSuchEntry(c.Key)
		}
		return checkKey(c.Key)
	}
	if c.Action == Examine && (c.Origin.Kind != Model || !current.Held()) {
		return fault.Refused("only a Hand examines an entry, and only one that is held", "`keep --because` records your own examination")
	}
	if c.Action != Examine && !c.Origin.Kind.MayChange(current.Origin.Kind) {
		return fmt.Errorf("%q %w", c.Key, ErrNeedsPerson)
	}
	if c.Base != 0 && c.Base != current.Revision {
		return fault.Stale(fmt.Sprintf("%q", c.Key), "read it again, then repeat the change")
	}
	return nil
}

func hold(e Entry, c Change, at Mark) (Entry, Action, error) {
	action := Revise
	if e.Revision == 0 || e.Status == Undone {
		action, e = Create, blank(c.Key, c.Kind, at)
	} else if e.Kind != c.Kind {
		return e, action, fault.Invalid(
			fmt.Sprintf("the key %q already names %s", c.Key, e.Kind.One()), "choose another key")
	}
	content := c.Draft.Over(e.Content, at.At)
	if err := CheckText(content.texts()...); err != nil {
		return e, action, err
	}
	content, err := checked(c.Kind, content)
	if err != nil {
		if action == Revise {
			err = remindOfAlternatives(err, e.Alternatives, c.Draft)
		}
		return e, action, err
	}
	if action == Revise {
		if movesDependents(e.Content, content) {
			e.Changed = at
		}
		e.Settlements = e.settlements()
	}
	e.Content, e.Origin, e.Status, e.Outcome, e.Answer = content, c.Origin, Open, nil, ""
	e.Examined, e.Asked, e.Repair, e.Legacy = false, false, "", nil
	e.ReviewedAt = at.At
	if c.Draft.ReviewBy == nil {
		e.review(at.At)
	}
	if e.Kind == Interest {
		e.Intensity, e.NoticedAt = min(1, e.IntensityAt(at.At)+noticeGain), at.At
		if action == Revise {
			action = Notice
		}
	}
	return e, action, nil
}

// answerByRevising lets a change of mind answer what was shown, and a person's removal
// of a rule close its trips. Any other revision answers nothing.
func (e *Entry) answerByRevising(before Content, c Change, at Mark) (a Answering) {
	shown := []string{c.Accepts}
	changesMind := validate.Fold(before.Value) != validate.Fold(e.Value) || before.Confidence != e.Confidence
	if changesMind {
		shown = append(shown, c.Shown...)
	}
	var ruleless []Reason
	rules := e.ruleNames()
	for _, r := range c.Open {
		if r.Kind == AlertTripped && c.Origin.Kind == Human && !rules[r.Evidence.Rule] && !slices.Contains(shown, r.ID) {
			ruleless = append(ruleless, r)
		}
	}
	for _, r := range ruleless {
		shown = append(shown, r.ID)
	}
	// The past of a new foundation should raise no flag.
	newFoundation := slices.ContainsFunc(e.RestsOn, func(key string) bool { return !slices.Contains(before.RestsOn, key) })
	if changesMind || len(shown) > 1 || c.Accepts != "" || newFoundation {
		a = e.see(c, shown, at)
		a.Ruleless = ruleless
	}
	overdue := addedOverdue(before.Expects, e.Expects, at.At)
	if len(overdue) > 0 {
		e.Overdue = slices.Concat(e.Overdue, overdue)
		e.Snoozed, e.SnoozedUntil = Cover{}, time.Time{}
	}
	return a
}

func blank(key string, kind Kind, at Mark) Entry {
	e := Entry{Key: key, Kind: kind, Born: at}
	switch {
	case kind.Confident():
		e.Confidence = defaultConfidence
	case kind == Question:
		e.RoutedTo = ToFirehose
	case kind == Interest:
		e.Intensity, e.NoticedAt = 1, at.At
	}
	return e
}

// movesDependents tells a change of mind from a change to how it is watched.
func movesDependents(before, after Content) bool {
	return before.Value != after.Value || before.Confidence != after.Confidence ||
		before.Framing != after.Framing || !slices.Equal(before.Alternatives, after.Alternatives)
}
