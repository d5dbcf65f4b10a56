package mcpserver

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const (
	confirmation = "confirm"
	// A person cannot be expected to read more than this in a dialog.
	longestQuestion = 2000
)

type proposed struct {
	Action string `json:"action"`
	line
	Proposal summary `json:"proposal"`
	Note     string  `json:"note"`
}

// propose records a change to a person's entry as a proposal, and asks them if
// the client can. The SDK then repeats the call with their answer.
func (c call) propose(ctx context.Context, h app.Holding) (any, error) {
	ev, err := c.app.Propose(ctx, h)
	if err != nil {
		return nil, err
	}
	why, err := c.app.Why(ctx, ev.Key)
	if err != nil {
		return nil, err
	}
	question := display.Line(fmt.Sprintf("The agent wants to change your %s %q, which now says %q. The change: %s.",
		why.Kind, why.Key, display.Short(why.Value, lineLength), ev.Proposal.Summary))
	// An answer counts only for the very question that was shown.
	state := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, why.Revision, question)))
	params := c.request.Params
	if params.RequestState == "" && c.canAsk() && len(question) <= longestQuestion {
		return &mcp.CallToolResult{RequestState: state, InputRequests: mcp.InputRequestMap{confirmation: yesOrNo(question)}}, nil
	}
	answer, _ := params.InputResponses[confirmation].(*mcp.ElicitResult)
	if c.app.Caller().IsOperator() && params.RequestState == state && answer != nil && answer.Action == "accept" && answer.Content[confirmation] == true {
		return c.accept(ctx, ev)
	}
	return proposed{
		Action: "proposed", line: lineOf(why.Entry), Proposal: summary{display.Short(ev.Proposal.Summary, passageLength)},
		Note: fmt.Sprintf("This is the person's entry, and it is unchanged. Tell them that they can answer with `%s` or `%s`. Do not run either yourself.",
			display.Command("accept", ev.Key, ev.Proposal.ID), display.Command("dismiss", ev.Key)),
	}, nil
}

func (c call) accept(ctx context.Context, ev mind.Evidence) (any, error) {
	changed, err := c.app.Confirmed().Accept(ctx, ev.Key, ev.Proposal.ID, app.Seeing()) // they saw only the proposal
	if err != nil {
		return nil, err
	}
	// What the person's view returns is not veiled, so the agent reads the entry anew.
	why, err := c.app.Why(ctx, ev.Key)
	return held{Action: changed.Action, line: lineOf(why.Entry), Tripwires: shortened(why.Tripwires)}, err
}

// canAsk is false for a token's holder, who is no more than an agent here, whatever their client says.
func (c call) canAsk() bool {
	offers := c.request.ClientCapabilities()
	return c.app.Caller().IsOperator() && offers != nil && offers.Elicitation != nil && (offers.Elicitation.Form != nil || offers.Elicitation.URL == nil)
}

// yesOrNo has a field to set, so that a client which accepts empty forms by itself confirms nothing.
func yesOrNo(question string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: question, RequestedSchema: &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{confirmation: {Type: "boolean", Title: "Make this change"}},
	}}
}
