package mind

import (
	"flag"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

var start = time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC)

func believed(t *testing.T, by Actor) Entry {
	t.Helper()
	draft := Draft{Value: new("up"), Alternatives: []string{"flat", "down"}}
	applied, err := Apply(nil, Change{Action: Hold, Kind: Belief, Key: "k", Draft: draft, Origin: Origin{Kind: by}}, Mark{Seq: 1, At: start})
	if err != nil {
		t.Fatal(err)
	}
	return applied.Revision().Entry
}

func TestOnlyAPersonChangesAPersonsEntry(t *testing.T) {
	for _, owner := range []Actor{Human, Import} {
		e := believed(t, owner)
		for _, action := range []Action{Hold, Keep, Snooze, Dismiss, Retire, Settle, Undo} {
			for actor, allowed := range map[Actor]bool{Human: true, Agent: false, Model: false} {
				change := Change{Action: action, Kind: Belief, Key: "k", Origin: Origin{Kind: actor}, Until: start.Add(day)}
				_, err := Apply(&e, change, Mark{Seq: 2, At: start})
				if (err == nil) != allowed || (!allowed && fault.CodeOf(err) != fault.CodeRefused) {
					t.Errorf("%s by %s on an entry of %s: %v", action, actor, owner, err)
				}
			}
		}
	}
}

func TestAChangeToAnOlderRevisionIsRefused(t *testing.T) {
	e := believed(t, Human)
	e.Revision = 2
	_, err := Apply(&e, Change{Action: Keep, Key: "k", Origin: Origin{Kind: Human}, Base: 1}, Mark{Seq: 3, At: start})
	if fault.CodeOf(err) != fault.CodeStale {
		t.Errorf("got %v", err)
	}
}

func TestKeysThatCannotBeTypedBackAreRefused(t *testing.T) {
	for _, key := range []string{"", " ", "a\nb", "a\u202eb", "a\xff", strings.Repeat("k", maxKeyBytes+1)} {
		if _, err := Apply(nil, Change{Action: Hold, Kind: Curiosity, Key: key, Draft: Draft{Value: new("why")}}, Mark{}); err == nil {
			t.Errorf("took the key %q", key)
		}
	}
}

func TestNoRunOfChangesBreaksALock(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	word := rapid.SampledFrom([]string{"", " ", "up", " UP", "flat", "Flat ", "down", "late", "early"})
	words := rapid.OneOf(rapid.Just[[]string](nil), rapid.SliceOfN(word, 0, 5))
	confidence := rapid.Ptr(rapid.SampledFrom([]float64{-1, 0, 0.5, 0.9, 1, 70}), true)
	actions := rapid.SampledFrom([]Action{Hold, Hold, Hold, Keep, Dismiss, Retire, Settle})
	accepted := 0
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]Kind{Belief, Knowledge, Decision}).Draw(t, "kind")
		var current *Entry
		for seq := range int64(40) {
			change := Change{Action: actions.Draw(t, "action"), Kind: kind, Key: "k", Origin: Origin{Kind: Human}, Draft: Draft{
				Value: rapid.Ptr(word, true).Draw(t, "value"), Next: rapid.Ptr(word, true).Draw(t, "next"),
				Alternatives: words.Draw(t, "alternatives"), ReviseIf: words.Draw(t, "triggers"), Confidence: confidence.Draw(t, "confidence"),
			}}
			applied, err := Apply(current, change, Mark{Seq: seq + 1, At: start})
			if err != nil {
				continue
			}
			accepted++
			e := applied.Revision().Entry
			checkLocks(t, e)
			if current != nil && (e.Revision != current.Revision+1 || (change.Action != Hold && !reflect.DeepEqual(e.Content, current.Content))) {
				t.Fatalf("%s turned %+v into %+v", change.Action, *current, e)
			}
			current = &e
		}
	})
	if accepted < 100 {
		t.Errorf("only %d changes were accepted, too few to show anything", accepted)
	}
}

func checkLocks(t *rapid.T, e Entry) {
	seen := map[string]bool{"": true}
	for _, s := range append([]string{e.Value}, e.Alternatives...) {
		if s = strings.ToLower(strings.TrimSpace(s)); seen[s] {
			t.Fatalf("blank or repeated text in %+v", e.Content)
		}
		seen[s] = true
	}
	if len(e.Alternatives) < 2 || e.Confidence < 0 || e.Confidence > 1 || (e.Kind == Decision && (e.Next == "" || len(e.ReviseIf) == 0)) {
		t.Fatalf("a lock is broken in %+v", e.Content)
	}
}
