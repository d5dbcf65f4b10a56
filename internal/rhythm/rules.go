package rhythm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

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
	rules := withBackOff(slices.Concat(sessionRules(), bodyRules(), dialogueRules(), pastRules()))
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
			Off:       "{mode_minutes} minutes at work. Is this still what you set out to do?",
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
		ByMode:     map[Mode]string{Off: "{mode_interactions} interactions so far. Is this still what you set out to do?"},
	}}
}

// Amend returns the built-in rules with a person's additions and changes, in
// order of priority. Each one that is refused is left out, and has an error.
func Amend(written []json.RawMessage, facts []Fact) (rules []Rule, refused []error) {
	var own []Rule
	for i, raw := range written {
		rule, err := readRule(raw)
		if err == nil && index(own, rule.Name) >= 0 {
			err = fault.Invalid("an earlier rule has its name", "rename one of them")
		}
		if err != nil {
			refused = append(refused, fmt.Errorf("rule %d is refused: %w", i+1, err))
			continue
		}
		own = append(own, rule)
	}
	// Refusing one rule can leave another without its defeater, so look again after each.
	for {
		rules = Rules()
		for _, r := range own {
			if i := index(rules, r.Name); i >= 0 && rules[i].Priority == r.Priority {
				rules[i] = r // it keeps its place among its equals
			} else {
				rules = append(slices.DeleteFunc(rules, func(old Rule) bool { return old.Name == r.Name }), r)
			}
		}
		slices.SortStableFunc(rules, func(a, b Rule) int { return cmp.Compare(a.Priority, b.Priority) })
		bad := slices.IndexFunc(own, func(r Rule) bool { return r.check(rules, facts) != nil })
		if bad < 0 {
			return rules, refused
		}
		refused = append(refused, fmt.Errorf("rule %q is refused: %w", own[bad].Name, own[bad].check(rules, facts)))
		own = slices.Delete(own, bad, bad+1)
	}
}

func index(rules []Rule, name string) int {
	return slices.IndexFunc(rules, func(r Rule) bool { return r.Name == name })
}

// readRule lays the fields that are written over the built-in rule of that name, or over a new rule's defaults.
func readRule(raw []byte) (Rule, error) {
	var written Rule
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&written); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fault.Invalid(fmt.Sprintf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "a rule"), wrong.Value), "see `vibe configure --rules --json` for the form")
		} else if _, ours := errors.AsType[*fault.Error](err); !ours {
			err = fault.Invalid(strings.TrimPrefix(err.Error(), "json: "), "see `vibe configure --rules --json` for the form")
		}
		return Rule{}, err
	}
	builtIn := Rules()
	rule := Rule{Priority: builtIn[len(builtIn)-1].Priority + 1, Type: TypeNudge, DefeatedBy: []string{cooldown}}
	if i := index(builtIn, written.Name); i >= 0 {
		rule = builtIn[i]
	} else if written.Type == TypeSuppress {
		rule.Priority, rule.DefeatedBy = 1, []string{}
	}
	if written.When != nil {
		rule.OrWhen = nil
	}
	if written.Message != "" {
		rule.ByMode = nil
	}
	err := json.Unmarshal(raw, &rule)
	return rule, err
}

func (r Rule) check(rules []Rule, facts []Fact) error {
	switch {
	case strings.TrimSpace(r.Name) == "":
		return fault.Invalid("it has no name", "give it one")
	case r.Type != TypeSuppress && r.Type != TypeNudge && r.Type != TypeDrift:
		return fault.Invalid(fmt.Sprintf("there is no type %q", r.Type), "use suppress, nudge or drift")
	case r.Type != TypeSuppress && strings.TrimSpace(r.Message) == "":
		return fault.Invalid("it has no message", "say what the nudge should tell you")
	}
	for mode := range r.ByMode {
		if !slices.Contains(Modes, mode) {
			return fault.Invalid(fmt.Sprintf("there is no mode %q", mode), fmt.Sprint("use one of ", Modes))
		}
	}
	for _, name := range r.DefeatedBy {
		if i := index(rules, name); i < 0 {
			return fault.Invalid(fmt.Sprintf("its defeater %q is not a rule", name), "see `vibe configure --rules`")
		} else if i >= index(rules, r.Name) {
			return fault.Invalid(fmt.Sprintf("its defeater %q does not come before it", name), "a defeater needs a smaller priority number")
		}
	}
	return r.checkConditions(facts)
}

func (r Rule) checkConditions(facts []Fact) error {
	var names []string
	for _, fact := range facts {
		names = append(names, fact.Name)
	}
	for _, conditions := range r.cases() {
		if len(conditions) == 0 {
			return fault.Invalid("it has no conditions", `add "when": ["active_minutes >= 90"] or the like`)
		}
		for _, c := range conditions {
			if !slices.Contains(names, c.Fact) {
				return fault.Invalid(fmt.Sprintf("there is no fact %q", c.Fact), "use one of "+strings.Join(names, ", "))
			}
			if _, ok := c.threshold(Defaults()); !ok {
				return fault.Invalid(fmt.Sprintf("%q is not a number or a setting", c.Threshold), "see `vibe configure` for the settings")
			}
		}
	}
	return nil
}

