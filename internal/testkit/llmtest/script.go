// Package llmtest has scripted models, and mocks of the providers on loopback.
package llmtest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A Script is a Model that answers from a function and records its requests.
type Script struct {
	CostUSD float64 // of each call

	answer   func(llm.Request) (any, error)
	mu       sync.Mutex
	requests []llm.Request
}

// Func returns a Model that marshals what answer returns; a json.RawMessage goes
// as it is. To script a fault, return llm.Fail(kind, ""): the mocks act it out.
func Func(answer func(llm.Request) (any, error)) *Script { return &Script{answer: answer} }

// Failing returns a Model that always fails in one way.
func Failing(kind llm.Kind) *Script {
	return Func(func(llm.Request) (any, error) { return nil, llm.Fail(kind, "") })
}

// Complete answers r, counting four bytes as a token.
func (s *Script) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	s.mu.Lock()
	s.requests = append(s.requests, r)
	s.mu.Unlock()
	reply := llm.Reply{Usage: llm.Usage{Model: "scripted", InputTokens: (len(r.System) + len(r.Prompt) + 3) / 4, CostUSD: s.CostUSD}}
	value, err := s.answer(r)
	if err != nil {
		return reply, err
	}
	if raw, ok := value.(json.RawMessage); ok {
		reply.JSON = raw
	} else {
		reply.JSON, err = json.Marshal(value)
	}
	reply.OutputTokens = (len(reply.JSON) + 3) / 4
	return reply, err
}

// Requests returns what the model has been asked so far.
func (s *Script) Requests() []llm.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
