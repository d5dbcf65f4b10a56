package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/harvest"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

type common struct {
	RestsOn []string `json:"rests_on,omitempty" jsonschema:"Keys of entries it depends on"`
	Project *bool    `json:"project,omitempty" jsonschema:"False if not just this repository's"`
	Reason  string   `json:"reason,omitempty"`
}

type claim struct {
	Key          string   `json:"key,omitempty" jsonschema:"A known key revises, keeping other fields"`
	Value        *string  `json:"value,omitempty"`
	Alternatives []string `json:"alternatives,omitempty"`
	Confidence   *float64 `json:"confidence,omitempty" jsonschema:"0 to 1"`
	Framing      *string  `json:"framing,omitempty"`
	ReviseIf     []string `json:"revise_if,omitempty" jsonschema:"What would change it"`
	tripwire.Rules
	From     []string      `json:"from,omitempty" jsonschema:"Senders for if_mentions, if_number"`
	Expects  []expectation `json:"expects,omitempty" jsonschema:"Mail due by a date"`
	Cues     []string      `json:"cues,omitempty"`
	Cites    []string      `json:"cites,omitempty"`
	ReviewBy *string       `json:"review_by,omitempty"`
	Path     string        `json:"path,omitempty" jsonschema:"With quote: the file that states it"`
	Quote    string        `json:"quote,omitempty"`
	common
}

type expectation struct {
	Party string `json:"party"`
	By    string `json:"by"`
}

type believeArgs struct {
	claim
	Kind string `json:"kind,omitempty" jsonschema:"belief (default), knowledge or assumption"`
}

type decideArgs struct {
	claim
	Rejected []string `json:"rejected,omitempty" jsonschema:"Same as alternatives"`
	Next     *string  `json:"next,omitempty" jsonschema:"The step after this one"`
}

type noteArgs struct {
	Kind     string   `json:"kind" jsonschema:"question, interest (an anomaly), curiosity, opportunity or idea"`
	Value    *string  `json:"value"`
	Key      string   `json:"key,omitempty"`
	RoutedTo *string  `json:"routed_to,omitempty" jsonschema:"Question: firehose (default), hands or human"`
	Enables  *string  `json:"enables,omitempty" jsonschema:"Needed by an opportunity"`
	Connects []string `json:"connects,omitempty" jsonschema:"An idea needs 2 or more"`
	common
}

func (m *mindTools) addHolding() {
	addTool(m, "mind_believe", adds(false), "Record or revise what the work relies on. A belief needs a value and 2 or more alternatives (other readings); an assumption only a value. "+
		"The if_ tripwires put it in doubt when they fire. A change to the person's entry is only proposed.", call.believe)
	addTool(m, "mind_decide", adds(false), "Record or revise a decision. A new one needs value (the choice), 2 or more alternatives "+
		"(rejected options), revise_if or a tripwire, and next.", call.decide)
	addTool(m, "mind_answer", adds(false), "Keep (it still holds) or retire an entry that an agent made.", call.answer)
	addTool(m, "mind_note", adds(false), "Note something that is not yet a belief.", call.note)
	if m.Folder != "" && m.Remote == nil { // a server has none of the project's files
		addTool(m, "mind_harvest", reads(), "What a project's document states that is not held yet.", call.harvest)
	}
}

type answerArgs struct {
	Key    string      `json:"key"`
	Action mind.Action `json:"action" jsonschema:"keep or retire"`
	Reason string      `json:"reason,omitempty"`
}

func (c call) answer(ctx context.Context, in answerArgs) (any, error) {
	changed, err := c.app.RespondOwn(ctx, in.Action, in.Key, in.Reason)
	return held{
		Action: changed.Action, line: lineOf(changed.Entry), Flagged: shortened(changed.Flagged),
		Answered: shortened(each(changed.Answered, func(r mind.Reason) string { return r.Why })),
	}, err
}

type harvestArgs struct {
	Path string `json:"path"`
}

func (c call) harvest(ctx context.Context, in harvestArgs) (any, error) {
	path, err := c.app.ProjectFile(c.Folder, in.Path)
	if err != nil {
		return nil, err
	}
	found, err := c.app.Harvest(ctx, app.Harvesting{Paths: []string{path}})
	if err == nil && len(found.Errors) > 0 {
		err = errors.New(found.Errors[0])
	}
	var reply struct {
		Proposals  []harvest.Proposal `json:"untrusted"`
		More       int                `json:"more,omitempty"`
		NotCurrent []app.NotCurrent   `json:"not_current,omitempty"`
		notice
	}
	reply.Proposals, reply.More = fit(each(found.Proposals, func(p app.Proposal) harvest.Proposal {
		p.Quote, p.Place = display.Short(p.Quote, passageLength), mind.Place{Path: in.Path, Line: p.Line}
		return p.Proposal
	}), 2*listBudget)
	reply.NotCurrent = first(mostKeys, found.NotCurrent)
	reply.distrust()
	return reply, err
}

