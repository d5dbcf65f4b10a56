package mind

import (
	"fmt"
	"testing"
	"time"
)

func TestEveryLinkOfAChainIsFlaggedAndNamesOnlyTheNearest(t *testing.T) {
	now := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	chain := make([]Entry, 5000)
	for i := range chain {
		chain[i] = Entry{Key: fmt.Sprint(i), Kind: Belief, Status: Open, Born: Mark{Seq: int64(i + 1)}, ReviewedAt: now}
		chain[i].RestsOn = []string{fmt.Sprint(i - 1)}
	}
	chain[0].RestsOn = []string{"4999"} // as an import could bring
	alerts := NewState(now, chain, []Evidence{{Key: "0", Seq: 9000, Label: Tripped, Rule: "r", Item: 1}}, nil).Alerts()
	if len(alerts) != len(chain) {
		t.Fatalf("%d alerts", len(alerts))
	}
	for _, alert := range alerts[1:] {
		if alert.Cause != "0" || len(alert.Resting) != RestingShown || !alert.MoreResting {
			t.Fatalf("%+v", alert)
		}
	}
}

func TestOnlyAPersonsSupportRestartsAPersonsClock(t *testing.T) {
	made := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		owner, judge Actor
		restarts     bool
	}{{Human, Human, true}, {Human, Agent, false}, {Human, Model, false}, {Import, Agent, false}, {Agent, Agent, true}} {
		e := Entry{Key: "k", Kind: Belief, Status: Open, Origin: Origin{Kind: c.owner}, ReviewedAt: made}
		support := Evidence{Key: "k", Seq: 2, Label: Supported, Judge: Origin{Kind: c.judge}, FoundAt: made.Add(day)}
		if got := NewState(made, []Entry{e}, []Evidence{support}, nil).Confirmed(e).After(made); got != c.restarts {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
