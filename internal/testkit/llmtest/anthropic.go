package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const outputTool = "StructuredOutput"

type messagesRequest struct {
	Model       string
	MaxTokens   int `json:"max_tokens"`
	Temperature *float64
	Stream      bool
	System      any
	Messages    []struct {
		Role    string
		Content any
	}
	Tools []struct {
		Name   string
		Schema json.RawMessage `json:"input_schema"`
	}
	Output struct {
		Format struct{ Schema json.RawMessage }
	} `json:"output_config"`
}

// Anthropic mocks the Messages API on loopback, answering from model. It refuses a
// schema that the API would. The server's URL is the base URL, and any key will do.
// Claude Code can call it too, through ANTHROPIC_BASE_URL.
func Anthropic(t testing.TB, model llm.Model) *httptest.Server {
	return serve(t, "POST /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") == "" {
			refuse(w, http.StatusUnauthorized, "x-api-key is required")
			return
		}
		var m messagesRequest
		if decode(r, &m) != nil || r.Header.Get("Anthropic-Version") == "" || m.Model == "" || m.MaxTokens < 1 {
			refuse(w, http.StatusBadRequest, "a version, a model and max_tokens are needed")
			return
		}
		if problem := m.problem(); problem != "" {
			refuse(w, http.StatusBadRequest, problem)
			return
		}
		if turn, ok := consult(w, r, model, m.request()); ok {
			m.answer(w, turn)
		}
	})
}

func (m messagesRequest) problem() string {
	var root object
	if json.Unmarshal(m.Output.Format.Schema, &root) != nil {
		return "" // Claude Code sends its schema as a tool, where the limits do not apply
	}
	if m.Temperature != nil {
		return "temperature is not supported"
	}
	count := 0
	return eachSchema(root, func(s object) string {
		if count += optional(s); count > 24 {
			return "too many optional fields"
		}
		if least, _ := s["minItems"].(float64); least > 1 {
			return "minItems must be 0 or 1"
		}
		return unsupported(s, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
			"minLength", "maxLength", "maxItems", "uniqueItems", "oneOf")
	})
}

func (m messagesRequest) request() llm.Request {
	r := llm.Request{System: words(m.System), Schema: m.Output.Format.Schema}
	for _, message := range m.Messages {
		if message.Role == "user" {
			r.Prompt += words(message.Content)
		}
	}
	for _, tool := range m.Tools {
		if tool.Name == outputTool {
			r.Schema = tool.Schema
		}
	}
	var schema struct{ Title llm.Role }
	_ = json.Unmarshal(r.Schema, &schema) // with no schema there is no role
	r.Role = schema.Title
	return r
}

func words(content any) string {
	switch c := content.(type) {
	case string:
		return c
	case object:
		return words(c["text"])
	case []any:
		var all []string
		for _, block := range c {
			all = append(all, words(block))
		}
		return strings.Join(all, "\n")
	}
	return ""
}

func (m messagesRequest) answer(w http.ResponseWriter, t turn) {
	stop := "end_turn"
	switch t.fault {
	case llm.Refusal:
		stop = "refusal"
	case llm.CutOff:
		stop = "max_tokens"
	}
	id := fmt.Sprint(len(m.Messages))
	usage := object{"input_tokens": t.InputTokens, "output_tokens": t.OutputTokens}
	message := object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": m.Model, "content": []any{}, "usage": usage}
	if !m.Stream {
		message["content"] = []object{{"type": "thinking", "thinking": ""}, {"type": "text", "text": t.text}}
		message["stop_reason"] = stop
		send(w, http.StatusOK, message)
		return
	}
	block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": t.text}
	if len(m.Tools) > 0 && json.Valid([]byte(t.text)) {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": outputTool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": t.text}, "tool_use"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], llm.Data(event))
	}
}
