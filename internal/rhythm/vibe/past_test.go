package vibe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// sitting works from an hour on one of December's days, checks every five
// minutes, and takes a break. It returns the minute of each rule's first nudge.
func (d *testUser) sitting(day, hour, minutes int, modes ...string) map[string]int {
	d.now = time.Date(2026, 12, day, hour, 0, 0, 0, time.FixedZone("", -8*3600))
	heard := map[string]int{}
	for minute := 0; ; minute += 5 {
		if minute/5 < len(modes) {
			must(d.SetMode(modes[minute/5], ""))
		}
		if nudge := must(d.Check()).Nudge; nudge != nil && heard[nudge.Rule] == 0 {
			heard[nudge.Rule] = minute
		}
		if minute >= minutes {
			must(d.Break(""))
			return heard
		}
		d.wait(5)
	}
}

func learningUser(t *testing.T) *testUser {
	d := newTestUser(t)
	must(d.Configure(rhythm.HistoryEnabled, "true"))
	return d
}

func TestFourWeeksOfHistory(t *testing.T) {
	d := learningUser(t)
	var checkIns []int
	for day := 1; day <= 28; day++ {
		var heard map[string]int
		switch day % 7 {
		case 5, 6:
			continue
		case 3:
			heard = d.sitting(day, 9, 115, "think-with", "build")
		default:
			heard = d.sitting(day, 9, 65+day%3*5, "explore", "build")
		}
		if heard["mode_duration"] > 0 {
			checkIns = append(checkIns, day)
		}
		if long := heard["past_usual_length"] > 0; long != (day == 17 || day == 24) {
			t.Errorf("on day %d, heard %v", day, heard)
		}
		if _, ahead := heard["long_session_ahead"]; ahead != (day == 24) {
			t.Errorf("on day %d, heard %v", day, heard)
		}
	}
	// Ignored five times, the check-in is then tried once a week.
	if want := []int{1, 2, 3, 4, 7, 14, 21, 28}; !slices.Equal(checkIns, want) {
		t.Errorf("check-ins came on days %v, want %v", checkIns, want)
	}
	h := must(d.Report()).Learned
	if h.UsualMinutes != 70 || !slices.Equal(h.UsualHours, []int{9, 10}) || len(h.Resting) != 1 || h.Resting[0].Rule != "mode_duration" ||
		!slices.Equal(h.Sequences, []rhythm.Sequence{
			{From: rhythm.ThinkWith, To: rhythm.Build, Sessions: 4, Long: 4},
		}) {
		t.Errorf("learned %+v", h)
	}
	if heard := d.sitting(28, 23, 40); len(heard) != 1 || heard["late_night"] != 10 {
		t.Errorf("late at night, heard %v", heard)
	}
	if heard := d.sitting(29, 16, 40); len(heard) != 1 || heard["unusual_hour"] != 10 {
		t.Errorf("in the afternoon, heard %v", heard)
	}
	d.wait(17 * 60)
	d.work(45)
	if e := traced(must(d.Check()), "mode_duration"); e.DefeatedBy != "mode_duration_ignored" {
		t.Errorf("got %+v", e)
	}
	kept := must(json.Marshal(must(d.Report())))
	if err := os.WriteFile(d.path(pastFile), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if remade := must(json.Marshal(must(d.Report()))); string(remade) != string(kept) {
		t.Errorf("from the records got %s, want %s", remade, kept)
	}
}

func TestANudgeThatIsHeededDoesNotRest(t *testing.T) {
	d := learningUser(t)
	for day := 1; day <= 10; day++ {
		minutes := 70
		if day%5 == 0 {
			minutes = 50
		}
		if heard := d.sitting(day, 9, minutes); heard["mode_duration"] != 45 {
			t.Fatalf("on day %d, heard %v", day, heard)
		}
	}
}

func TestLateNightIsOptInAndFollowsItsSettings(t *testing.T) {
	d := newTestUser(t)
	if heard := d.sitting(1, 23, 130); heard["late_night"] != 0 || heard["session_duration"] != 120 || must(d.Report()).Learned != nil {
		t.Errorf("with history off, heard %v", heard)
	}
	must(d.Configure(rhythm.HistoryEnabled, "true"))
	must(d.Configure("temporal.late_night_start", "1"))
	for day, c := range []struct{ hour, want int }{{23, 0}, {5, 10}, {6, 0}} {
		if heard := d.sitting(3+2*day, c.hour, 20); heard["late_night"] != c.want {
			t.Errorf("at %d:00, heard %v", c.hour, heard)
		}
	}
	if _, err := d.Configure("temporal.late_night_end", "25"); err == nil {
		t.Error("25 was taken for an hour")
	}
}

func TestBuiltInRulesLoadAndYieldToTheCooldown(t *testing.T) {
	printed := must(json.Marshal(rhythm.Rules()))
	var written []json.RawMessage
	if err := json.Unmarshal(printed, &written); err != nil {
		t.Fatal(err)
	}
	loaded, refused := rhythm.Amend(written, newTestUser(t).facts())
	if again := must(json.Marshal(loaded)); len(refused) > 0 || string(again) != string(printed) {
		t.Errorf("got %s, %v", again, refused)
	}
	for _, rule := range loaded {
		if rule.Type != rhythm.TypeSuppress && !slices.Contains(rule.DefeatedBy, "cooldown_suppression") {
			t.Errorf("%s ignores the cooldown", rule.Name)
		}
	}
}

func TestEraseClearsWhatSensedRulesLeft(t *testing.T) {
	d := learningUser(t)
	fact := slices.Concat(d.bodyFacts(), d.dialogueFacts())[0].Name
	config := `{"export.auto_export": true, "rules": [{"name": "my_sensor", "when": ["active_minutes == 5"], "message": "Sensor reads {` + fact + `}"}]}`
	if err := os.WriteFile(d.path(configFile), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	d.sitting(8, 9, 50)
	d.sitting(9, 9, 5)
	holding := func(words ...string) (n int) {
		for _, path := range slices.Concat(must(filepath.Glob(d.path("*.json*"))), must(filepath.Glob(d.path("sessions/*")))) {
			text := string(must(os.ReadFile(path)))
			if path != d.path(configFile) && slices.ContainsFunc(words, func(w string) bool { return strings.Contains(text, w) }) {
				n++
			}
		}
		return n
	}
	if n := holding("my_sensor"); n != 6 {
		t.Fatalf("%d files name the rule; want the state, trace, records, summary and two exports", n)
	}
	must(d.Erase(false))
	if n := holding("my_sensor", "Sensor reads", "steady_pulse", fact); n != 0 {
		t.Errorf("%d files still tell of it", n)
	}
	if r := must(d.Report()); r.ActiveMinutes != 55 || r.Nudges["mode_duration"] != 1 || len(r.Warnings) > 0 || holding("minutes at work") != 1 {
		t.Errorf("the rest was not kept: %+v", r)
	}
	must(d.Erase(true))
	if r := must(d.Report()); r.Sessions != 0 || r.Learned.Sessions != 0 || holding("2026") != 0 {
		t.Errorf("history is left: %+v", r)
	}
}

func BenchmarkCheckWithHistory(b *testing.B) {
	d := &testUser{}
	d.Vibe = must(Open(Options{Dir: b.TempDir(), Now: func() time.Time { return d.now }}))
	must(d.Configure(rhythm.HistoryEnabled, "true"))
	for day := range 40 {
		d.sitting(day, 9, 15)
	}
	for b.Loop() {
		must(d.Check())
	}
}
