package llm

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A price is in dollars for a million tokens.
type price struct{ input, output float64 }

// listPrices are Anthropic's, as of December 2026. The first name that a model's starts with counts.
// Haiku 5.5 has that of a prompt under 100,000 tokens, as all of ours are.
var listPrices = []struct {
	model string
	price
}{
	{"haiku-5-5", price{0.1, 0.5}}, {"haiku-4-5", price{1, 5}}, {"sonnet-5", price{2, 10}}, {"sonnet-4", price{3, 15}},
	{"opus-5-5", price{4, 20}}, {"opus-5", price{5, 25}}, {"fable-5", price{10, 50}},
}

// price reports false for a model whose price only its user knows.
func (c Config) price() (price, bool) {
	name := strings.TrimPrefix(strings.ToLower(c.Model), "claude-")
	if c.Provider != Anthropic && c.Provider != OpenAI {
		// Claude Code reports what a call has cost. Its aliases may mean older models, so this only bounds that.
		family, _, _ := strings.Cut(name, "-")
		return cmp.Or(map[string]price{"haiku": {1, 5}, "sonnet": {3, 15}, "opus": {5, 25}}[family], price{10, 50}), true
	}
	e, _ := newEndpoint(c, "") // it has no address unless one is set
	switch {
	case c.Priced || c.InputPrice+c.OutputPrice > 0:
		return price{c.InputPrice, c.OutputPrice}, true
	case e.url != nil && e.loopback():
		return price{}, true
	}
	for _, listed := range listPrices {
		if c.Provider == Anthropic && strings.HasPrefix(latest(name), listed.model) {
			return listed.price, true
		}
	}
	return price{}, false
}

// latest returns the current model of a family, or any other name as it is.
func latest(name string) string {
	if name == "haiku" || name == "sonnet" || name == "opus" {
		return name + "-5-5"
	}
	return name
}

// CheckPrice refuses a model whose cost could not be held to a cap.
func (c Config) CheckPrice() error {
	if _, known := c.price(); known {
		return nil
	}
	return fault.Invalid(fmt.Sprintf("the price of %.80q is not known, so the daily cap on cost cannot be kept", c.Model),
		"give its dollars for a million tokens, or 0 if it is free, with `config model.input_price N` and `config model.output_price N`")
}

// MostCost returns the most dollars that a call should cost.
func (c Config) MostCost(r Request) float64 {
	const bytesPerToken = 2 // fewer than in most text, to err high
	p, _ := c.price()
	tokens := (len(r.System) + len(r.Prompt) + len(r.Schema)) / bytesPerToken
	return (float64(tokens)*p.input + replyTokens*p.output) / 1e6
}