// A Comparison relates a fact to a threshold.
type Comparison string

// The comparisons.
const (
	AtLeast Comparison = ">="
	AtMost  Comparison = "<="
	Differs Comparison = "!="
	Equals  Comparison = "=="
	Over    Comparison = ">"
	Under   Comparison = "<"
)

// A Condition compares a fact with a number or a setting. As text it reads
// "active_minutes >= nudges.session_max_minutes".
type Condition struct {
	Fact      string
	Is        Comparison
	Threshold string
}

func (c Condition) String() string { return fmt.Sprintf("%s %s %s", c.Fact, c.Is, c.Threshold) }

// MarshalText writes the condition as a person would.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (c *Condition) UnmarshalText(text []byte) error {
	for _, is := range []Comparison{AtLeast, AtMost, Differs, Equals, Over, Under} {
		if fact, threshold, found := strings.Cut(string(text), string(is)); found {
			*c = Condition{strings.TrimSpace(fact), is, strings.TrimSpace(threshold)}
			return nil
		}
	}
	return fault.Invalid(fmt.Sprintf("%q is not a condition", text), `write one like "active_minutes >= 90"`)
}

func (c Condition) threshold(settings Settings) (float64, bool) {
	if value, ok := settings[c.Threshold]; ok {
		return value, true
	}
	value, err := strconv.ParseFloat(c.Threshold, 64)
	return value, err == nil && !math.IsNaN(value)
}

// test says whether the condition holds, and why. An unknown fact makes it false.
func (c Condition) test(facts Facts, settings Settings) (holds bool, why string) {
	value, known := facts[c.Fact]
	threshold, ok := c.threshold(settings)
	if !known || !ok {
		return false, c.Fact + " has no value"
	}
	switch c.Is {
	case AtLeast:
		holds = value >= threshold
	case AtMost:
		holds = value <= threshold
	case Differs:
		holds = value != threshold
	case Equals:
		holds = value == threshold
	case Over:
		holds = value > threshold
	case Under:
		holds = value < threshold
	}
	verdict := "needs"
	if holds {
		verdict = "meets"
	}
	return holds, fmt.Sprintf("%s is %v (%s %s %v)", c.Fact, math.Floor(value*100)/100, verdict, c.Is, threshold)
}

// Facts are named measurements. One that is not known is left out.
type Facts map[string]float64

// A Fact is a measurement that rules can name. Read reports false if it is not known.
type Fact struct {
	Name string
	Read func(s State, now time.Time) (value float64, known bool)
}

// Gather reads every fact that is known.
func Gather(providers []Fact, s State, now time.Time) Facts {
	facts := Facts{}
	for _, fact := range providers {
		if value, known := fact.Read(s, now); known {
			facts[fact.Name] = value
		}
	}
	return facts
}

// SessionFacts lists the facts that come from the state alone.
func SessionFacts() []Fact {
	always := func(name string, read func(Session) float64) Fact {
		return Fact{name, func(s State, _ time.Time) (float64, bool) { return read(s.Session), true }}
	}
	facts := []Fact{
		always("active_minutes", func(s Session) float64 { return s.Active().Minutes() }),
		always("away_minutes", func(s Session) float64 { return s.Away().Minutes() }),
		always("interactions", func(s Session) float64 { return float64(s.Interactions) }),
		always("switches", func(s Session) float64 { return float64(len(s.Transitions)) }),
		always("mode_minutes", func(s Session) float64 { return s.Stint.Active.Minutes() }),
		always("mode_interactions", func(s Session) float64 { return float64(s.Stint.Interactions) }),
		always("minutes_since_check_in", func(s Session) float64 { return (s.Stint.Active - s.Stint.CheckedIn).Minutes() }),
		{"minutes_since_nudge", func(s State, now time.Time) (float64, bool) {
			return wallGap(s.LastNudge.At, now).Minutes(), !s.LastNudge.At.IsZero()
		}},
		{"snooze_minutes_left", func(s State, now time.Time) (float64, bool) {
			return wallGap(now, s.SnoozedUntil).Minutes(), s.SnoozedUntil.After(now)
		}},
	}
	for _, mode := range Modes {
		facts = append(facts, Fact{"in_" + strings.ReplaceAll(string(mode), "-", "_"), func(s State, _ time.Time) (float64, bool) {
			if s.Mode == mode {
				return 1, true
			}
			return 0, true
		}})
	}
	return facts
}

// Sensed says, for each rule's name, whether what the rule leaves behind can
// tell of the heart or the conversation, whose facts are given.
func Sensed(rules []Rule, facts []Fact) map[string]bool {
	sensed := map[string]bool{}
	for _, r := range rules {
		sensed[r.Name] = slices.ContainsFunc(facts, r.uses)
	}
	for _, r := range slices.Concat(bodyRules(), dialogueRules()) {
		sensed[r.Name], sensed[r.Name+BackOff] = true, true
	}
	return sensed
}

func (r Rule) uses(fact Fact) bool {
	return strings.Contains(fmt.Sprint(r.Message, r.ByMode), "{"+fact.Name+"}") ||
		slices.ContainsFunc(slices.Concat(r.cases()...), func(c Condition) bool { return c.Fact == fact.Name })
}
