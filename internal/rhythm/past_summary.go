package rhythm

import (
	"slices"
	"time"
)

// A Past is the little that the rules need to know of finished sessions.
type Past struct {
	Basis    [3]float64      `json:"basis"`    // the settings that it was made with
	Latest   string          `json:"latest"`   // the last session added
	Sessions []Outline       `json:"sessions"` // the recent ones, oldest first
	Nudges   map[string]Heed `json:"nudges"`   // by rule
}

// An Outline is the shape of one session.
type Outline struct {
	Minutes float64 `json:"minutes"`
	Hours   uint32  `json:"hours"` // a bit for each hour of the day with work in it
	Steps   []Step  `json:"steps,omitempty"`
}

// A Step is a change of mode, some active minutes into a session.
type Step struct {
	From  Mode `json:"from"`
	To    Mode `json:"to"`
	After int  `json:"after"`
}

// Heed is how a nudge has been received.
type Heed struct {
	Ignored int       `json:"ignored"` // sessions in a row
	Given   time.Time `json:"given"`   // the last time
}

func basis(settings Settings) [3]float64 {
	return [3]float64{settings[recentSessions], settings[shortestCounts], settings[heedMinutes]}
}

// PastOf sums up finished sessions, oldest first.
func PastOf(sessions []Session, settings Settings) Past {
	past := Past{Basis: basis(settings)}
	for _, s := range sessions {
		past.Add(s, settings)
	}
	return past
}

// Fits reports whether the summary was made with these settings.
func (p *Past) Fits(settings Settings) bool { return p.Basis == basis(settings) }

// Add takes in a finished session, once.
func (p *Past) Add(s Session, settings Settings) {
	if s.ID == p.Latest {
		return
	}
	p.Latest = s.ID
	if p.Nudges == nil {
		p.Nudges = map[string]Heed{}
	}
	for i, nudge := range s.Nudges {
		heed := p.Nudges[nudge.Rule]
		// Only the first is judged: of a nudge that repeats, the last always comes just before the end.
		if s.given(nudge.Rule) == i {
			heed.Ignored++
			if s.heeded(nudge.At, settings.Duration(heedMinutes)) {
				heed.Ignored = 0
			}
		}
		heed.Given = nudge.At
		p.Nudges[nudge.Rule] = heed
	}
	if s.Active() >= settings.Duration(shortestCounts) {
		p.Sessions = append(p.Sessions, s.outline())
		p.Sessions = p.Sessions[max(len(p.Sessions)-int(settings[recentSessions]), 0):]
	}
}

// given returns the place of the rule's first nudge in the session, or -1.
func (s Session) given(rule string) int {
	return slices.IndexFunc(s.Nudges, func(n Given) bool { return n.Rule == rule })
}

// heeded reports whether the person stopped, went away or changed mode soon after a nudge.
func (s Session) heeded(at time.Time, within time.Duration) bool {
	soon := func(t time.Time) bool { return t.Sub(at) <= within }
	return soon(s.Last) ||
		slices.ContainsFunc(s.Gaps, func(g Gap) bool { return g.End.After(at) && soon(g.Start) }) ||
		slices.ContainsFunc(s.Transitions, func(t Transition) bool { return !t.At.Before(at) && soon(t.At) })
}

func (s Session) outline() Outline {
	o := Outline{Minutes: s.Active().Minutes()}
	from := s.Started
	for _, gap := range append(slices.Clip(s.Gaps), Gap{Start: s.Last}) {
		hour := from.Add(-time.Duration(from.Minute()) * time.Minute).Truncate(time.Minute)
		for n := 0; n < 24 && gap.Start.After(from) && hour.Before(gap.Start); n++ {
			o.Hours |= 1 << hour.Hour()
			hour = hour.Add(time.Hour)
		}
		from = gap.End
	}
	for _, t := range s.Transitions {
		after := t.At.Sub(s.Started)
		for _, gap := range s.Gaps {
			if !gap.End.After(t.At) {
				after -= gap.End.Sub(gap.Start)
			}
		}
		if t.To != CoolOff && !slices.ContainsFunc(o.Steps, func(e Step) bool { return e.From == t.From && e.To == t.To }) {
			o.Steps = append(o.Steps, Step{t.From, t.To, int(after.Minutes())})
		}
	}
	return o
}
