package rhythm

import (
	"time"
)

// State is all that is known of a person's present rhythm.
type State struct {
	Mode          Mode      `json:"mode"`
	Intent        string    `json:"intent,omitempty"`
	Pending       Mode      `json:"pending,omitempty"` // awaits a second request
	PendingIntent string    `json:"pending_intent,omitempty"`
	BreakNote     string    `json:"break_note,omitempty"`
	SnoozedUntil  time.Time `json:"snoozed_until,omitzero"`
	LastNudge     Given     `json:"last_nudge,omitzero"`
	Session       Session   `json:"session,omitzero"` // the latest, which may be over
}

// A Session is a stretch of work with no long gap and no break in it.
type Session struct {
	ID           string                 `json:"id"`
	Started      time.Time              `json:"started"`
	Last         time.Time              `json:"last"` // the latest activity
	Ended        bool                   `json:"ended,omitempty"`
	InMode       map[Mode]time.Duration `json:"in_mode_ns,omitempty"` // active time
	Interactions int                    `json:"interactions"`
	Stint        Stint                  `json:"stint"`
	Gaps         []Gap                  `json:"gaps,omitempty"`
	Transitions  []Transition           `json:"transitions,omitempty"`
	Nudges       []Given                `json:"nudges,omitempty"`
}

// A Stint is the part of a session since the last change of mode.
type Stint struct {
	Active       time.Duration `json:"active_ns"`
	CheckedIn    time.Duration `json:"checked_in_ns"` // Active at the last check-in
	Interactions int           `json:"interactions"`
}

// A Gap is time away within a session.
type Gap struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Active returns the time that was seen to be work.
func (s Session) Active() (total time.Duration) {
	for _, d := range s.InMode {
		total += d
	}
	return total
}

// Away returns the length of the session's gaps.
func (s Session) Away() (total time.Duration) {
	for _, gap := range s.Gaps {
		total += gap.End.Sub(gap.Start)
	}
	return total
}

// Open reports whether the session has begun and has not been ended.
func (s Session) Open() bool { return s.ID != "" && !s.Ended }

// Running reports whether activity at now would belong to the session.
func (s Session) Running(now time.Time, settings Settings) bool {
	return s.Open() && wallGap(s.Last, now).Abs() < settings.Duration(NewSessionMinutes)
}

// wallGap ignores the monotonic clock, which stops while a computer sleeps.
func wallGap(from, to time.Time) time.Duration { return to.Round(0).Sub(from.Round(0)) }

// EndMode is for when a session is over, since a mode lasts no longer.
func (s *State) EndMode() { s.Mode, s.Intent, s.Pending, s.PendingIntent = Off, "", "", "" }

// Begin starts a session, with every count afresh.
func (s *State) Begin(id string, now time.Time) {
	s.followClock(now)
	s.Session = Session{ID: id, Started: now, Last: now}
}

// Touch records one interaction in a running session. Only the time between
// two interactions that are close together counts as work.
func (s *State) Touch(now time.Time, settings Settings) {
	s.followClock(now)
	session := &s.Session
	switch gap := wallGap(session.Last, now); {
	case gap >= settings.Duration(IdleMinutes):
		session.Gaps = append(session.Gaps, Gap{session.Last, now})
	case gap > 0:
		if session.InMode == nil {
			session.InMode = map[Mode]time.Duration{}
		}
		session.InMode[s.Mode] += gap
		session.Stint.Active += gap
	}
	session.Last = now
	session.Interactions++
	session.Stint.Interactions++
}

// followClock keeps a cooldown or a snooze from growing when the clock is set back.
func (s *State) followClock(now time.Time) {
	if back := wallGap(s.Session.Last, now); back < 0 {
		for _, t := range []*time.Time{&s.LastNudge.At, &s.SnoozedUntil} {
			if !t.IsZero() {
				*t = t.Add(back)
			}
		}
	}
}

// Friction is how much a change of mode is resisted.
type Friction string

// The degrees of friction.
const (
	None   Friction = "none"   // switches
	Medium Friction = "medium" // switches, with a remark
	High   Friction = "high"   // takes a second request
)

var resisted = []struct {
	from, to Mode
	friction Friction
	remark   string
}{
	{Off, Ship, High, "Is there something finished to release?"},
	{Explore, Ship, High, "Shipping straight from exploring skips the building. Is there something finished to release?"},
	{ThinkWith, Ship, High, "Some questions may still be open. Are they settled enough to release?"},
	{CoolOff, Ship, High, "You were winding down. Does this have to go out now?"},
	{Build, Explore, Medium, "Note where the build stands, so that it is easy to pick up."},
	{Build, ThinkWith, Medium, "Name the question that stopped the build."},
	{ThinkWith, Build, Medium, "Say what you decided before you build on it."},
	{Ship, Explore, Medium, "If the release is not out, note what still blocks it."},
	{Ship, ThinkWith, Medium, "Name the doubt, and whether it holds up the release."},
	{CoolOff, Build, Medium, "You were winding down, so start with something small."},
}

func frictionOf(from, to Mode) (friction Friction, remark string) {
	for _, r := range resisted {
		if r.from == from && r.to == to {
			return r.friction, r.remark
		}
	}
	return None, ""
}

// A Transition is a change of mode that took place.
type Transition struct {
	At       time.Time `json:"at"`
	From     Mode      `json:"from"`
	To       Mode      `json:"to"`
	Friction Friction  `json:"friction"`
}

// A Switch is the answer to a request for a mode.
type Switch struct {
	From     Mode     `json:"from"`
	Switched bool     `json:"switched"`
	Awaiting bool     `json:"awaiting_confirmation"`
	Friction Friction `json:"friction"`
	Remark   string   `json:"remark,omitempty"`
}

// Request asks for a mode, within a session. An empty intent keeps the one
// that the mode has, or that came with the request now being confirmed.
func (s *State) Request(to Mode, intent string, now time.Time, settings Settings) Switch {
	confirms := s.Pending == to
	if confirms && intent == "" {
		intent = s.PendingIntent
	}
	s.Pending, s.PendingIntent = "", ""
	answer := Switch{From: s.Mode, Friction: None}
	if to == s.Mode {
		if intent != "" {
			s.Intent = intent
		}
		return answer
	}
	if settings.On(FrictionEnabled) {
		answer.Friction, answer.Remark = frictionOf(s.Mode, to)
	}
	if answer.Friction == High {
		if !confirms {
			s.Pending, s.PendingIntent, answer.Awaiting = to, intent, true
			return answer
		}
		answer.Remark = ""
	}
	s.Session.Transitions = append(s.Session.Transitions, Transition{now, s.Mode, to, answer.Friction})
	s.Mode, s.Intent, s.Session.Stint, answer.Switched = to, intent, Stint{}, true
	return answer
}
