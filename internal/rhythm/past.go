package rhythm

import (
	"maps"
	"math"
	"slices"
	"time"
)

// The history's settings that code reads.
const (
	HistoryEnabled = "history.enabled"
	minSessions    = "history.min_sessions"
	recentSessions = "history.recent_sessions"
	shortestCounts = "history.shortest_session_minutes"
	longRatio      = "history.long_session_ratio"
	longExcess     = "history.long_session_extra_minutes"
	usualHour      = "history.usual_hour_percent"
	switchSessions = "history.sequence_sessions"
	switchPercent  = "history.sequence_percent"
	heedMinutes    = "history.heed_minutes"
	ignoredRun     = "history.ignored_sessions"
	backOffDays    = "history.back_off_days"
	lateStart      = "temporal.late_night_start"
	lateEnd        = "temporal.late_night_end"
)

var pastKeys = []Key{
	{Name: HistoryEnabled, Flag: true, Personal: true, Meaning: "learn from your past sessions"},
	{Name: minSessions, Default: 8, Least: 1, Meaning: "sessions needed to know what is usual"},
	{Name: recentSessions, Default: 40, Least: 1, Most: 500, Meaning: "how many of the latest sessions are compared"},
	{Name: shortestCounts, Default: 10, Least: 1, Meaning: "active minutes before a session or its hour counts"},
	{Name: longRatio, Default: 1.5, Least: 1, Meaning: "a long session is this many times your usual"},
	{Name: longExcess, Default: 20, Meaning: "and at least this many minutes more"},
	{Name: usualHour, Default: 25, Least: 1, Most: 100, Meaning: "an hour in this share of sessions is usual"},
	{Name: "history.rare_hour_percent", Default: 5, Most: 100, Meaning: "an hour in under this share of sessions is rare"},
	{Name: switchSessions, Default: 3, Least: 1, Meaning: "sessions needed to judge a sequence of modes"},
	{Name: switchPercent, Default: 75, Least: 1, Most: 100, Meaning: "the share of them that must have run long"},
	{Name: heedMinutes, Default: 10, Meaning: "a stop or switch this soon heeds a nudge"},
	{Name: ignoredRun, Default: 5, Least: 1, Meaning: "sessions in a row that ignore a nudge before it rests"},
	{Name: backOffDays, Default: 7, Meaning: "days before a resting nudge is tried again"},
	{Name: lateStart, Default: 22, Most: 24, Meaning: "the hour when late night begins"},
	{Name: lateEnd, Default: 6, Most: 24, Meaning: "the hour when late night ends"},
}

func pastRules() []Rule {
	rules := []Rule{{
		Name: "late_night", Priority: 2,
		When:    []Condition{{"late_night", Equals, "1"}, {"active_minutes", AtLeast, shortestCounts}},
		Message: "It is late. Could you note where you are, and pick this up after some sleep?",
	}, {
		Name: "past_usual_length", Priority: 2,
		When:    []Condition{{"usual_length_ratio", AtLeast, longRatio}, {"minutes_past_usual", AtLeast, longExcess}},
		Message: "You have worked for {active_minutes} minutes, and you usually stop at about {usual_minutes}. Is this a good place to pause?",
	}, {
		Name: "long_session_ahead", Priority: 6,
		When: []Condition{
			{"sequence_sessions", AtLeast, switchSessions},
			{"sequence_long_percent", AtLeast, switchPercent},
			{"usual_length_ratio", Under, longRatio},
		},
		Message: "After this switch to {mode}, {sequence_long_sessions} of your last {sequence_sessions} such sessions ran long. When do you mean to stop?",
	}, {
		Name: "unusual_hour", Priority: 6,
		When:    []Condition{{"hour_percent", Under, "history.rare_hour_percent"}, {"late_night", Equals, "0"}, {"active_minutes", AtLeast, shortestCounts}},
		Message: "You seldom work at this hour. Does this need doing now?",
	}}
	for i := range rules {
		r := &rules[i]
		r.Type, r.DefeatedBy = TypeNudge, []string{cooldown, "session_duration"}
		r.When = append(r.When, Condition{r.Name + givenNow, Equals, "0"})
	}
	return rules
}

