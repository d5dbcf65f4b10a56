package app

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/llm"
)

const (
	longestReply  = 16000 // tokens, as the HTTP providers are told
	bytesPerToken = 2     // fewer than in most text, to err high
)

// reservationFor returns the most dollars that a call should cost.
func reservationFor(c llm.Config, r llm.Request) float64 {
	input, output := pricesOf(c)
	tokens := (len(r.System) + len(r.Prompt) + len(r.Schema)) / bytesPerToken
	return (float64(tokens)*input + longestReply*output) / 1e6
}

// pricesOf is in dollars for a million tokens, and is never below what llm charges.
func pricesOf(c llm.Config) (input, output float64) {
	overHTTP := c.Provider == llm.Anthropic || c.Provider == llm.OpenAI
	family := strings.TrimPrefix(c.Model, "claude-")
	switch {
	case overHTTP && c.InputPrice+c.OutputPrice > 0:
		return c.InputPrice, c.OutputPrice
	case overHTTP && onThisMachine(c.BaseURL):
		return 0, 0
	case c.Provider != llm.OpenAI && strings.HasPrefix(family, "haiku"):
		return 1, 5
	case c.Provider != llm.OpenAI && strings.HasPrefix(family, "sonnet"):
		return 3, 15
	}
	return 15, 75
}

func onThisMachine(baseURL string) bool {
	u, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address
	return address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
