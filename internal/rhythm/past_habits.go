package rhythm

import (
	"maps"
	"math"
	"slices"
	"time"
)

// Habits are what has been learned from the past.
type Habits struct {
	Sessions       int        `json:"sessions"`
	SessionsNeeded int        `json:"sessions_needed"`         // how many more, before anything is usual
	UsualMinutes   int        `json:"usual_minutes,omitempty"` // the median
	LongMinutes    int        `json:"long_minutes,omitempty"`
	UsualHours     []int      `json:"usual_hours,omitempty"`
	LateSessions   int        `json:"late_sessions"`
	Sequences      []Sequence `json:"sequences,omitempty"` // those that precede long sessions
	Resting        []Rest     `json:"resting,omitempty"`
}

// A Sequence is one mode after another, early in a session, and how those sessions went.
type Sequence struct {
	From     Mode `json:"from"`
	To       Mode `json:"to"`
	Sessions int  `json:"sessions"`
	Long     int  `json:"long"`
}

// A Rest is a nudge that has backed off.
type Rest struct {
	Rule    string    `json:"rule"`
	Ignored int       `json:"ignored_sessions"`
	Until   time.Time `json:"until"`
}

// Habits says what the past shows, within a session that may have had nudges of its own.
func (p *Past) Habits(current Session, now time.Time, settings Settings) Habits {
	h := Habits{Sessions: len(p.Sessions), SessionsNeeded: max(int(math.Ceil(settings[minSessions]))-len(p.Sessions), 0)}
	for _, o := range p.Sessions {
		for hour := range 24 {
			if o.Hours&(1<<hour) != 0 && late(float64(hour), settings) {
				h.LateSessions++
				break
			}
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(p.Nudges)) {
		heed := p.heed(rule, current)
		until := heed.Given.Add(24 * 60 * settings.Duration(backOffDays))
		if float64(heed.Ignored) >= settings[ignoredRun] && until.After(now) && !heed.Given.After(now) {
			h.Resting = append(h.Resting, Rest{rule, heed.Ignored, until.In(now.Location())})
		}
	}
	usual, known := p.usual(settings)
	if !known {
		return h
	}
	h.UsualMinutes, h.LongMinutes = int(usual), int(math.Ceil(long(usual, settings)))
	for hour := range 24 {
		if p.hourPercent(hour) >= settings[usualHour] {
			h.UsualHours = append(h.UsualHours, hour)
		}
	}
	for _, from := range Modes {
		for _, to := range Modes {
			if s := p.sequence(from, to, usual, settings); float64(s.Sessions) >= settings[switchSessions] && percent(s.Long, s.Sessions) >= settings[switchPercent] {
				h.Sequences = append(h.Sequences, s)
			}
		}
	}
	return h
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func long(usual float64, settings Settings) float64 {
	return max(usual*settings[longRatio], usual+settings[longExcess])
}

func late(hour float64, settings Settings) bool {
	start, end := settings[lateStart], settings[lateEnd]
	if start > end {
		return hour >= start || hour < end
	}
	return hour >= start && hour < end
}

func (p *Past) usual(settings Settings) (minutes float64, known bool) {
	n := len(p.Sessions)
	if float64(n) < settings[minSessions] {
		return 0, false
	}
	lengths := make([]float64, n)
	for i, o := range p.Sessions {
		lengths[i] = o.Minutes
	}
	slices.Sort(lengths)
	return max((lengths[(n-1)/2]+lengths[n/2])/2, 1), true
}

func (p *Past) hourPercent(hour int) float64 {
	n := 0
	for _, o := range p.Sessions {
		n += int(o.Hours >> hour & 1)
	}
	return percent(n, len(p.Sessions))
}

// sequence leaves out switches made after the usual length, which only a long session can have.
func (p *Past) sequence(from, to Mode, usual float64, settings Settings) Sequence {
	s := Sequence{From: from, To: to}
	for _, o := range p.Sessions {
		if slices.ContainsFunc(o.Steps, func(e Step) bool { return e.From == from && e.To == to && float64(e.After) < usual }) {
			s.Sessions++
			if o.Minutes >= long(usual, settings) {
				s.Long++
			}
		}
	}
	return s
}

// heed counts a nudge given in the current session, so that a rested one is tried once and no more.
func (p *Past) heed(rule string, current Session) Heed {
	heed := p.Nudges[rule]
	if i := current.given(rule); i >= 0 && current.Open() && current.ID != p.Latest {
		heed.Given = current.Nudges[i].At
	}
	return heed
}
