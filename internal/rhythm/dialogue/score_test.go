package dialogue_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

var kinds = []string{"intent_drift", "circling", "narrowing", "bare_approvals"}

type script struct {
	Mode, Intent, Expect string
	Turns                []struct{ Person, Agent string }
}

// play returns the conversation rules that fired at any point, defeated or not.
func (s script) play(t *testing.T) map[string]string {
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	now := time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC)
	v, err := vibe.Open(vibe.Options{Dir: filepath.Join(t.TempDir(), "vibe"), Now: func() time.Time { return now }})
	must(v, err)
	must(v.Configure("conversation.enabled", "true"))
	for range 2 { // ship takes a second request
		must(v.SetMode(s.Mode, s.Intent))
	}
	fired := map[string]string{}
	for _, turn := range s.Turns {
		now = now.Add(time.Minute)
		status, err := v.Prompted()
		must(status, err)
		must(nil, v.Asked("one", turn.Person, status.Intent))
		must(nil, v.Answered("one", turn.Agent))
		check, err := v.Check()
		must(check, err)
		for _, e := range check.Why.Trace {
			if e.Fired && slices.Contains(kinds, e.Rule) {
				fired[e.Rule] = e.Because
			}
		}
	}
	return fired
}

func TestScriptedConversations(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.jsonl")
	if len(files) == 0 {
		t.Fatal("there are no conversations")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { score(t, file) })
	}
}

func score(t *testing.T, file string) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	total, hits, alarms, crossed := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	number, alarmed := 0, 0
	for line := range bytes.Lines(bytes.TrimSpace(data)) {
		number++
		var s script
		if err := json.Unmarshal(line, &s); err != nil || s.Expect != "none" && !slices.Contains(kinds, s.Expect) {
			t.Fatalf("line %d is not a labelled conversation: %v", number, err)
		}
		total[s.Expect]++
		fired := s.play(t)
		for rule := range fired {
			switch s.Expect {
			case rule:
				hits[rule]++
			case "none":
				alarms[rule]++
			default:
				crossed[rule]++
			}
		}
		if s.Expect == "none" && len(fired) > 0 {
			alarmed++
			t.Logf("line %d: false alarm: %v", number, fired)
		} else if s.Expect != "none" && fired[s.Expect] == "" {
			t.Logf("line %d: missed %s", number, s.Expect)
		}
	}
	dev := filepath.Base(file) == "dev.jsonl"
	for _, kind := range kinds {
		t.Logf("%s: %d hits of %d; %d false alarms in %d; fired in %d of another kind", kind, hits[kind], total[kind], alarms[kind], total["none"], crossed[kind])
		if dev && (hits[kind] == 0 || 3*hits[kind] < 2*total[kind] || alarms[kind] > 0) {
			t.Errorf("%s: want two in three noticed, and no false alarm", kind)
		}
	}
	t.Logf("%d of %d ordinary conversations raised anything", alarmed, total["none"])
}
