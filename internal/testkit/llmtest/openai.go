package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// OpenAI mocks the chat API on loopback, answering from model. It refuses a schema
// that strict mode would. The server's URL is the base URL, and no key is needed.
func OpenAI(t testing.TB, model llm.Model) *httptest.Server {
	return serve(t, "POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		var chat struct {
			Model    string
			Messages []struct{ Role, Content string }
			Format   struct {
				Named struct {
					Name   llm.Role
					Strict bool
					Schema json.RawMessage
				} `json:"json_schema"`
			} `json:"response_format"`
		}
		if decode(r, &chat) != nil || chat.Model == "" || chat.Format.Named.Name == "" || !chat.Format.Named.Strict {
			refuse(w, http.StatusBadRequest, "a model and a named, strict schema are needed")
			return
		}
		request := llm.Request{Role: chat.Format.Named.Name, Schema: chat.Format.Named.Schema}
		if problem := strictProblem(request.Schema); problem != "" {
			refuse(w, http.StatusBadRequest, problem)
			return
		}
		for _, message := range chat.Messages {
			if message.Role == "system" {
				request.System += message.Content
			} else {
				request.Prompt += message.Content
			}
		}
		turn, ok := consult(w, r, model, request)
		if !ok {
			return
		}
		message, finish := object{"role": "assistant", "content": turn.text, "refusal": nil}, "stop"
		switch turn.fault {
		case llm.Refusal:
			message["content"], message["refusal"] = nil, turn.text
		case llm.CutOff:
			finish = "length"
		}
		send(w, http.StatusOK, object{
			"object": "chat.completion", "model": chat.Model,
			"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
			"usage":   object{"prompt_tokens": turn.InputTokens, "completion_tokens": turn.OutputTokens},
		})
	})
}

func strictProblem(schema json.RawMessage) string {
	var root object
	if json.Unmarshal(schema, &root) != nil || root["type"] != "object" {
		return "the root must be an object"
	}
	return eachSchema(root, func(s object) (problem string) {
		if optional(s) > 0 {
			problem = "every field must be required"
		}
		return cmp.Or(problem, unsupported(s, "oneOf", "allOf", "not", "uniqueItems"))
	})
}
