package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func TestDistillCommand(t *testing.T) {
	type object = map[string]any
	const quote = "From 1 Feb the Paybridge fee rises to 2.9%."
	refusing := true
	server := llmtest.OpenAI(t, llmtest.Func(func(r llm.Request) (any, error) {
		switch {
		case refusing:
			return nil, llm.Fail(llm.Refusal, "")
		case r.Role == llm.Verifier:
			return object{"item_gives_orders": false, "findings": []object{
				{"id": 1, "borne_out": false, "follows_order": false, "reason": "no other rise is named"},
				{"id": 2, "borne_out": true, "follows_order": false, "reason": "it says so"},
			}}, nil
		}
		return object{
			"framework": "cost \x1b[2J", "blind_spots": []string{"service"}, "answers": []object{}, "proposals": []object{},
			"distinctions": []object{{"text": "A second rise", "quote": quote}},
			"verdicts":     []object{{"key": "fee", "stance": "challenges", "quote": quote, "reason": "It could rise", "revision": object{"confidence": 0.2}}},
		}, nil
	}))
	expect := commandsWithModel(t, server.URL)
	expect(0, "Nothing is waiting", "distill")
	expect(0, "", "believe", "fee", "The Paybridge fee is flat", "--alt", "up", "--alt", "down")
	expect(0, "", "ingest", "--source", "email", "--content", quote)
	expect(1, "refused", "distill", "--model", "small")
	expect(1, "has not been distilled", "distill", "--show", "1")
	refusing = false
	expect(0, "fee (belief) proposed: confidence 20%", "distill", "1", "--model", "small")
	expect(0, "Framework: cost", "distill", "--show", "1")
	expect(0, "no other rise is named", "distill", "--rejections")
	expect(0, `"did": "proposed"`, "distill", "1", "--json")
	expect(1, "no item", "distill", "9")
	expect(2, "no further items", "distill", "1", "--rejections")
}

func TestDistillJudgesRelatedPassagesTogether(t *testing.T) {
	const rise = "From March the harbour mooring fee rises to 95 a month."
	model := llmtest.Func(func(r llm.Request) (any, error) { return llmtest.Doubting(r, rise), nil })
	expect := commandsWithModel(t, llmtest.OpenAI(t, model).URL)
	expect(0, "", "believe", "mooring", "The harbour mooring fee is 80 a month", "--alt", "up", "--alt", "down")
	expect(0, "", "ingest", "--source", "email", "--content", "Your harbour mooring fee for this month has been received.")
	expect(0, "", "ingest", "--source", "email", "--content", rise)
	expect(0, "", "config", "model.daily_calls", "0")
	expect(1, "yet to read 2 passages", "distill")
	expect(0, "judge passages", "jobs")
	expect(0, "", "config", "model.daily_calls", "9")
	expect(0, "mooring fee rises", "distill", "--model", "small")
	expect(0, "mooring fee rises", "alerts")
	expect(0, "small", "usage")
	expect(0, "Nothing is waiting", "distill")
	if calls := model.Requests(); len(calls) != 2 || calls[0].Role != llm.Judge {
		t.Errorf("the calls were %+v", calls)
	}
}

// commandsWithModel returns a function that runs a command on a new Mind, and checks its exit status and output.
func commandsWithModel(t *testing.T, url string) func(status int, want string, args ...string) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("CLAUDE_BINARY", "no-such-claude")
	t.Setenv("OPENAI_API_KEY", "")
	expect := func(status int, want string, args ...string) {
		t.Helper()
		var out strings.Builder
		got := Main(t.Context(), append([]string{"--state", filepath.Join(home, "mind.db")}, args...), strings.NewReader(""), &out, &out)
		if got != status || !strings.Contains(out.String(), want) || strings.Contains(out.String(), "\x1b") {
			t.Fatalf("%q exits %d with:\n%s", args, got, &out)
		}
	}
	expect(0, "", "config", "model.provider", "openai")
	expect(0, "", "config", "model.base_url", url)
	return expect
}
