package mind

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// An answer covers only the reasons that were in view when it was given. It moves the entry's
// Seen mark, and keeps the other reasons open in two ways: stored evidence is carried to a
// place in history after the mark, and the Cover lists those that are worked out on reading.

// A Reason is one cause to look at an entry again. An alert names one or several.
type Reason struct {
	ID       string    `json:"id"`
	Kind     AlertKind `json:"kind" jsonschema:"A kind of alert, or related for a passage"`
	Why      string    `json:"why"`
	Evidence *Evidence `json:"evidence,omitempty"`

	deadline   string // the rule of a silence, or of one that cannot be told
	foundation string // the key of what moved
	heeded     Mark   // how far earlier answers reached for that foundation
}

// passageReason is the kind of a related passage, which opens no alert but can be answered.
const passageReason AlertKind = "related"

func reasonID(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:6])
}

// ID names the evidence as a reason. An item's passages share one, since only one of them is ever shown.
func (ev Evidence) ID() string {
	if ev.Label == Related {
		return reasonID(ev.Key, ev.Label, ev.Item)
	}
	return reasonID(ev.Key, ev.Label, ev.Story, ev.Rule)
}

func (ev Evidence) reason() Reason {
	r := Reason{ID: ev.ID(), Kind: passageReason, Why: "it may bear on the entry", Evidence: &ev}
	if ev.Label.Doubts() {
		r.Kind, r.Why = AlertKind(ev.Label), ev.why()
	}
	if ev.Seq == 0 {
		r.deadline = ev.Rule
	}
	return r
}

// A Cover says how far the answers to an entry reach: up to its mark, apart from what it lists.
type Cover struct {
	Mark
	Deadlines   []string        `json:"deadlines,omitempty"`
	Foundations map[string]Mark `json:"foundations,omitempty"` // each with the earlier mark that holds for it
	Review      bool            `json:"review,omitempty"`      // it was due
}

// Covers reports whether one of the entry's own pieces of evidence has been answered.
func (c Cover) Covers(ev Evidence) bool {
	return c.Mark.Covers(ev) && (ev.Seq != 0 || !slices.Contains(c.Deadlines, ev.Rule))
}

func (c Cover) forFoundation(key string) Mark {
	if earlier, listed := c.Foundations[key]; listed {
		return earlier
	}
	return c.Mark
}

// Answered returns how far the entry's answers reach.
func (e Entry) Answered() Cover {
	c := e.Seen
	c.Deadlines = slices.Clip(c.Deadlines)
	for _, rule := range e.Overdue {
		c.Deadlines = append(c.Deadlines, rule, untold+rule)
	}
	return c
}

// quietUpTo returns what should raise no alert now.
func (s State) quietUpTo(e Entry) Cover {
	if s.Now.Before(e.SnoozedUntil) {
		return e.Snoozed
	}
	return e.Answered()
}

// awake returns the entry as an action finds it. Only another snooze leaves a snooze standing.
func (e Entry) awake(action Action) Entry {
	if action != Snooze {
		e.SnoozedUntil = time.Time{}
	}
	return e
}

// Reasons returns all that an action on an entry could answer. evidence is the entry's own, in full.
func (s State) Reasons(e Entry, evidence []Evidence, action Action) (reasons []Reason) {
	if e.Status != Open {
		return nil
	}
	e = e.awake(action)
	quiet := s.quietUpTo(e)
	evidence = slices.DeleteFunc(slices.Concat(evidence, s.Silences(e)), func(ev Evidence) bool {
		answerable := ev.Label.Doubts() || ev.Label == Related && !ev.Arrival() && action != Snooze
		return !answerable || quiet.Covers(ev)
	})
	SortStrongestFirst(evidence)
	for _, ev := range evidence {
		reasons = append(reasons, ev.reason())
	}
	for _, base := range s.foundations(e.Key) {
		if flag, ok := s.flag(e, base); ok {
			r := flag.reason()
			r.foundation, r.heeded = base.Key, quiet.forFoundation(base.Key)
			reasons = append(reasons, r)
		}
	}
	reasons = append(reasons, s.untoldReasons(e)...)
	for _, find := range []func(Entry) (Alert, bool){s.certaintyAlert, s.driftAlert} {
		if alert, ok := find(e); ok {
			reasons = append(reasons, alert.reason())
		}
	}
	return reasons
}

// reason returns the one reason of an alert that has no evidence of the entry's own.
func (a Alert) reason() Reason { return Reason{ID: a.Covers[0], Kind: a.Kind, Why: a.Why} }

// Named returns what an answer covers if it does not say: the open alert's reasons or, with none, the snoozed one's.
func (s State) Named(e Entry, action Action) []string {
	alert, ok := s.Alert(e)
	if !ok {
		alert, _ = s.Alert(e.awake(action))
	}
	return alert.Covers
}

// An Answering is what a change did about the reasons that were open.
type Answering struct {
	Closed   []Reason
	Ruleless []Reason   // those of Closed that only lost their rule, and so are open if a new one finds them
	Carried  []Evidence // stored evidence that stays open, oldest first; it must follow the revision in history
}

// answer sorts the open reasons into those that the change closes and those that it leaves.
func (c Change) answer(shown []string, at Mark) (cover Cover, a Answering) {
	cover.Mark = at
	inView, listed := map[string]bool{}, map[string]bool{}
	for _, id := range shown {
		inView[id] = id != ""
	}
	for _, r := range c.Open {
		switch {
		case inView[r.ID] && c.mayClose(r):
			if !listed[r.ID] {
				a.Closed, listed[r.ID] = append(a.Closed, r), true
			}
		case r.deadline != "":
			cover.Deadlines = append(cover.Deadlines, r.deadline)
			if r.Evidence != nil { // a source that is added later would turn it into "cannot tell"
				cover.Deadlines = append(cover.Deadlines, untold+r.deadline)
			}
		case r.Evidence != nil:
			a.Carried = append(a.Carried, *r.Evidence)
		case r.foundation != "":
			if cover.Foundations == nil {
				cover.Foundations = map[string]Mark{}
			}
			cover.Foundations[r.foundation] = r.heeded
		case r.Kind == AlertDrift:
			cover.Review = true
		}
	}
	slices.SortStableFunc(a.Carried, func(x, y Evidence) int { return cmp.Compare(x.Seq, y.Seq) })
	return cover, a
}

// mayClose leaves a trip to a person. Only a file's is for whoever owns the entry, since they changed the file.
func (c Change) mayClose(r Reason) bool {
	return c.Origin.Kind == Human || r.Kind != AlertTripped || r.Evidence.OfFile()
}

// see records an answer, which ends any snooze.
func (e *Entry) see(c Change, shown []string, at Mark) (a Answering) {
	e.Seen, a = c.answer(shown, at)
	e.Overdue, e.Snoozed, e.SnoozedUntil = nil, Cover{}, time.Time{}
	return a
}

// Has reports whether the answer closed a reason of some kind.
func (a Answering) Has(kind AlertKind) bool {
	return slices.ContainsFunc(a.Closed, func(r Reason) bool { return r.Kind == kind })
}

// leavesOpen reports whether a rule's trip was open, and still is.
func (a Answering) leavesOpen(c Change, rule string) bool {
	ofRule := func(r Reason) bool { return r.Evidence != nil && r.Evidence.Rule == rule }
	return slices.ContainsFunc(c.Open, ofRule) && !slices.ContainsFunc(a.Closed, ofRule)
}
