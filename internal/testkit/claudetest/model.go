// Package claudetest runs the real Claude Code in tests, with a scratch home and a scripted model on loopback.
package claudetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Reply is one scripted answer: text, a call of a tool, or an HTTP error.
type Reply struct {
	Text   string // with a Status, the error's message
	Tool   string
	Input  any
	Status int
}

// A Model mocks the Messages API. It gives its replies in order, and then repeats the last.
type Model struct {
	URL string

	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// NewModel starts a mock that lasts as long as the test.
func NewModel(t testing.TB, first Reply, rest ...Reply) *Model {
	m := &Model{replies: append([]Reply{first}, rest...)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.answer)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Requests returns what the model has been sent so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	request := Request{Body: string(body)}
	if err != nil || json.Unmarshal(body, &request) != nil {
		http.Error(w, "the request is not JSON", http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	turn := len(m.requests)
	m.requests = append(m.requests, request)
	m.mu.Unlock()
	reply := m.replies[min(turn, len(m.replies)-1)]
	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprint(w, encode(object{"type": "error", "error": object{"type": "api_error", "message": reply.Text}}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	reply.stream(w, request.Model, turn)
}

type object = map[string]any

func (r Reply) stream(w io.Writer, model string, turn int) {
	send := func(event string, data object) {
		data["type"] = event
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, encode(data))
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.Text}, "end_turn"
	if r.Tool != "" {
		if r.Input == nil {
			r.Input = object{}
		}
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", turn), "name": r.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(r.Input)}, "tool_use"
	}
	send("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", turn), "type": "message", "role": "assistant", "model": model, "content": []any{},
		"usage": object{"input_tokens": 100, "output_tokens": 0},
	}})
	send("content_block_start", object{"index": 0, "content_block": block})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 10}})
	send("message_stop", object{})
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // a fault in the script
	}
	return string(text)
}

// A Request is one call of the model.
type Request struct {
	Body     string `json:"-"`
	Model    string
	System   any
	Messages []struct{ Content any }
	Tools    []struct{ Name string }
}

// Offers reports whether the model was given a tool, or told that it can load it.
func (r Request) Offers(tool string) bool {
	return slices.Contains(r.Tools, struct{ Name string }{tool}) || strings.Contains(r.Text(), "\n"+tool+"\n")
}

// Text returns the words of the system prompt and the conversation.
func (r Request) Text() string {
	text := words(r.System)
	for _, message := range r.Messages {
		text += words(message.Content)
	}
	return text
}

// ToolResult returns the words of the latest tool result, and whether there is one that is not an error.
func (r Request) ToolResult() (text string, ok bool) {
	for _, message := range r.Messages {
		blocks, _ := message.Content.([]any)
		for _, b := range blocks {
			if block, _ := b.(object); block["type"] == "tool_result" {
				text, ok = words(block), block["is_error"] != true
			}
		}
	}
	return text, ok
}

func words(content any) string {
	switch c := content.(type) {
	case string:
		return c + "\n"
	case object:
		return words(c["text"]) + words(c["content"])
	case []any:
		var all strings.Builder
		for _, block := range c {
			all.WriteString(words(block))
		}
		return all.String()
	}
	return ""
}
