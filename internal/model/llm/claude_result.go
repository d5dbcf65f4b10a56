package llm

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A result is what Claude Code prints at the end of a call.
type result struct {
	Type, Subtype  string
	IsError        bool            `json:"is_error"`
	Text           *string         `json:"result"`
	Structured     json.RawMessage `json:"structured_output"`
	Errors         []any
	StopReason     string  `json:"stop_reason"`
	TerminalReason string  `json:"terminal_reason"`
	APIError       any     `json:"api_error"`
	Status         int     `json:"api_error_status"`
	Cost           float64 `json:"total_cost_usd"`
	Usage          messageUsage
	Models         map[string]any `json:"modelUsage"`
}

// resultIn finds the result, which is the last of a list when the person's settings are verbose.
func resultIn(stdout []byte) (r result, ok bool) {
	var all []json.RawMessage
	if json.Unmarshal(stdout, &all) == nil && len(all) > 0 {
		stdout = all[len(all)-1]
	}
	if json.Unmarshal(stdout, &r) != nil {
		return result{}, false
	}
	return r, r.Type == "result" || r.Text != nil || r.Structured != nil
}

func (c claude) read(ran outcome) (Reply, error) {
	r, found := resultIn(ran.stdout)
	reply := Reply{Usage: Usage{Model: c.Model, InputTokens: r.Usage.input(), OutputTokens: r.Usage.Output, CostUSD: max(r.Cost, 0)}}
	if len(r.Models) == 1 {
		for name := range r.Models {
			reply.Model = name
		}
	}
	var text string
	if r.Text != nil {
		text = *r.Text
	}
	var err error
	switch {
	case !found && ran.exit != nil:
		err = c.quoting(crashed(ran), string(ran.stderr)+" "+string(ran.stdout))
	case !found:
		err = c.quoting(Fail(NotJSON, "Claude Code printed no result"), string(ran.stdout))
	case r.IsError || ran.exit != nil || strings.HasPrefix(r.Subtype, "error"):
		if len(r.Errors) > 0 {
			text += Data(r.Errors)
		}
		err = c.quoting(r.failure(text), text)
	case bytes.HasPrefix(r.Structured, []byte("{")):
		reply.JSON = r.Structured
	case stopped(r.StopReason) != "":
		err = c.quoting(Fail(stopped(r.StopReason), ""), text)
	default: // a wrapper may pass on only the text
		reply.JSON, err = c.replyIn(text)
	}
	return reply, err
}

func crashed(ran outcome) *Error {
	if bytes.Contains(ran.stderr, []byte("unknown option")) {
		return Fail(Unavailable, "this Claude Code lacks an option that a safe call needs").remedy("run claude update")
	}
	return Fail(Rejected, "Claude Code ended with "+ran.exit.Error()+" and no result")
}

func (r result) failure(text string) *Error {
	const login = "run claude and type /login"
	switch {
	case r.Subtype == "error_max_budget_usd":
		return Fail(OverBudget, "")
	case r.Subtype == "error_max_structured_output_retries":
		return Fail(WrongShape, "after several tries")
	case r.TerminalReason == "prompt_too_long":
		return Fail(TooLong, "")
	case r.Status == 401:
		return Fail(NotLoggedIn, "HTTP 401").remedy(login + ", or check ANTHROPIC_API_KEY")
	case r.Status != 0:
		return statusFailure(r.Status, text)
	case stopped(r.StopReason) != "":
		return Fail(stopped(r.StopReason), "")
	case r.APIError == "max_output_tokens" || mentions(text, "output token maximum"):
		return Fail(CutOff, "")
	case mentions(text, "not logged in", "/login"):
		return Fail(NotLoggedIn, "").remedy(login)
	case r.APIError == "connection_failed" || mentions(text, "unable to connect", "connection error", "timed out"):
		return Fail(Unreachable, "").remedy("check the network, and that claude works by itself")
	case mentions(text, "usage limit", "hit your"):
		return Fail(RateLimited, "the subscription's allowance")
	case mentions(text, "overloaded"):
		return Fail(Overloaded, "")
	}
	return Fail(Rejected, "Claude Code reported an error")
}
