package llm

import (
	"cmp"
	"strings"
)

// A price is in dollars for a million tokens.
type price struct{ input, output float64 }

// price errs high where none is set, so that a cap on cost holds.
func (c Config) price() price {
	overHTTP, family := c.Provider == Anthropic || c.Provider == OpenAI, strings.TrimPrefix(c.Model, "claude-")
	e, _ := newEndpoint(c, "") // it has no address unless one is set
	switch {
	case overHTTP && c.InputPrice+c.OutputPrice > 0:
		return price{c.InputPrice, c.OutputPrice}
	case overHTTP && e.url != nil && e.loopback():
		return price{}
	case c.Provider != OpenAI && strings.HasPrefix(family, "haiku"):
		return price{1, 5}
	case c.Provider != OpenAI && strings.HasPrefix(family, "sonnet"):
		return price{3, 15}
	}
	return price{15, 75}
}

// MostCost returns the most dollars that a call should cost.
func (c Config) MostCost(r Request) float64 {
	const bytesPerToken = 2 // fewer than in most text, to err high
	p, tokens := c.price(), (len(r.System)+len(r.Prompt)+len(r.Schema))/bytesPerToken
	return (float64(tokens)*p.input + replyTokens*p.output) / 1e6
}

// usage prices a call. Where the server counted no tokens, they are estimated.
func (e endpoint) usage(r Request, model string, input, output int, reply string) Usage {
	if input <= 0 {
		input = estimate(r.describing()) + estimate(r.Prompt)
	}
	if output <= 0 {
		output = estimate(reply)
	}
	p := e.price()
	cost := (float64(input)*p.input + float64(output)*p.output) / 1e6
	return Usage{Model: cmp.Or(model, e.Model), InputTokens: input, OutputTokens: output, CostUSD: cost}
}

// unanswered is the reply to a request that failed. One that we gave up on may still be billed.
func (e endpoint) unanswered(r Request, err error) Reply {
	if kind := KindOf(err); kind == Timeout || kind == Flood {
		return Reply{Usage: e.usage(r, "", 0, 0, "")}
	}
	return Reply{Usage: Usage{Model: e.Model}}
}

func estimate(text string) int { return (len(text) + 2) / 3 }
