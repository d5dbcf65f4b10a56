package app

import (
	"slices"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func TestPreviewFindsWhatHoldingWouldAndStoresNothing(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, map[string]string{"text": "From 1 Feb your fee rises to 2.9%.", "author": "billing@paybridge.example"},
		map[string]string{"text": "The fee stays at 1.9% for charities."})
	before := must(a.Version(t.Context()))(t)
	p := must(a.Preview(t.Context(), Holding{Kind: mind.Decision, Base: mind.OnlyNew, Draft: mind.Draft{
		Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%", "fee >"}}, ReviseIf: []string{"support gets worse"},
	}}))(t)
	if p.Trips != 1 || p.Tripped[0].Author != "billing@paybridge.example" || len(p.Problems) != 1 || !slices.Equal(p.NeedsJudgement, []string{"support gets worse"}) {
		t.Fatalf("got %+v", p)
	}
	if must(a.Version(t.Context()))(t) != before {
		t.Error("the preview changed the Mind")
	}
	believe(t, a, "fee", "It is cheap", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%"}}})
	if held := must(a.Why(t.Context(), "fee"))(t).Evidence[0]; held.Quote != p.Tripped[0].Quote {
		t.Errorf("holding found %q, and the preview %q", held.Quote, p.Tripped[0].Quote)
	}
}

func TestReadableKeysAndOnlyNew(t *testing.T) {
	a := openMind(t)
	for _, c := range [][2]string{
		{"The fee stays low", "fee-stays-low"}, {"Our fee stays low", "fee-stays-low-2"}, {"the fee stays low", "fee-stays-low"},
		{"The fee is not low", "fee-not-low"}, {"?!", "assumption"}, {"Größe zählt", "größe-zählt"},
	} {
		if got := must(a.Hold(t.Context(), Holding{Kind: mind.Assumption, Draft: mind.Draft{Value: &c[0]}}))(t).Key; got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
	_, err := a.Hold(t.Context(), Holding{Kind: mind.Belief, Key: "fee-stays-low", Base: mind.OnlyNew, Draft: mind.Draft{Value: new("Other")}})
	if fault.CodeOf(err) != fault.CodeStale {
		t.Errorf("a taken key gave %v", err)
	}
}

func TestPreviewTripsOnAMissedDeadline(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, map[string]string{"text": "Here it is.", "author": "ana@example.org", "time": "2026-12-15T09:00:00Z"})
	for party, trips := range map[string]int{"ana@example.org": 0, "bo@example.org": 1} {
		draft := mind.Draft{Expects: []mind.Expectation{{Party: party, By: testNow.AddDate(0, 0, -1)}}}
		if p := must(a.Preview(t.Context(), Holding{Kind: mind.Belief, Draft: draft}))(t); p.Trips != trips {
			t.Errorf("%s: got %+v", party, p)
		}
	}
}
