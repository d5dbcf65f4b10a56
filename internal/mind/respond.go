package mind

import (
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// respond applies the actions that leave an entry's content as it is.
func respond(e Entry, c Change, at Mark) (Entry, error) {
	if e.Status != Open && (c.Action != Settle || e.Status != Retired) {
		return e, fault.Invalid(fmt.Sprintf("%q is already %s", e.Key, strings.ReplaceAll(string(e.Status), "_", " ")),
			"`undo` reverses the last change, and holding it again reopens it")
	}
	if c.Action == Snooze {
		if !c.Until.After(at.At) {
			return e, fault.Invalid("the snooze would end in the past", "give a later date")
		}
		e.Snoozed, e.SnoozedUntil = at, c.Until
		return e, nil
	}
	e.see(at)
	e.Asked = true
	switch c.Action {
	case Keep:
		e.review(at.At)
		e.Examined = e.Examined || c.Reason != ""
	case Dismiss:
	case Retire:
		e.Status, e.Changed = Retired, at
	case Settle:
		if !e.Kind.Confident() {
			return e, wrongKind(e, "settled", "settle a belief, a knowledge entry or a decision")
		}
		e.Status, e.Outcome = Settled, &c.Outcome
		if !c.Outcome {
			e.Changed = at
		}
	case Answer:
		if e.Kind != Question {
			return e, wrongKind(e, "answered", "`list questions` shows the ones that can")
		}
		if e.Answer = strings.TrimSpace(c.Answer); e.Answer == "" {
			return e, fault.Invalid("the answer is blank", "say what you found, or retire the question")
		}
		e.Status, e.Changed = Answered, at
	case Pursue:
		switch e.Kind {
		case Opportunity:
			e.Status = ActedOn
		case Curiosity, Interest, Idea:
			e.Status = Pursued
		default:
			return e, wrongKind(e, "pursued", "pursue an interest, a curiosity, an opportunity or an idea")
		}
	default:
		return e, fault.Invalid(fmt.Sprintf("%q is not something that can be done to an entry", c.Action), "")
	}
	return e, nil
}

func wrongKind(e Entry, done, remedy string) error {
	return fault.Invalid(fmt.Sprintf("%q is %s, which cannot be %s", e.Key, e.Kind.One(), done), remedy)
}

// see answers all the evidence so far.
func (e *Entry) see(at Mark) {
	e.Seen, e.Overdue, e.Snoozed, e.SnoozedUntil = at, nil, Mark{}, time.Time{}
}

// review restarts the drift clock. A review date still ahead stays.
func (e *Entry) review(now time.Time) {
	e.ReviewedAt = now
	if !e.ReviewBy.After(now) {
		e.ReviewBy = time.Time{}
	}
}
