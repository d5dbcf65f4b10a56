package rhythm

import (
	"fmt"
	"slices"
	"strings"
)

// Sensed says, for each rule's name, whether what the rule leaves behind can
// tell of the heart or the conversation, whose facts are given.
func Sensed(rules []Rule, facts []Fact) map[string]bool {
	sensed := map[string]bool{}
	for _, r := range rules {
		sensed[r.Name] = slices.ContainsFunc(facts, r.uses)
	}
	for _, r := range slices.Concat(bodyRules(), talkRules()) {
		sensed[r.Name], sensed[r.Name+BackOff] = true, true
	}
	return sensed
}

func (r Rule) uses(fact Fact) bool {
	return strings.Contains(fmt.Sprint(r.Message, r.ByMode), "{"+fact.Name+"}") ||
		slices.ContainsFunc(slices.Concat(r.cases()...), func(c Condition) bool { return c.Fact == fact.Name })
}
