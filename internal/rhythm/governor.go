package rhythm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Nudge is a suggestion to the person, and the rule that made it.
type Nudge struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// Given records that a nudge was given.
type Given struct {
	At      time.Time `json:"at"`
	Rule    string    `json:"rule"`
	Because string    `json:"because,omitempty"`
}

// An Evaluation is one rule's line in a trace.
type Evaluation struct {
	Rule       string `json:"rule"`
	Fired      bool   `json:"fired"`
	Defeated   bool   `json:"defeated"`
	DefeatedBy string `json:"defeated_by,omitempty"`
	Message    string `json:"message,omitempty"`
	Because    string `json:"because,omitempty"`
}

// Evaluate tries every rule, in the order given. A rule that fires stands
// unless one of its defeaters stands, or an earlier rule has already spoken.
func Evaluate(rules []Rule, mode Mode, facts Facts, settings Settings) (nudge *Nudge, trace []Evaluation) {
	var standing []string
	for _, rule := range rules {
		e := Evaluation{Rule: rule.Name}
		if e.Fired, e.Because = rule.test(facts, settings); e.Fired {
			speaks := rule.Type != TypeSuppress
			if speaks {
				e.Message = rule.say(mode, facts)
			}
			switch by := slices.IndexFunc(standing, func(name string) bool { return slices.Contains(rule.DefeatedBy, name) }); {
			case by >= 0:
				e.Defeated, e.DefeatedBy = true, standing[by]
			case speaks && nudge != nil:
				e.Defeated, e.DefeatedBy = true, nudge.Rule
			case speaks:
				nudge = &Nudge{rule.Name, e.Message}
			}
			if !e.Defeated {
				standing = append(standing, rule.Name)
			}
		}
		trace = append(trace, e)
	}
	return nudge, trace
}

// Govern evaluates the rules, and records the nudge that is due as given.
func (s *State) Govern(rules []Rule, providers []Fact, now time.Time, settings Settings) (*Nudge, []Evaluation) {
	facts := Gather(providers, *s, now)
	rules = inForce(rules, facts, settings)
	nudge, trace := Evaluate(rules, s.Mode, facts, settings)
	if nudge != nil {
		i := index(rules, nudge.Rule)
		s.LastNudge = Given{now, nudge.Rule, trace[i].Because}
		s.Session.Nudges = append(s.Session.Nudges, Given{At: now, Rule: nudge.Rule})
		if rules[i].CheckIn {
			s.Session.Stint.CheckedIn = s.Session.Stint.Active
		}
	}
	return nudge, trace
}

// inForce leaves out the built-in rules of the layers that are off. They could not fire, and would bury the rest.
func inForce(rules []Rule, facts Facts, settings Settings) []Rule {
	var off []Rule
	if _, listening := facts["rmssd_percent"]; !listening {
		off = append(off, bodyRules()...)
	}
	if !settings.On(DialogueEnabled) {
		off = append(off, dialogueRules()...)
	}
	if !settings.On(HistoryEnabled) {
		off = append(off, pastRules()...)
	}
	return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool {
		name, backsOff := strings.CutSuffix(r.Name, BackOff)
		dormant := index(off, name) >= 0 || backsOff && !settings.On(HistoryEnabled)
		fired, _ := r.test(facts, settings) // a person may have given it other conditions
		return dormant && !fired
	})
}

func (r Rule) cases() [][]Condition { return append([][]Condition{r.When}, r.OrWhen...) }

// test gives the conditions that held, or else the first that failed in each case.
func (r Rule) test(facts Facts, settings Settings) (fired bool, because string) {
	if r.Off {
		return false, "it is turned off"
	}
	var failed []string
	for _, conditions := range r.cases() {
		var held []string
		for _, c := range conditions {
			holds, why := c.test(facts, settings)
			if !holds {
				failed = append(failed, why)
				break
			}
			held = append(held, why)
		}
		if len(held) == len(conditions) {
			return true, strings.Join(held, ", ")
		}
	}
	return false, strings.Join(slices.Compact(failed), "; ")
}

func (r Rule) say(mode Mode, facts Facts) string {
	blanks := []string{"{mode}", string(mode)}
	if mode == Off {
		blanks[1] = "work"
	}
	for name, value := range facts {
		blanks = append(blanks, "{"+name+"}", strconv.Itoa(int(value)))
	}
	return strings.NewReplacer(blanks...).Replace(cmp.Or(r.ByMode[mode], r.Message))
}
