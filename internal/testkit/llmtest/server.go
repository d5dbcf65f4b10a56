package llmtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// Prose is what a mock says in place of JSON, and as the message of a scripted fault.
const Prose = "Happy to help, write to pat@example.com"

type object = map[string]any

func serve(t testing.TB, pattern string, handler http.HandlerFunc) *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle(pattern, handler)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections() // ends a scripted hang
		server.Close()
	})
	return server
}

// decode reads all of the body, without which a server does not notice its client leave.
func decode(r *http.Request, request any) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, request)
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	send(w, status, object{"type": "error", "error": object{"type": "api_error", "message": message}})
}

// A turn is what a mock has to say. Its fault is one that a 200 carries.
type turn struct {
	text  string
	fault llm.Kind
	llm.Usage
}

// consult asks the model. If its fault is one of HTTP, that is acted out, and ok is false.
func consult(w http.ResponseWriter, r *http.Request, model llm.Model, request llm.Request) (t turn, ok bool) {
	reply, err := model.Complete(r.Context(), request)
	t = turn{string(reply.JSON), llm.KindOf(err), reply.Usage}
	if err == nil {
		return t, true
	}
	if wait := llm.RetryAfter(err); wait > 0 {
		w.Header().Set("Retry-After", strconv.FormatFloat(wait.Seconds(), 'f', -1, 64))
	}
	switch t.fault {
	case llm.NotJSON, llm.Refusal:
		t.text = Prose
		return t, true
	case llm.CutOff:
		t.text = `{"cut": "` + Prose
		return t, true
	case llm.WrongShape:
		t.text = "{}"
		return t, true
	case llm.Timeout:
		<-r.Context().Done()
	case llm.Flood:
		for chunk := bytes.Repeat([]byte("flood "), 10000); r.Context().Err() == nil; {
			_, _ = w.Write(chunk)
		}
	case llm.Unreachable:
		panic(http.ErrAbortHandler)
	case llm.TooLong:
		refuse(w, http.StatusBadRequest, "prompt is too long")
	default:
		statuses := map[llm.Kind]int{llm.RateLimited: 429, llm.Overloaded: 529, llm.NotLoggedIn: 401, llm.Unavailable: 404}
		refuse(w, cmp.Or(statuses[t.fault], http.StatusBadRequest), Prose)
	}
	return t, false
}

// eachSchema returns the first problem that check finds in a schema or those within it.
func eachSchema(schema any, check func(object) string) string {
	s, ok := schema.(object)
	if !ok {
		return ""
	}
	problem := cmp.Or(check(s), eachSchema(s["items"], check))
	for _, property := range properties(s) {
		problem = cmp.Or(problem, eachSchema(property, check))
	}
	choices, _ := s["anyOf"].([]any)
	for _, choice := range choices {
		problem = cmp.Or(problem, eachSchema(choice, check))
	}
	return problem
}

func properties(s object) object {
	all, _ := s["properties"].(object)
	return all
}

func optional(s object) int {
	required, _ := s["required"].([]any)
	return len(properties(s)) - len(required)
}

// unsupported names a keyword that s must not have, or an object left open.
func unsupported(s object, keywords ...string) string {
	for _, keyword := range keywords {
		if s[keyword] != nil {
			return keyword + " is not supported"
		}
	}
	if s["type"] == "object" && s["additionalProperties"] != false {
		return "additionalProperties must be false"
	}
	return ""
}
