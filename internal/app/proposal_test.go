package app

import (
	"errors"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func TestAnAgentsChangeWaitsForThePerson(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	agent := asAgent(a)
	believe(t, a, "runway", "14 months", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"layoffs"}}})
	change := Holding{Kind: mind.Belief, Key: "runway", Reason: "burn rose", Draft: mind.Draft{Value: new("11 months"), Rules: tripwire.Rules{IfMentions: []string{}}}}
	if _, err := agent.Hold(ctx, change); !errors.Is(err, ErrNeedsPerson) {
		t.Fatalf("got %v", err)
	}
	must(agent.Propose(ctx, change))(t)
	if _, err := agent.Accept(ctx, "runway", "", nil); err == nil {
		t.Error("the agent accepted its own proposal")
	}
	why := must(a.Why(ctx, "runway"))(t)
	if why.Value != "14 months" || why.OpenAlert.Why != `challenged by an agent, which proposes "11 months"; no if mentions` {
		t.Errorf("%q, %q", why.Value, why.OpenAlert.Why)
	}

	if e := must(a.Accept(ctx, "runway", "", nil))(t); e.Value != "11 months" || e.Origin.Kind != mind.Human || len(e.Tripwires) != 0 {
		t.Errorf("accepted: %+v", e)
	}
	must(a.Undo(ctx))(t)
	must(a.Respond(ctx, Response{Action: mind.Dismiss, Key: "runway"}))(t)
	if _, err := agent.Propose(ctx, change); err == nil || len(must(a.Alerts(ctx))(t)) != 0 {
		t.Error("a dismissed proposal came back")
	}
}

func TestAProposalMustPassTheLocksAndBeNamedAmongSeveral(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	believe(t, a, "runway", "14 months", mind.Draft{})
	propose := func(d mind.Draft) (mind.Evidence, error) {
		return asAgent(a).Propose(ctx, Holding{Kind: mind.Belief, Key: "runway", Draft: d})
	}
	for _, d := range []mind.Draft{{}, {Alternatives: []string{"one"}}, {Confidence: new(7.0)}, {RestsOn: []string{"runway"}}} {
		if _, err := propose(d); err == nil {
			t.Errorf("%+v was proposed", d)
		}
	}
	first := must(propose(mind.Draft{Confidence: new(0.2)}))(t)
	must(propose(mind.Draft{Confidence: new(0.3)}))(t)
	if _, err := a.Accept(ctx, "runway", "", nil); err == nil || !strings.Contains(err.Error(), "2 open proposals") {
		t.Errorf("got %v", err)
	}
	if e := must(a.Accept(ctx, "runway", first.Proposal.ID, nil))(t); *e.Confidence != 0.2 {
		t.Errorf("the confidence is %v", *e.Confidence)
	}
}
