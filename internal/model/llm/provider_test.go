package llm_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

const key = "not-a-real-key"

var overHTTP = []string{llm.Anthropic, llm.OpenAI}

// mocked configures a provider to call a mock that answers from model.
func mocked(t *testing.T, provider string, model llm.Model) llm.Config {
	c := llm.Config{Provider: provider, Model: "haiku", Key: key, MaxOutputBytes: 1 << 20, InputPrice: 1, OutputPrice: 5}
	switch provider {
	case llm.OpenAI:
		c.BaseURL = llmtest.OpenAI(t, model).URL
	case llm.Anthropic:
		c.BaseURL = llmtest.Anthropic(t, model).URL
	default:
		c.Binary = realClaude(t, llmtest.Anthropic(t, model).URL).Program
	}
	return c
}

func ask(t *testing.T, c llm.Config, r llm.Request) (verdict, llm.Usage, error) {
	t.Helper()
	m, err := llm.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return llm.Ask[verdict](t.Context(), m, r)
}

func TestAReplyArrivesWithItsUsage(t *testing.T) {
	for provider, model := range map[string]string{llm.Claude: "claude-haiku-", llm.Anthropic: "claude-haiku-5-5", llm.OpenAI: "haiku"} {
		t.Run(provider, func(t *testing.T) {
			script := saying(sound)
			got, usage, err := ask(t, mocked(t, provider, script), question)
			if err != nil || !reflect.DeepEqual(got, sound) {
				t.Fatalf("got %+v, %v", got, err)
			}
			if !strings.HasPrefix(usage.Model, model) || usage.InputTokens == 0 || usage.OutputTokens == 0 || usage.CostUSD == 0 {
				t.Errorf("usage is %+v", usage)
			}
			sent := script.Requests()[0]
			schema := string(sent.Schema)
			if sent.Role != question.Role || !strings.Contains(sent.System, question.System) || !strings.Contains(sent.Prompt, question.Prompt) ||
				!strings.Contains(sent.System+schema, `"minItems":2`) || strings.Index(schema, `"why":`) > strings.Index(schema, `"stance":`) {
				t.Errorf("sent %s", llm.Data(sent))
			}
		})
	}
}

func TestEachFaultIsNamed(t *testing.T) {
	causes := map[llm.Kind]string{
		llm.Timeout: "timed out", llm.Flood: "too much output", llm.NotJSON: "not JSON", llm.WrongShape: "fit the schema",
		llm.Refusal: "refused", llm.CutOff: "cut off", llm.TooLong: "too long", llm.Rejected: "rejected",
	}
	pausing := map[llm.Kind]string{
		llm.RateLimited: "rate limit", llm.Overloaded: "overloaded", llm.NotLoggedIn: "not logged in",
		llm.Unreachable: "unreachable", llm.Unavailable: "no such model",
	}
	for kind, cause := range pausing {
		causes[kind] = cause
	}
	for _, provider := range append([]string{llm.Claude}, overHTTP...) {
		for kind, cause := range causes {
			t.Run(provider+"/"+string(kind), func(t *testing.T) {
				c := mocked(t, provider, llmtest.Failing(kind))
				if kind == llm.Timeout {
					c.Timeout = time.Second
				}
				if kind == llm.Flood && provider == llm.Claude { // it is the program's output that is bounded
					c = mocked(t, provider, saying(verdict{Why: []string{"a", strings.Repeat("flood ", 2000)}, Stance: "supports"}))
					c.MaxOutputBytes = 5000
				}
				_, _, err := ask(t, c, question)
				if llm.KindOf(err) != kind || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "Happy") {
					t.Errorf("got %v", err)
				}
				if _, want := pausing[kind]; llm.ProviderFault(err) != want {
					t.Errorf("want ProviderFault to be %v", want)
				}
			})
		}
	}
}

func TestOnlyAShortWaitIsKept(t *testing.T) {
	for _, provider := range overHTTP {
		for wait, calls := range map[time.Duration]int{time.Millisecond: 3, time.Minute: 1} {
			script := llmtest.Func(func(llm.Request) (any, error) { return nil, &llm.Error{Kind: llm.RateLimited, RetryAfter: wait} })
			_, _, err := ask(t, mocked(t, provider, script), question)
			if n := len(script.Requests()); n != calls || llm.RetryAfter(err) != wait {
				t.Errorf("%s, %v: %d calls, then %v", provider, wait, n, err)
			}
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	for _, provider := range overHTTP {
		_, _, err := ask(t, llm.Config{Provider: provider, BaseURL: server.URL, Model: "m", Key: key}, question)
		if calls.Swap(0) != 1 || err == nil || !strings.Contains(err.Error(), "redirect") {
			t.Errorf("%s: got %v", provider, err)
		}
	}
}

func TestDebugQuotesTheModelMasked(t *testing.T) {
	c := mocked(t, llm.OpenAI, saying(llmtest.Prose+" with "+key))
	c.Debug, c.BaseURL = true, c.BaseURL+"/v1/"
	_, _, err := ask(t, c, question)
	if err == nil || !strings.Contains(err.Error(), "Happy") || strings.Contains(err.Error(), "example.com") || strings.Contains(err.Error(), key) {
		t.Errorf("got %v", err)
	}
}

// smallContext reads no more than Ollama does by default.
type smallContext struct{ llm.Model }

func (s smallContext) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	reply, err := s.Model.Complete(ctx, r)
	reply.InputTokens = min(reply.InputTokens, 4096)
	return reply, err
}

func TestASilentlyCutPromptIsAFault(t *testing.T) {
	_, _, err := ask(t, mocked(t, llm.OpenAI, smallContext{saying(sound)}), llm.Request{Prompt: strings.Repeat("Sales rose. ", 2000)})
	if llm.KindOf(err) != llm.TooLong || !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingIsNoFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m, err := llm.New(mocked(t, llm.OpenAI, llmtest.Func(func(llm.Request) (any, error) {
		cancel()
		return nil, llm.Fail(llm.Timeout, "")
	})))
	if err == nil {
		_, _, err = llm.Ask[verdict](ctx, m, question)
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheMocksRefuseAnUnfittedSchema(t *testing.T) {
	const schema = `{"type":"object","additionalProperties":false,"properties":{"a":{"type":"array","minItems":2}}}`
	const body = `{"model":"m","max_tokens":1,"output_config":{"format":{"schema":` + schema +
		`}},"response_format":{"json_schema":{"name":"n","strict":true,"schema":` + schema + `}}}`
	for path, server := range map[string]*httptest.Server{"/v1/messages": llmtest.Anthropic(t, saying(sound)), "/v1/chat/completions": llmtest.OpenAI(t, saying(sound))} {
		r, w := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
		r.Header = http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
		server.Config.Handler.ServeHTTP(w, r)
		if said := w.Body.String(); w.Code != http.StatusBadRequest || !strings.Contains(said, "minItems") && !strings.Contains(said, "required") {
			t.Errorf("%s: %d %s", path, w.Code, said)
		}
	}
}
