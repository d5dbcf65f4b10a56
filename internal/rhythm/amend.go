package rhythm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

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
