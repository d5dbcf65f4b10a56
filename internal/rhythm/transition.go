package rhythm

import "time"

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
