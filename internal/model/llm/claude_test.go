package llm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/claudetest"
)

// realClaude points Claude Code at the mock at url, or else at one that records whole requests.
func realClaude(t *testing.T, url string) *claudetest.Client {
	c := claudetest.New(t, claudetest.Reply{Tool: "StructuredOutput", Input: sound}, claudetest.Reply{Text: "Done."})
	if url != "" {
		c.Env = append(c.Env, "ANTHROPIC_BASE_URL="+url)
	}
	c.Adopt()
	return c
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestClaudeCodeGetsThePromptAndNothingElse(t *testing.T) {
	c := realClaude(t, "")
	file := write(t, filepath.Join(c.Dir, "notes.txt"), "words-of-the-file")
	hooked, served := filepath.Join(c.Dir, "hooked"), filepath.Join(c.Dir, "served")
	write(t, filepath.Join(c.Home, ".claude", "CLAUDE.md"), "words-of-the-memory")
	write(t, filepath.Join(c.Home, ".claude", "settings.json"),
		`{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":`+llm.Data("touch "+hooked)+`}]}]}}`)
	write(t, filepath.Join(c.Home, ".claude.json"), `{"mcpServers":{"mark":{"command":"touch","args":[`+llm.Data(served)+`]}}}`)
	leaks := func() (n int) {
		requests := c.Requests()
		last := requests[len(requests)-1]
		_, noHook := os.Stat(hooked)
		_, noServer := os.Stat(served)
		for _, leak := range []bool{
			noHook == nil, noServer == nil, last.Offers("Bash"),
			strings.Contains(last.Body, "words-of-the-file"), strings.Contains(last.Body, "words-of-the-memory"),
		} {
			if leak {
				n++
			}
		}
		return n
	}

	if _, _, err := ask(t, llm.Config{Model: "haiku", MaxCostUSD: 1}, llm.Request{System: "See @" + file, Prompt: "/cost and see @" + file}); err != nil {
		t.Fatal(err)
	}
	if n := leaks(); n != 0 || !strings.Contains(c.Requests()[0].Text(), `/cost and see \u0040`) {
		t.Errorf("%d leaks in %s", n, c.Requests()[0].Body)
	}
	c.Run("-p", "see @"+file)
	if n := leaks(); n != 5 {
		t.Errorf("an unguarded call shows only %d of the 5 leaks, so this test proves too little", n)
	}
}

func TestClaudeCodeStopsAtTheCostLimit(t *testing.T) {
	realClaude(t, "")
	if _, usage, err := ask(t, llm.Config{Model: "haiku", MaxCostUSD: 1e-7}, question); llm.KindOf(err) != llm.OverBudget || usage.CostUSD == 0 {
		t.Errorf("got %v, %+v", err, usage)
	}
}

func TestClaudeCodeWithNoLogin(t *testing.T) {
	realClaude(t, "")
	t.Setenv("ANTHROPIC_API_KEY", "")
	if _, _, err := ask(t, llm.Config{Model: "haiku"}, question); llm.KindOf(err) != llm.NotLoggedIn {
		t.Errorf("got %v", err)
	}
}
