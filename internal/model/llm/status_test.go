package llm

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWhatGatewaysAndSmallServersAnswer(t *testing.T) {
	const sound = `{"choices":[{"message":{"content":"{\"a\":1}"}}]}`
	always := func(status int, body string) func(int) (int, string) {
		return func(int) (int, string) { return status, body }
	}
	for name, c := range map[string]struct {
		answer func(replyRoom int) (int, string)
		want   Kind
		pauses bool
	}{
		"moderation":       {always(403, `{"error":{"message":"Your input was flagged","metadata":{"reasons":["x"]}}}`), Refusal, false},
		"a bad key":        {always(403, `{"error":{"message":"Forbidden"}}`), NotLoggedIn, true},
		"a spend limit":    {always(400, `{"error":{"message":"You have reached your specified API usage limits."}}`), RateLimited, true},
		"no credit in 200": {always(200, `{"error":{"code":402,"message":"Insufficient credits"}}`), NotLoggedIn, true},
		"JSON as thought":  {always(200, `{"choices":[{"message":{"content":"","reasoning_content":"{\"a\":1}"}}]}`), "", false},
		"little room": {func(room int) (int, string) {
			if room > 4096 {
				return 400, `{"error":{"message":"'max_tokens' is too large"}}`
			}
			return 200, sound
		}, "", false},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var asked struct {
				Room int `json:"max_tokens"`
			}
			_ = json.NewDecoder(r.Body).Decode(&asked)
			status, body := c.answer(asked.Room)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		m, err := New(Config{Provider: OpenAI, Model: "m", BaseURL: server.URL, MaxOutputBytes: 1 << 20})
		if err != nil {
			t.Fatal(err)
		}
		got, _, err := Ask[struct {
			A int `json:"a"`
		}](t.Context(), m, Request{Prompt: "Count."})
		if server.Close(); KindOf(err) != c.want || ProviderFault(err) != c.pauses || c.want == "" && got.A != 1 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