func (c call) believe(ctx context.Context, in believeArgs) (any, error) {
	kind := mind.Belief
	if in.Kind != "" {
		if kind, _ = mind.ParseKind(in.Kind); !kind.Conditional() && kind != mind.Assumption {
			return nil, fault.Invalid("kind is not belief, knowledge or assumption", "use one of those, or else mind_decide or mind_note")
		}
	} else if held, err := c.app.Find(ctx, in.Key); err == nil && (held.Key == in.Key || in.Value == nil) && held.Kind != mind.Decision && held.Kind.Claims() {
		kind = held.Kind // a revision keeps what it does not give
	}
	return c.holdClaim(ctx, kind, in.claim, nil)
}

func (c call) decide(ctx context.Context, in decideArgs) (any, error) {
	if in.Rejected != nil {
		in.Alternatives = slices.Concat(in.Alternatives, in.Rejected)
	}
	return c.holdClaim(ctx, mind.Decision, in.claim, in.Next)
}

func (c call) note(ctx context.Context, in noteArgs) (any, error) {
	kind, err := mind.ParseKind(in.Kind)
	if err != nil || kind.Claims() {
		return nil, fault.Invalid("kind is not a kind of note",
			"use question, interest, curiosity, opportunity or idea, or else mind_believe or mind_decide")
	}
	return c.hold(ctx, kind, in.Key, in.common, mind.Draft{Value: in.Value, RoutedTo: in.RoutedTo, Enables: in.Enables, Connects: in.Connects})
}

func (c call) holdClaim(ctx context.Context, kind mind.Kind, in claim, next *string) (_ any, err error) {
	d := mind.Draft{
		Value: in.Value, Alternatives: in.Alternatives, Confidence: in.Confidence, Framing: in.Framing, ReviseIf: in.ReviseIf,
		Next: next, Cites: in.Cites, Cues: in.Cues, From: in.From, Rules: in.Rules,
	}
	if in.ReviewBy != nil {
		if d.ReviewBy, err = mind.ParseReviewBy(*in.ReviewBy, c.app.Now()); err != nil {
			return nil, fmt.Errorf("review_by: %w", err)
		}
	}
	if in.Path+in.Quote != "" {
		if d.WrittenIn, err = c.app.PlaceOf(c.Folder, in.Path, in.Quote); err != nil {
			return nil, err
		}
	}
	if in.Expects != nil {
		d.Expects = make([]mind.Expectation, len(in.Expects))
	}
	for i, expected := range in.Expects {
		d.Expects[i].Party = expected.Party
		if d.Expects[i].By, err = when.End(expected.By, c.app.Now(), when.Future); err != nil {
			return nil, fmt.Errorf("expects: %w", err)
		}
	}
	return c.hold(ctx, kind, in.Key, in.common, d)
}

type held struct {
	Action mind.Action `json:"action"`
	line
	Tripwires      []string  `json:"tripwires,omitempty"`
	NeedsJudgement []string  `json:"needs_judgement,omitempty"`
	Flagged        []string  `json:"flagged,omitempty"`
	Warnings       []string  `json:"warnings,omitempty"`
	Evidence       []finding `json:"evidence,omitempty"`
	Answered       []string  `json:"answered,omitempty"`
	More           int       `json:"more_evidence,omitempty"`
	notice
}

const evidenceWithChange = 3

func (c call) hold(ctx context.Context, kind mind.Kind, key string, in common, d mind.Draft) (any, error) {
	d.RestsOn = in.RestsOn
	h, err := c.app.Place(ctx, app.Holding{Kind: kind, Key: key, Draft: d, Reason: in.Reason}, c.Folder, in.Project)
	if err != nil {
		return nil, err
	}
	changed, err := c.app.Hold(ctx, h)
	if errors.Is(err, app.ErrNeedsPerson) {
		return c.propose(ctx, h)
	}
	if err != nil {
		return nil, err
	}
	reply := held{
		Action: changed.Action, line: lineOf(changed.Entry), Tripwires: shortened(changed.Tripwires),
		NeedsJudgement: shortened(changed.NeedsJudgement), Flagged: shortened(changed.Flagged), Warnings: shortened(changed.Warnings),
	}
	reply.Evidence = first(evidenceWithChange, each(changed.Evidence, reply.tell))
	reply.Answered = shortened(each(changed.Answered, func(r mind.Reason) string { return r.Why }))
	reply.More = len(changed.Evidence) - len(reply.Evidence)
	if len(changed.Evidence) > 0 && changed.Evidence[0].Label.Doubts() {
		reply.Alert = mind.AlertKind(changed.Evidence[0].Label)
	}
	return reply, nil
}
