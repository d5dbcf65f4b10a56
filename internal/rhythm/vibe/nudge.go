package vibe

import "github.com/mindful-harness/mindful-harness/internal/rhythm"

// A Nudge is a suggestion to the person.
type Nudge = rhythm.Nudge

// A Check is the working state, with the nudge that is due, if any.
type Check struct {
	Status
	Nudge    *Nudge   `json:"nudge"`
	Guidance []string `json:"guidance"`
	Why      Why      `json:"-"`
}

// Why explains a check.
type Why struct {
	Trace     []rhythm.Evaluation `json:"trace"`
	LastNudge rhythm.Given        `json:"last_nudge,omitzero"` // before this check
}

// Explained is a check that shows its reasons as JSON too.
type Explained struct {
	Check
	Why
}

// Explained returns the check with its reasons.
func (c Check) Explained() Explained { return Explained{c, c.Why} }

// Check counts as activity, and evaluates the rules. A nudge that it returns starts the cooldown.
func (v *Vibe) Check() (Check, error) {
	return act(v, func(t *turn) (Check, error) {
		last := t.LastNudge
		nudge, trace, err := t.govern()
		return Check{t.tell(), nudge, t.Mode.Profile().Guidance, Why{trace, last}}, err
	})
}

// PushedNudge returns a due nudge, only if nudges.push is on. It is not activity.
func (v *Vibe) PushedNudge() (*Nudge, error) {
	if !v.configuration().values.On(rhythm.Push) {
		return nil, nil
	}
	return update(v, func(t *turn) (*Nudge, error) {
		if !t.running() {
			return nil, nil
		}
		nudge, _, err := t.govern()
		return nudge, err
	})
}

// A traceLine is one evaluation of the rules. Traces have their own file so that the state stays small.
type traceLine struct {
	SessionID   string              `json:"session_id,omitempty"`
	Timestamp   string              `json:"timestamp"`
	Evaluations []rhythm.Evaluation `json:"evaluations"`
}

func (t *turn) govern() (*Nudge, []rhythm.Evaluation, error) {
	if err := t.keepPast(); err != nil {
		return nil, nil, err
	}
	nudge, trace := t.Govern(t.config.rules, t.vibe.facts(), t.now, t.config.values)
	return nudge, trace, appendLine(t.vibe.path(traceFile), traceLine{t.Session.ID, stamp(t.now), trace})
}
