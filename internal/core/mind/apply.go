package mind

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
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
			before := current.Content
			if current.Kind != e.Kind && c.Draft.Confidence == nil { // to examine an assumption is no change of mind
				before.Confidence = e.Confidence
			}
			answering = e.answerByRevising(before, c, at)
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
	for _, rule := range e.FileTripwires() {
		if !rule.Of().Standing && a.leavesOpen(c, rule.String()) {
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
	if c.Action == Examine && (c.Origin.Kind != Model || !current.Overconfident()) {
		return fault.Refused("only a Hand examines an entry, and only one that is held", "`keep --because` records your own examination")
	}
	if ownFile := c.Origin.Kind == Repository && current.Shared != nil; c.Action != Examine && !ownFile && !c.Origin.Kind.MayChange(current.Origin.Kind) {
		return fmt.Errorf("%q %w", c.Key, ErrNeedsPerson)
	}
	if c.Base != 0 && c.Base != current.Revision {
		return fault.Stale(fmt.Sprintf("%q", c.Key), "read it again, then repeat the change")
	}
	return nil
}

func hold(e Entry, c Change, at Mark) (Entry, Action, error) {
	action := Revise
	switch c.Kind = c.kindFor(e); {
	case e.Revision == 0 || e.Status == Undone:
		action, e = Create, blank(c.Key, c.Kind, at)
	case !e.Kind.Becomes(c.Kind):
		return e, action, fault.Invalid(
			fmt.Sprintf("the key %q already names %s", c.Key, e.Kind.One()), "choose another key")
	case e.Kind != c.Kind:
		e.Kind, e.Confidence = c.Kind, defaultConfidence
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

// kindFor makes a belief of an assumption that is given two alternatives. The options that a document
// lists are no examination, and what has been examined does not go back to being assumed.
func (c Change) kindFor(e Entry) Kind {
	if c.Kind != Assumption {
		return c.Kind
	}
	value := e.Value
	set(&value, c.Draft.Value)
	switch {
	case e.Kind.Confident() && e.Status != Undone && validate.Fold(value) == validate.Fold(e.Value):
		return e.Kind
	case c.Draft.WrittenIn == nil && len(validate.Distinct(c.Draft.Alternatives, value)) >= validate.Fewest:
		return Belief
	}
	return Assumption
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

// respond applies the actions that leave an entry's content as it is.
func (e *Entry) respond(c Change, at Mark) (a Answering, err error) {
	if e.Status != Open && (c.Action != Settle || e.Status != Retired) {
		return a, fault.Invalid(fmt.Sprintf("%q is already %s", e.Key, strings.ReplaceAll(string(e.Status), "_", " ")),
			"`undo` reverses the last change, and holding it again reopens it")
	}
	if c.Action == Snooze {
		if !c.Until.After(at.At) {
			return a, fault.Invalid("the snooze would end in the past", "give a later date")
		}
		e.Snoozed, a = c.answer(c.Shown, at)
		e.SnoozedUntil = c.Until
		return a, nil
	}
	a = e.see(c, c.Shown, at)
	e.Asked = e.Asked || a.Has(AlertCertainty) || !e.Kind.Claims()
	switch c.Action {
	case Keep:
		return a, e.keep(c, at)
	case Dismiss:
		e.mute(a.Closed)
		return a, nil
	}
	if slices.ContainsFunc(c.Open, func(r Reason) bool { return !c.mayClose(r) }) {
		return a, fault.Refused(fmt.Sprintf("%q has an open trip, which only a person can answer", e.Key), "tell them")
	}
	return a, e.end(c, at)
}

func (e *Entry) keep(c Change, at Mark) error {
	reasoned := strings.ContainsFunc(c.Reason, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if c.Examines && e.Overconfident() && !reasoned {
		return fault.Missing("the reason is blank", "say what would change your mind", "reason")
	}
	e.review(at.At)
	e.Examined = e.Examined || reasoned
	return nil
}

// end applies the actions that close an entry.
func (e *Entry) end(c Change, at Mark) error {
	switch c.Action {
	case Retire:
		if e.Status, e.Changed = Retired, at; c.Origin.Kind == Repository {
			e.Shared = &Sharing{Name: e.Shared.Name} // so that it comes back with its file
		}
	case Settle:
		if !e.Kind.Confident() {
			return e.wrongKind("settled", "settle a belief, a knowledge entry or a decision")
		}
		e.Status, e.Outcome = Settled, &c.Outcome
		if !c.Outcome {
			e.Changed = at
		}
	case Answer:
		if e.Kind != Question {
			return e.wrongKind("answered", "`list questions` shows the ones that can")
		}
		if e.Answer = strings.TrimSpace(c.Answer); e.Answer == "" {
			return fault.Invalid("the answer is blank", "say what you found, or retire the question")
		}
		e.Status, e.Changed = Answered, at
	case Pursue:
		switch e.Kind {
		case Opportunity:
			e.Status = ActedOn
		case Curiosity, Interest, Idea:
			e.Status = Pursued
		default:
			return e.wrongKind("pursued", "pursue an interest, a curiosity, an opportunity or an idea")
		}
	default:
		return fault.Invalid(fmt.Sprintf("%q is not something that can be done to an entry", c.Action), "")
	}
	return nil
}

func (e *Entry) wrongKind(done, remedy string) error {
	return fault.Invalid(fmt.Sprintf("%q is %s, which cannot be %s", e.Key, e.Kind.One(), done), remedy)
}

// review restarts the drift clock. A review date still ahead stays.
func (e *Entry) review(now time.Time) {
	e.ReviewedAt = now
	if !e.ReviewBy.After(now) {
		e.ReviewBy = time.Time{}
	}
}

// Restored takes a revision as it was written elsewhere, and applies no lock.
func Restored(r Revision) Applied { return Applied{revision: r} }

// Fault returns the lock that an entry from elsewhere breaks, or nil.
func (e Entry) Fault() error {
	if err := CheckText(e.texts()...); err != nil {
		return err
	}
	_, err := checked(e.Kind, e.Content)
	return err
}

// KeyFault says why a key from elsewhere could not be typed back, or returns nil.
func (e Entry) KeyFault() error { return checkKey(e.Key) }
