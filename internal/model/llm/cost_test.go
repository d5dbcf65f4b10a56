package llm

import (
	"strings"
	"testing"
	"time"
)

func TestOnlyLoopbackIsFreeByDefault(t *testing.T) {
	for base, free := range map[string]bool{"http://localhost:1": true, "http://[::1]:1": true, "https://models.invalid": false} {
		c := Config{Provider: OpenAI, Model: "m", BaseURL: base}
		if err := c.CheckPrice(); (err == nil) != free || free && c.MostCost(Request{Prompt: "x"}) != 0 {
			t.Errorf("%s: %v", base, err)
		}
	}
	e, err := newEndpoint(Config{Provider: OpenAI, Model: "m", BaseURL: "https://models.invalid", InputPrice: 1, OutputPrice: 2}, "")
	if err != nil || e.usage(Request{}, "", 1e6, 1e6, "").CostUSD != 3 || e.unanswered(Request{}, Fail(Timeout, "")).CostUSD == 0 {
		t.Errorf("a priced model is not charged for (%v)", err)
	}
}

func TestTruncated(t *testing.T) {
	prompt := strings.Repeat("revenue rose again ", 1200) // 3,600 words
	for tokens, want := range map[int]bool{0: false, 2050: true, 3000: true, 4096: true, 4500: false, 8192: false} {
		if truncated(prompt, tokens) != want {
			t.Errorf("%d tokens: want %v", tokens, want)
		}
	}
}

func TestWaitAsked(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{"": 0, "-3": 0, "1e99": 24 * time.Hour, "Thu, 01 Jan 2026 00:01:00 GMT": time.Minute} {
		if got := waitAsked(header, now); got != want {
			t.Errorf("%q: got %v", header, got)
		}
	}
}
