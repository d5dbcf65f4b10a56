package rhythm

import "slices"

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
