package rhythm

import (
	"encoding/json"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzRules(f *testing.F) {
	f.Add(`{"name":"mine","when":["active_minutes >= 9e1"],"or_when":[["active_minutes!=nudges.cooldown_minutes"]],"message":"{mode}","by_mode":{"ship":"x"}}`)
	f.Add(`{"name":"mode_drift","priority":9,"off":true,"defeated_by":[]}`)
	amend := func(rule []byte) ([]Rule, []error) {
		return Amend([]json.RawMessage{rule}, []Fact{{Name: "active_minutes"}, {Name: "in_explore"}, {Name: "in_ship"}, {Name: "mode_minutes"}, {Name: "mode_interactions"}})
	}
	f.Fuzz(func(t *testing.T, written string) {
		if !json.Valid([]byte(written)) { // it is cut from a file that was read as JSON
			return
		}
		rules, refused := amend([]byte(written))
		if refused != nil {
			fuzztest.Clear(t, refused[0])
			return
		}
		own, _ := readRule([]byte(written))
		printed, err := json.Marshal(rules[index(rules, own.Name)])
		if err != nil {
			t.Fatal(err)
		}
		if rules, refused = amend(printed); refused != nil {
			t.Fatalf("%s does not read back: %v", printed, refused)
		}
		if again, _ := json.Marshal(rules[index(rules, own.Name)]); string(again) != string(printed) {
			t.Fatalf("%s reads back as %s", printed, again)
		}
	})
}
