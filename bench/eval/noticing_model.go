package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const bytesPerToken = 4

// An answerer replies to the judge's or the verifier's prompt.
type answerer func(llm.Request) (any, error)

// errUnanswered comes with a reply that only lets the product go on to its next prompt.
var errUnanswered = errors.New("the prompt has no answer yet")

// A standIn is an OpenAI-compatible server on loopback. The product takes it for any other.
type standIn struct {
	answer answerer

	mu                        sync.Mutex
	calls, tokens, unanswered int
	err                       error
}

func (s *standIn) serve(p *product) (stop func()) {
	server := httptest.NewServer(s)
	p.env = append(p.env, "MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL="+server.URL, "OPENAI_API_KEY=")
	return server.Close
}

func (s *standIn) used() figures {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answer == nil {
		return nil
	}
	return figures{"calls": s.calls, "input_tokens": s.tokens, "unanswered": s.unanswered}
}

type object = map[string]any

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var chat struct {
		Messages [2]struct{ Content string }
		Format   struct {
			Schema struct{ Name llm.Role } `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.NewDecoder(r.Body).Decode(&chat); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := llm.Request{Role: chat.Format.Schema.Name, System: chat.Messages[0].Content, Prompt: chat.Messages[1].Content}
	tokens := (len(request.System)+len(request.Prompt))/bytesPerToken + 1 // rounded down, it could pass for a cut prompt
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.tokens = s.calls+1, s.tokens+tokens
	if request.Role != llm.Judge && !strings.HasPrefix(request.Prompt, "<claims>") {
		http.Error(w, "only the judge and its verifier are answered", http.StatusBadRequest)
		return
	}
	reply, err := s.answer(request)
	if errors.Is(err, errUnanswered) {
		s.unanswered, err = s.unanswered+1, nil
	}
	s.err = cmp.Or(s.err, err)
	_ = json.NewEncoder(w).Encode(object{ // a client that has left shows in the figures
		"model":   "stand-in",
		"choices": []object{{"message": object{"content": textOf(reply)}, "finish_reason": "stop"}},
		"usage":   object{"prompt_tokens": tokens},
	})
}

func textOf(reply any) string {
	if text, ok := reply.(string); ok {
		return text
	}
	return llm.Data(reply)
}

// An askedEntry is an entry as a prompt shows it.
type askedEntry struct {
	ID, Held string
	Passages []askedPassage
}

type askedPassage struct {
	ID         int
	Date, Text string
}

// replyTo answers a prompt. undercuts returns the quote of a passage that undercuts its entry, and otherwise "".
func replyTo(r llm.Request, undercuts func(askedEntry, askedPassage) string) (object, error) {
	entries, checks := []object{}, []object{}
	for line := range strings.Lines(r.Prompt) {
		if !strings.HasPrefix(line, "{") {
			continue
		}
		var e askedEntry
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			return nil, err
		}
		findings := []object{}
		for _, p := range e.Passages {
			quote := undercuts(e, p)
			checks = append(checks, object{"passage": p.ID, "reason": "Scripted.", "undercuts": quote != "", "is_order": false})
			if quote != "" {
				findings = append(findings, object{"passage": p.ID, "quote": quote, "reason": "Scripted.", "verdict": "undercuts", "points_to": ""})
			}
		}
		entries = append(entries, object{"entry": e.ID, "findings": findings})
	}
	if r.Role == llm.Verifier {
		return object{"checks": checks}, nil
	}
	return object{"entries": entries}, nil
}