// BackOff ends the name of the rule that rests an ignored nudge.
const BackOff = "_ignored"

// These end the names of the facts about one nudge.
const (
	givenNow     = "_this_session"
	ignoredTimes = "_ignored_sessions"
	daysSince    = "_days_ago"
)

// withBackOff gives each nudge a suppress rule that stands while it is being ignored.
func withBackOff(rules []Rule) []Rule {
	var rests []Rule
	for i, r := range rules {
		if r.Type == TypeSuppress {
			continue
		}
		rules[i].DefeatedBy = append(slices.Clip(r.DefeatedBy), r.Name+BackOff)
		rests = append(rests, Rule{
			Name: r.Name + BackOff, Priority: 1, Type: TypeSuppress, DefeatedBy: []string{},
			When: []Condition{{r.Name + ignoredTimes, AtLeast, ignoredRun}, {r.Name + daysSince, Under, backOffDays}},
		})
	}
	return append(rules, rests...)
}

// PastFacts lists the facts that come from history. Load is called only when
// one is read, and gives no past if the person has not opted in.
func PastFacts(load func() (*Past, Settings)) []Fact {
	var facts []Fact
	add := func(name string, read func(*Past, Settings, Session, time.Time) (float64, bool)) {
		facts = append(facts, Fact{name, func(s State, now time.Time) (float64, bool) {
			if past, settings := load(); past != nil {
				return read(past, settings, s.Session, now)
			}
			return 0, false
		}})
	}
	add("late_night", func(_ *Past, settings Settings, _ Session, now time.Time) (float64, bool) {
		if late(float64(now.Hour())+float64(now.Minute())/60, settings) {
			return 1, true
		}
		return 0, true
	})
	add("hour_percent", func(p *Past, settings Settings, _ Session, now time.Time) (float64, bool) {
		_, known := p.usual(settings)
		return p.hourPercent(now.Hour()), known
	})
	ofUsual := func(name string, read func(active, usual float64) float64) {
		add(name, func(p *Past, settings Settings, s Session, _ time.Time) (float64, bool) {
			usual, known := p.usual(settings)
			return read(s.Active().Minutes(), usual), known
		})
	}
	ofUsual("usual_minutes", func(_, usual float64) float64 { return usual })
	ofUsual("minutes_past_usual", func(active, usual float64) float64 { return active - usual })
	ofUsual("usual_length_ratio", func(active, usual float64) float64 { return active / usual })
	ofSequence := func(name string, read func(Sequence) float64) {
		add(name, func(p *Past, settings Settings, s Session, _ time.Time) (float64, bool) {
			usual, known := p.usual(settings)
			if !known || len(s.Transitions) == 0 {
				return 0, false
			}
			last := s.Transitions[len(s.Transitions)-1]
			return read(p.sequence(last.From, last.To, usual, settings)), true
		})
	}
	ofSequence("sequence_sessions", func(s Sequence) float64 { return float64(s.Sessions) })
	ofSequence("sequence_long_sessions", func(s Sequence) float64 { return float64(s.Long) })
	ofSequence("sequence_long_percent", func(s Sequence) float64 { return percent(s.Long, s.Sessions) })
	for _, rule := range pastRules() {
		add(rule.Name+givenNow, func(_ *Past, _ Settings, s Session, _ time.Time) (float64, bool) {
			if s.given(rule.Name) >= 0 {
				return 1, true
			}
			return 0, true
		})
	}
	for _, rule := range Rules() {
		if rule.Type == TypeSuppress {
			continue
		}
		add(rule.Name+ignoredTimes, func(p *Past, _ Settings, _ Session, _ time.Time) (float64, bool) {
			return float64(p.Nudges[rule.Name].Ignored), true
		})
		add(rule.Name+daysSince, func(p *Past, _ Settings, s Session, now time.Time) (float64, bool) {
			given := p.heed(rule.Name, s).Given
			return wallGap(given, now).Hours() / 24, !given.IsZero() && !given.After(now)
		})
	}
	return facts
}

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
		if t.From == Off { // every session starts so
			continue
		}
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
