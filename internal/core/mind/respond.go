package mind

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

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
	e.Asked = e.Asked || a.Has(AlertCertainty) || !e.Kind.Confident()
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
	if c.Examines && e.Held() && !reasoned {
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
		e.Status, e.Changed = Retired, at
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
