package rhythm

import "slices"

// A RuleType says what a rule does when it fires.
type RuleType string

// The types of rule.
const (
	TypeSuppress RuleType = "suppress" // says nothing, and defeats the rules that name it
	TypeNudge    RuleType = "nudge"
	TypeDrift    RuleType = "drift" // a nudge that doubts whether the mode still fits
)

const cooldown = "cooldown_suppression"

// A Rule is only data, so it can be printed and loaded.
type Rule struct {
	Name       string          `json:"name"`
	Priority   int             `json:"priority"` // 1 comes first
	Type       RuleType        `json:"type"`
	When       []Condition     `json:"when"`              // all must hold
	OrWhen     [][]Condition   `json:"or_when,omitempty"` // or all of any one of these
	DefeatedBy []string        `json:"defeated_by"`
	Message    string          `json:"message,omitempty"`  // {mode} and {FACT} are filled in
	ByMode     map[Mode]string `json:"by_mode,omitempty"`  // messages for particular modes
	CheckIn    bool            `json:"check_in,omitempty"` // giving it restarts minutes_since_check_in
	Off        bool            `json:"off,omitempty"`
}

// Rules returns the built-in rules, in order of priority.
func Rules() []Rule {
	rules := withBackOff(slices.Concat(sessionRules(), bodyRules(), talkRules(), pastRules()))
	slices.SortStableFunc(rules, func(a, b Rule) int { return a.Priority - b.Priority })
	return rules
}

func sessionRules() []Rule {
	return []Rule{{
		Name: cooldown, Priority: 1, Type: TypeSuppress,
		When:       []Condition{{"minutes_since_nudge", Under, "nudges.cooldown_minutes"}},
		OrWhen:     [][]Condition{{{"snooze_minutes_left", Over, "0"}}},
		DefeatedBy: []string{},
	}, {
		Name: "session_duration", Priority: 2, Type: TypeNudge,
		When:       []Condition{{"active_minutes", AtLeast, "nudges.session_max_minutes"}},
		DefeatedBy: []string{cooldown},
		Message:    "You have worked for {active_minutes} minutes. Consider switching to cool-off.",
		ByMode:     map[Mode]string{CoolOff: "You have worked for {active_minutes} minutes, and are in cool-off. This is a good place to stop."},
	}, {
		Name: "mode_duration", Priority: 3, Type: TypeNudge, CheckIn: true,
		When:       []Condition{{"minutes_since_check_in", AtLeast, "nudges.time_check_minutes"}},
		DefeatedBy: []string{cooldown, "session_duration", "steady_pulse"},
		Message:    "{mode_minutes} minutes in explore. Which thread has earned a closer look?",
		ByMode: map[Mode]string{
			Build:     "{mode_minutes} minutes in build. Is this still the thing you set out to make?",
			ThinkWith: "{mode_minutes} minutes in think-with. What do you see now that you did not at the start?",
			Ship:      "{mode_minutes} minutes in ship. What is left before this can go out?",
			CoolOff:   "{mode_minutes} minutes in cool-off. Is there anything here that cannot wait?",
		},
	}, {
		Name: "mode_drift", Priority: 4, Type: TypeDrift,
		When: []Condition{
			{"in_explore", Equals, "1"},
			{"mode_minutes", AtLeast, "nudges.explore_drift_minutes"},
			{"mode_interactions", Over, "nudges.explore_drift_interactions"},
		},
		OrWhen:     [][]Condition{{{"in_ship", Equals, "1"}, {"mode_minutes", AtLeast, "nudges.ship_drift_minutes"}}},
		DefeatedBy: []string{cooldown, "session_duration", "mode_duration"},
		Message:    "{mode_interactions} interactions in {mode_minutes} minutes is a quick pace for {mode}. Would build fit better?",
		ByMode:     map[Mode]string{Ship: "Shipping has taken {mode_minutes} minutes. If there is more to make first, build may fit better."},
	}, {
		Name: "interaction_count", Priority: 5, Type: TypeNudge,
		When:       []Condition{{"mode_interactions", AtLeast, "nudges.interaction_threshold"}},
		DefeatedBy: []string{cooldown, "session_duration", "mode_duration", "mode_drift"},
		Message:    "{mode_interactions} interactions in {mode}. Is it still the right mode?",
	}}
}
