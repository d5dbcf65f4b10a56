package rhythm

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var morning = time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC)

func begun(mode Mode) *State {
	s := &State{Mode: mode}
	s.Begin("01", morning)
	return s
}

func TestEveryTransition(t *testing.T) {
	// From the row's mode to each of Modes in turn.
	grid := map[Mode]string{Explore: "-nnhnn", Build: "m-mnnn", ThinkWith: "nm-hnn", Ship: "mnm-nn", CoolOff: "nmnh-n", Off: "nnnhn-"}
	frictions := map[byte]Friction{'n': None, 'm': Medium, 'h': High}
	for _, from := range Modes {
		for i, to := range Modes {
			if from == to {
				continue
			}
			s, want := begun(from), frictions[grid[from][i]]
			got := s.Request(to, "", morning, Defaults())
			if got.Friction != want || got.Switched == (want == High) || (got.Remark == "") != (want == None) {
				t.Errorf("%s to %s: got %+v, want %s friction", from, to, got, want)
			}
			if want == High {
				s.Request(to, "", morning, Defaults())
			}
			if s.Mode != to || s.Pending != "" || !slices.Equal(s.Session.Transitions, []Transition{{morning, from, to, want}}) {
				t.Errorf("%s to %s left %+v", from, to, s)
			}
		}
	}
}

func TestActiveTimeIsTheSumOfShortGaps(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	seconds := rapid.OneOf(rapid.IntRange(-7200, 14399), rapid.IntRange(1798, 1802), rapid.IntRange(0, 300))
	rapid.Check(t, func(t *rapid.T) {
		s, now := begun(Explore), morning
		var away, stint time.Duration
		inMode := map[Mode]time.Duration{}
		for _, n := range rapid.SliceOfN(seconds, 1, 60).Draw(t, "gaps") {
			gap := time.Duration(n) * time.Second
			now = now.Add(gap)
			if n >= 1800 {
				away += gap
			} else if n > 0 {
				inMode[s.Mode] += gap
				stint += gap
			}
			s.Touch(now, Defaults())
			if s.Request(rapid.SampledFrom(Modes).Draw(t, "mode"), "", now, Defaults()).Switched {
				stint = 0
			}
		}
		if fmt.Sprint(s.Session.InMode) != fmt.Sprint(inMode) || s.Session.Away() != away || s.Session.Stint.Active != stint {
			t.Fatalf("got %+v, want %v active, %v away and a stint of %v", s.Session, inMode, away, stint)
		}
	})
}

func TestBuiltInRulesAtTheirThresholds(t *testing.T) {
	for _, c := range []struct {
		facts Facts
		want  string
	}{
		{Facts{}, ""},
		{Facts{"active_minutes": 119.9, "minutes_since_check_in": 44.9, "mode_interactions": 99}, ""},
		{Facts{"active_minutes": 120, "minutes_since_check_in": 45}, "session_duration"},
		{Facts{"active_minutes": 120, "minutes_since_nudge": 14.9}, ""},
		{Facts{"active_minutes": 120, "minutes_since_nudge": 15}, "session_duration"},
		{Facts{"minutes_since_check_in": 45, "mode_interactions": 100}, "mode_duration"},
		{Facts{"in_explore": 1, "mode_minutes": 30, "mode_interactions": 50}, ""},
		{Facts{"in_explore": 1, "mode_minutes": 29, "mode_interactions": 51}, ""},
		{Facts{"in_explore": 1, "mode_minutes": 30, "mode_interactions": 51}, "mode_drift"},
		{Facts{"in_ship": 1, "mode_minutes": 59}, ""},
		{Facts{"in_ship": 1, "mode_minutes": 60, "mode_interactions": 100}, "mode_drift"},
		{Facts{"mode_interactions": 100}, "interaction_count"},
	} {
		got := ""
		if nudge, _ := Evaluate(Rules(), Explore, c.facts, Defaults()); nudge != nil {
			got = nudge.Rule
		}
		if got != c.want {
			t.Errorf("%v gave %q, want %q", c.facts, got, c.want)
		}
	}
}

func amended(t *testing.T, list string, facts []Fact) ([]Rule, []error) {
	t.Helper()
	var written []json.RawMessage
	if err := json.Unmarshal([]byte(list), &written); err != nil {
		t.Fatal(err)
	}
	return Amend(written, facts)
}

func TestANewFactNeedsOnlyRows(t *testing.T) {
	known := false
	facts := append(SessionFacts(), Fact{"strain", func(State, time.Time) (float64, bool) { return 0, known }})
	rules, refused := amended(t, `[
		{"name": "steady", "type": "suppress", "when": ["strain < 1"]},
		{"name": "mode_duration", "defeated_by": ["cooldown_suppression", "steady"]}]`, facts)
	if len(refused) > 0 {
		t.Fatal(refused)
	}
	for _, known = range []bool{false, true} {
		s := begun(Build)
		s.Session.Stint.Active = time.Hour
		nudge, trace := s.Govern(rules, facts, morning, Defaults())
		if (nudge == nil) != known || (trace[slices.IndexFunc(trace, func(e Evaluation) bool { return e.Rule == "mode_duration" })].DefeatedBy == "steady") != known {
			t.Errorf("with the fact known=%v, got %v and %+v", known, nudge, trace)
		}
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	const rule = `{"name": "x", "message": "m", `
	for list, want := range map[string]string{
		rule + `"when": ["mood > 1"]}`:                              `no fact "mood"`,
		rule + `"when": ["switches > lots"]}`:                       `"lots" is not a number`,
		rule + `"when": ["switches"]}`:                              "not a condition",
		rule + `"when": "switches > 1"}`:                            "when cannot be a JSON string",
		rule + `"when": []}`:                                        "no conditions",
		rule + `"run": "ls"}`:                                       `unknown field "run"`,
		rule + `"when": ["switches > 1"], "type": "alarm"}`:         `no type "alarm"`,
		rule + `"when": ["switches > 1"], "defeated_by": ["luck"]}`: `"luck" is not a rule`,
		rule + `"when": ["switches > 1"], "defeated_by": ["x"]}`:    "does not come before",
		`{"name": "x", "when": ["switches > 1"]}`:                   "no message",
		`{"name": "mode_drift", "when": ["mood > 1"]}`:              `no fact "mood"`,
	} {
		rules, refused := amended(t, "["+list+"]", SessionFacts())
		if len(refused) != 1 || !strings.Contains(refused[0].Error(), want) || fmt.Sprint(rules) != fmt.Sprint(Rules()) {
			t.Errorf("%s: got %v, want %q and the built-in rules", list, refused, want)
		}
	}
}
